use std::io::ErrorKind;

use clap::{Args, ValueHint};
use diag::{Diagnostic, Diagnostics};
use source::History;
use unit::Filters;

use crate::failure::failure;
use crate::session::Session;

#[derive(Args, Default)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterFlags {
    /// Select by name, ./path, attribute=value, !negation, a | intersection, dependencies... and ...dependents
    #[arg(long, value_name = "QUERY")]
    filter: Vec<String>,

    /// Read a query from each line of this file [default: .terragrunt-filters]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    filters_file: Option<String>,

    /// Read no such file
    #[arg(long)]
    no_filters_file: bool,

    /// The units that this branch's commits bear on. As --filter '[DEFAULT_BRANCH...HEAD]'
    #[arg(long)]
    filter_affected: bool,

    /// With plan or apply, also destroy the units that a range of commits has removed
    #[arg(long)]
    pub(super) filter_allow_destroy: bool,

    /// As --filter '{GLOB}'
    #[arg(long, value_name = "GLOB")]
    queue_include_dir: Vec<String>,

    /// As --filter '!{GLOB}'
    #[arg(long, value_name = "GLOB")]
    queue_exclude_dir: Vec<String>,

    /// Leave out what each line of this file selects [default: .terragrunt-excludes]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    queue_excludes_file: Option<String>,

    /// As --filter 'reading=GLOB'
    #[arg(long, value_name = "GLOB")]
    queue_include_units_reading: Vec<String>,

    /// As --filter '{./**}...'
    #[arg(long, alias = "external")]
    queue_include_external: bool,
}

impl FilterFlags {
    /// For a command that has only `--filter`.
    pub(crate) fn of_queries(filter: Vec<String>) -> Self {
        Self { filter, ..Self::default() }
    }

    /// Leaves out the queries of `.terragrunt-filters`.
    pub(crate) fn without_file(self) -> Self {
        Self { no_filters_file: true, ..self }
    }

    /// Whether these ask for many units even without `--all`.
    pub(crate) fn imply_all(&self) -> bool {
        !self.filter.is_empty() || self.filter_affected
    }

    /// Those of the flags and of the files. The error holds every mistake in them.
    pub(crate) fn filters(&self, session: &Session) -> Result<Filters, Diagnostics> {
        let (mut filters, mut errors) = (Filters::default(), Diagnostics::default());
        for query in self.filter.iter().map(String::as_str).chain(self.queue_include_external.then_some("{./**}...")) {
            errors.absorb(filters.add_query(query, &session.sources));
        }
        errors.extend(self.queue_include_dir.iter().filter_map(|glob| filters.include_path(glob).err()));
        errors.extend(self.queue_exclude_dir.iter().filter_map(|glob| filters.exclude_path(glob).err()));
        errors.extend(self.queue_include_units_reading.iter().filter_map(|glob| filters.include_reading(glob).err()));

        let files = [
            (&self.queue_excludes_file, ".terragrunt-excludes", true),
            (&self.filters_file, ".terragrunt-filters", false),
        ];
        for (named, default, excludes) in files.into_iter().filter(|&(.., excludes)| excludes || !self.no_filters_file)
        {
            let path = session.working_dir.join(named.as_deref().unwrap_or(default));
            match disk::read_file_or_stream(path.as_path()).and_then(diag::into_text) {
                Ok(text) => drop(errors.absorb(filters.add_file(&path, &text, excludes, &session.sources))),
                // A misspelt name would otherwise select everything.
                Err(error) if error.kind() == ErrorKind::NotFound && path.name() == default => {}
                Err(error) => errors.extend(failure(format!("Cannot read the filters in {path}: {error}"))),
            }
        }
        if self.filter_affected {
            filters.include_affected();
        }
        let mut filters = errors.or(filters)?;
        let history = History(&session.working_dir);
        filters
            .load_changes(|from, to| history.changes(from, to))
            .map_err(|error| failure(format!("Cannot tell what changed: {error}")))?;
        Ok(filters)
    }

    /// Warns of the units that a range of commits has removed, since nothing else will mention them.
    pub(crate) fn mention_removed(&self, filters: &Filters, session: &Session) -> Result<(), Diagnostics> {
        let removed = filters.removed_units(&session.working_dir).into_iter().map(|dir| {
            let summary = format!("{} was removed, and what it manages is not destroyed", session.log.name_of(&dir));
            let notice = if self.filter_allow_destroy {
                Diagnostic::error(summary, None)
            } else {
                Diagnostic::warning(summary, None)
            };
            notice.help("Only `plan` and `apply` with --filter-allow-destroy destroy removed units.")
        });
        let removed: Diagnostics = removed.collect();
        removed.clone().or(())?;
        session.report(removed);
        Ok(())
    }
}
