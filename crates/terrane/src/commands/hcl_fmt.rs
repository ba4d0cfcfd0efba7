//! `hcl fmt`: gives every `.hcl` file the canonical layout.

mod diff;
mod files;

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use diag::{Diagnostic, Diagnostics, SourceFile};
use rayon::prelude::*;

use crate::failure::{Outcome, failure};
use crate::flags::FilterFlags;
use crate::session::Session;

#[derive(Args)]
pub(crate) struct HclFmt {
    /// Change nothing, and exit with 1 if a file needs formatting
    #[arg(long)]
    check: bool,
    /// Print the changes
    #[arg(long)]
    diff: bool,
    /// Format only this file, whatever its name
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Format standard input to standard output
    #[arg(long, conflicts_with = "file")]
    stdin: bool,
    /// Skip the directories of this name, at any depth
    #[arg(long, value_name = "NAME")]
    exclude_dir: Vec<String>,
    /// Format at most this many files at once [default: one for each core]
    #[arg(long, value_name = "N")]
    parallelism: Option<NonZeroUsize>,
    #[command(flatten)]
    filter: FilterFlags,
}

/// A file as it was read, and its text in the canonical layout.
struct Change {
    file: Arc<SourceFile>,
    formatted: String,
}

impl HclFmt {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        if self.stdin {
            session.print(format("<stdin>", io::read_to_string(io::stdin()), session)?.formatted);
            return Ok(ExitCode::SUCCESS);
        }
        let outcomes = match &self.file {
            Some(file) => vec![self.format_file(session.working_dir.join(file).as_path(), session)],
            None => {
                session.use_all_cores();
                let files = self.selected(files::find(session.working_dir.as_path(), &self.exclude_dir)?, session)?;
                let batch = self.parallelism.map_or(1, |limit| files.len().div_ceil(limit.get()));
                files.par_iter().with_min_len(batch).map(|path| self.format_file(path, session)).collect()
            }
        };
        let mut errors = Diagnostics::default();
        for outcome in outcomes {
            let Some(Change { file, formatted }) = errors.absorb(outcome).flatten() else { continue };
            if self.diff {
                session.print(diff::unified(&file.name, &file.text, &formatted));
            }
            if self.check {
                errors.push(Diagnostic::error(format!("{} needs formatting", file.name), None));
            } else {
                session.log.info(&format!("Formatted {}", file.name));
            }
        }
        errors.or(ExitCode::SUCCESS)
    }

    /// Filters see each file's path where they would see a unit's.
    fn selected(&self, mut files: Vec<PathBuf>, session: &Session) -> Result<Vec<PathBuf>, Diagnostics> {
        let (filters, root) = (self.filter.filters(session)?, &session.working_dir);
        match filters.selects_file(root, root) {
            Some(_) => {
                files.retain(|file| filters.selects_file(&root.join(&file.to_string_lossy()), root) == Some(true))
            }
            None => return Err(failure("`hcl fmt` selects files, so its filters can only be paths and names")),
        }
        Ok(files)
    }

    fn format_file(&self, path: &Path, session: &Session) -> Result<Option<Change>, Diagnostics> {
        let change =
            format(&path.to_string_lossy(), disk::read_file_or_stream(path).and_then(diag::into_text), session)?;
        if *change.file.text == change.formatted {
            return Ok(None);
        }
        if !self.check {
            crate::rewrite::replace(path, &change.formatted)
                .map_err(|error| failure(format!("Cannot write {}: {error}", path.display())))?;
        }
        Ok(Some(change))
    }
}

/// Refuses text with syntax errors, whose layout would be a guess.
fn format(name: &str, read: io::Result<String>, session: &Session) -> Result<Change, Diagnostics> {
    let text = read.map_err(|error| failure(format!("Cannot read {name}: {error}")))?;
    let file = session.sources.add(name, text);
    syntax::parse(&file).1.or(())?;
    Ok(Change { formatted: syntax::format(&file.text), file })
}
