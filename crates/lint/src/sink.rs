//! Where a directory's issues go, unless a filter or an annotation keeps them out.

use diag::{Diagnostic, Diagnostics, FileId, SourceFile};
use paths::AbsPath;
use pattern::{Glob, GlobDialect};
use rustc_hash::FxHashMap;

use crate::annotations::Annotations;
use crate::{Context, Issue, Place};

pub(crate) struct Sink<'a> {
    pub(crate) issues: Vec<Issue>,
    pub(crate) errors: Diagnostics,
    context: &'a Context,
    /// Of absolute paths.
    filters: Vec<Glob>,
    annotations: FxHashMap<FileId, Annotations>,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(context: &'a Context) -> Self {
        let (issues, errors, filters, annotations) = Default::default();
        Self { issues, errors, context, filters, annotations }
    }

    /// Leaves out all files but those that match one of `patterns` from `dir`, if there are any.
    pub(crate) fn filter(&mut self, patterns: &[String], dir: &AbsPath) -> Result<(), Diagnostics> {
        for pattern in patterns {
            let absolute = match AbsPath::new(pattern) {
                Ok(path) => path.to_string(),
                Err(_) => paths::clean_absolute(&format!("{}/{pattern}", Glob::escape(dir.as_str()))),
            };
            let glob = Glob::new(&absolute, GlobDialect::Doublestar);
            let invalid = |error| Diagnostic::error("Invalid `--filter`", None).help(eval::sentence(error));
            self.filters.push(glob.map_err(invalid)?);
        }
        Ok(())
    }

    /// A mistake in them is told when they are first read.
    pub(crate) fn annotations(&mut self, file: &SourceFile) -> &Annotations {
        self.annotations.entry(file.id).or_insert_with(|| Annotations::of(file, &mut self.errors))
    }

    pub(crate) fn wants(&mut self, rule: &str, place: &Place) -> bool {
        let is_chosen = |glob: &Glob| glob.is_match(self.context.start_dir.join(&place.file).as_str());
        (self.filters.is_empty() || self.filters.iter().any(is_chosen))
            && !place.source.as_ref().is_some_and(|(file, _)| self.annotations(file).ignores(rule, place.start.line))
    }

    /// Tells whether the issue was wanted.
    pub(crate) fn add(&mut self, issue: Issue) -> bool {
        let is_wanted = self.wants(&issue.rule, &issue.place);
        self.issues.extend(is_wanted.then_some(issue));
        is_wanted
    }
}
