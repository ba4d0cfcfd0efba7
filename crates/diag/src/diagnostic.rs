use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Span, closest, redact};

/// In bytes. A message may quote a name or a value of any length.
const LONGEST_LINE: usize = 2000;
/// How many diagnostics of one file are worth reading.
const MOST_PER_FILE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    /// What is wrong, in a few words and without a full stop.
    pub summary: String,
    /// `None` for a fault that no line is to blame for, such as a file that cannot be read.
    pub span: Option<Span>,
    pub related: Vec<Related>,
    /// The cause or the way out, in whole sentences.
    pub help: Option<String>,
}

/// Another place that helps to understand a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Related {
    pub span: Span,
    pub note: String,
}

impl Diagnostic {
    pub fn error(summary: impl Into<String>, span: impl Into<Option<Span>>) -> Self {
        let summary = shorten(redact(&summary.into()));
        Self { severity: Severity::Error, summary, span: span.into(), related: Vec::new(), help: None }
    }

    pub fn warning(summary: impl Into<String>, span: impl Into<Option<Span>>) -> Self {
        Self::error(summary, span).into_warning()
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn related(mut self, span: Span, note: impl Into<String>) -> Self {
        self.related.push(Related { span, note: note.into() });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(shorten(redact(&help.into())));
        self
    }

    /// Replaces the help with a "did you mean" when one of `known` is close to `written`.
    pub fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(written, known) {
            Some(name) => self.help(format!("Did you mean `{name}`?")),
            None => self,
        }
    }
}

/// Leaves out the middle of each line that is too long to read. Hide secrets first: half an address does not show one.
pub fn shorten(text: String) -> String {
    const KEPT: usize = 200;
    if text.len() <= LONGEST_LINE {
        return text;
    }
    let shorten_line = |line: &str| {
        if line.len() <= LONGEST_LINE {
            return line.to_owned();
        }
        let (head, tail) = (line.floor_char_boundary(KEPT), line.ceil_char_boundary(line.len().saturating_sub(KEPT)));
        format!("{} … {}", &line[..head], &line[tail..])
    };
    text.split_inclusive('\n').map(shorten_line).collect()
}

/// Diagnostics in the order in which they were found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    pub fn has_errors(&self) -> bool {
        self.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Keeps the errors of `result` and gives its value, so that the caller can go on to find more.
    pub fn absorb<T>(&mut self, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
        result.map_err(|errors| self.extend(errors.into())).ok()
    }

    /// `value` when nothing here is an error.
    pub fn or<T>(self, value: T) -> Result<T, Diagnostics> {
        if self.has_errors() { Err(self.distinct()) } else { Ok(value) }
    }

    /// Drops repeats, so that a fault in a shared file is told once.
    pub fn distinct(mut self) -> Self {
        let mut seen = FxHashSet::default();
        self.0.retain(|diagnostic| seen.insert(diagnostic.clone()));
        self
    }

    /// Keeps the first hundred errors and the first hundred warnings of each file, and one more to say so.
    pub fn abridged(mut self) -> Self {
        if self.len() <= MOST_PER_FILE {
            return self;
        }
        let mut counts = FxHashMap::<_, usize>::default();
        self.0.retain_mut(|diagnostic| {
            let Some(span) = diagnostic.span else { return true };
            let count = counts.entry((span.file, diagnostic.severity)).or_default();
            *count += 1;
            if *count == MOST_PER_FILE + 1 {
                let more = Diagnostic::error("This file has more mistakes", span)
                    .help(format!("Only the first {MOST_PER_FILE} are shown."));
                *diagnostic = Diagnostic { severity: diagnostic.severity, ..more };
            }
            *count <= MOST_PER_FILE + 1
        });
        self
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.0.extend(diagnostics);
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(diagnostics.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
