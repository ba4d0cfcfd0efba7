//! The language of `--filter`: which of the units and stacks in a tree a command is for.

mod evaluate;
mod parse;

use std::collections::BTreeSet;

use diag::{Diagnostic, Diagnostics, Sources};
use paths::AbsPath;
use pattern::Glob;
use source::Change;

use crate::{Changes, ComponentKind};

/// Queries that add to the selection, and queries that start with `!` and then narrow it. Without any of the former,
/// everything is selected.
#[derive(Default)]
pub struct Filters {
    queries: Vec<Query>,
}

/// Terms joined by `|`, each working on what the one before it gave. Never empty.
type Query = Vec<Term>;

struct Term {
    is_negated: bool,
    test: Test,
    /// `...x`
    dependents: Option<Reach>,
    /// `x...`
    dependencies: Option<Reach>,
    /// `^x`
    omits_target: bool,
}

/// The most steps to take along dependencies, if there is a limit.
type Reach = Option<usize>;

enum Test {
    Name(Glob),
    RelativePath(Glob),
    AbsolutePath(Glob),
    Kind(ComponentKind),
    External(bool),
    Reading(Glob),
    Source(Glob),
    /// `[from...to]`
    Changed(GitRange),
}

struct GitRange {
    /// `None` for the default branch.
    from: Option<String>,
    to: String,
    /// `None` until they are [loaded](Filters::load_changes).
    changes: Option<Box<Changes>>,
}

impl Filters {
    /// A query from the command line. `sources` gets its text, for an error to point into.
    pub fn add_query(&mut self, query: &str, sources: &Sources) -> Result<(), Diagnostic> {
        let file = sources.add("--filter", query);
        self.queries.push(parse::query(&file, 0..query.len())?);
        Ok(())
    }

    /// A query on each line, but for blank lines and `#` comments. With `excludes`, each says what to leave out.
    pub fn add_file(
        &mut self,
        path: &AbsPath,
        text: &str,
        excludes: bool,
        sources: &Sources,
    ) -> Result<(), Diagnostics> {
        let file = sources.add(path.as_str(), text);
        let (mut errors, mut end) = (Diagnostics::default(), 0);
        for line in text.split_inclusive('\n') {
            end += line.len();
            let line = line.trim_start_matches('\u{feff}').trim_start();
            if !line.is_empty()
                && !line.starts_with('#')
                && let Some(mut query) = errors.absorb(parse::query(&file, end - line.len()..end))
            {
                query[0].is_negated ^= excludes;
                self.queries.push(query);
            }
        }
        errors.or(())
    }

    /// `{glob}`
    pub fn include_path(&mut self, glob: &str) -> Result<(), Diagnostic> {
        self.add(Test::path(glob).map(Term::of))
    }

    /// `!{glob}`
    pub fn exclude_path(&mut self, glob: &str) -> Result<(), Diagnostic> {
        self.add(Test::path(glob).map(|test| Term { is_negated: true, ..Term::of(test) }))
    }

    /// `reading=glob`
    pub fn include_reading(&mut self, glob: &str) -> Result<(), Diagnostic> {
        self.add(Test::reading(glob).map(Term::of))
    }

    /// `[DEFAULT_BRANCH...HEAD]`
    pub fn include_affected(&mut self) {
        let range = GitRange { from: None, to: "HEAD".to_owned(), changes: None };
        self.queries.push(vec![Term::of(Test::Changed(range))]);
    }

    /// Asks `between` for what changed in each range of commits. Until then, a range selects nothing.
    pub fn load_changes<E>(&mut self, between: impl Fn(Option<&str>, &str) -> Result<Vec<Change>, E>) -> Result<(), E> {
        for term in self.queries.iter_mut().flatten() {
            if let Test::Changed(range) = &mut term.test {
                range.changes = Some(Box::new(Changes::new(between(range.from.as_deref(), &range.to)?)));
            }
        }
        Ok(())
    }

    /// The units within `root` that a range of commits asks for, and that it has removed.
    pub fn removed_units(&self, root: &AbsPath) -> BTreeSet<AbsPath> {
        self.queries.iter().flatten().filter_map(Term::wanted_range).flat_map(|it| it.removed_units(root)).collect()
    }

    /// The ends of each range that has [such units](Self::removed_units).
    pub fn ranges_that_remove(&self, root: &AbsPath) -> impl Iterator<Item = (Option<&str>, &str)> {
        let ranges = self.queries.iter().flatten().filter_map(Term::wanted_range);
        ranges.filter(|range| !range.removed_units(root).is_empty()).map(|range| (range.from.as_deref(), &*range.to))
    }

    /// `...{dir}`
    pub fn include_with_dependents(&mut self, dir: &AbsPath) -> Result<(), Diagnostic> {
        self.add(Test::dir(dir).map(|test| Term { dependents: Some(None), ..Term::of(test) }))
    }

    /// Drops the queries that add to the selection.
    pub fn keep_only_exclusions(&mut self) {
        self.queries.retain(|query| query[0].is_negated);
    }

    fn add(&mut self, term: Result<Term, String>) -> Result<(), Diagnostic> {
        self.queries.push(vec![term.map_err(|reason| Diagnostic::error(reason, None))?]);
        Ok(())
    }
}

impl GitRange {
    fn removed_units(&self, root: &AbsPath) -> Vec<AbsPath> {
        self.changes.as_ref().map_or_else(Vec::new, |changes| changes.removed_units(root))
    }
}

impl Term {
    fn wanted_range(&self) -> Option<&GitRange> {
        match &self.test {
            Test::Changed(range) if !self.is_negated => Some(range),
            _ => None,
        }
    }

    fn of(test: Test) -> Self {
        Self { is_negated: false, test, dependents: None, dependencies: None, omits_target: false }
    }
}
