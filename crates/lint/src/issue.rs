//! What linting finds.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use diag::{Diagnostics, Position, SourceFile, Span};
use paths::AbsPath;
use unicode_segmentation::UnicodeSegmentation;
use value::SmolStr;

#[derive(Default)]
pub struct Report {
    pub issues: Vec<Issue>,
    /// What kept a part from being linted, and warnings.
    pub errors: Diagnostics,
    /// What `--fix` has made of files. Nothing is written yet.
    pub fixed_files: Vec<FixedFile>,
}

pub struct FixedFile {
    pub path: AbsPath,
    pub before: Arc<str>,
    pub after: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Issue {
    pub rule: SmolStr,
    pub severity: Severity,
    /// The address of the rule's docs, or nothing.
    pub link: String,
    pub message: String,
    pub place: Place,
    /// For a value that was passed on, the way from `place` to the expression that breaks the rule.
    pub callers: Vec<Place>,
    pub fixable: bool,
    pub fixed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Notice,
    Warning,
    Error,
}

/// It displays as HCL's ranges do: `main.tf:1,5-9`.
#[derive(Clone, Debug)]
pub struct Place {
    /// From the directory in which the program started.
    pub file: String,
    pub start: Position,
    pub end: Position,
    /// `None` for a file that is not there.
    pub(crate) source: Option<(Arc<SourceFile>, Span)>,
}

impl Report {
    /// Joins the reports of several directories. The issues are sorted, and what was found twice is told once.
    pub(crate) fn of_all(reports: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for report in reports {
            all.issues.extend(report.issues);
            all.errors.extend(report.errors);
            all.fixed_files.extend(report.fixed_files);
        }
        all.issues.sort_by(|one, other| one.order().cmp(&other.order()));
        all.issues.dedup_by(|one, other| one.order() == other.order() && !one.fixed);
        Self { errors: all.errors.distinct(), ..all }
    }
}

impl Issue {
    fn order(&self) -> impl Ord {
        (self.place.order(), &self.message, &self.rule, self.callers.iter().map(Place::order).collect::<Vec<_>>())
    }
}

impl Severity {
    pub const NAMES: [(&str, Self); 3] = [("error", Self::Error), ("warning", Self::Warning), ("notice", Self::Notice)];
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Place {
    pub(crate) fn new(source: Arc<SourceFile>, span: Span, start_dir: &AbsPath) -> Self {
        let (start, end) = (position(&source, span.start), position(&source, span.end));
        Self { file: file_name(&source, start_dir), start, end, source: Some((source, span)) }
    }

    fn order(&self) -> impl Ord {
        (&self.file, self.start.line, self.start.column, Reverse((self.end.line, self.end.column)))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, start, end, .. } = self;
        write!(f, "{file}:{},{}-", start.line, start.column)?;
        if start.line == end.line { write!(f, "{}", end.column) } else { write!(f, "{},{}", end.line, end.column) }
    }
}

pub(crate) fn file_name(source: &SourceFile, start_dir: &AbsPath) -> String {
    AbsPath::new(&source.name).map_or_else(|_| source.name.clone(), |path| path.relative_to(start_dir))
}

/// As HCL counts, with one column for each character as the reader sees it.
pub(crate) fn position(source: &SourceFile, offset: u32) -> Position {
    let line = source.position(offset).line;
    let before = &source.text[..source.text.floor_char_boundary(offset as usize)];
    let before = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
    Position { line, column: 1 + if before.is_ascii() { before.len() } else { before.graphemes(true).count() } }
}
