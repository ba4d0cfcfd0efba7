use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use paths::AbsPath;

/// Every text that a diagnostic may point into.
#[derive(Default)]
pub struct Sources(RwLock<Vec<Arc<SourceFile>>>);

impl Sources {
    /// `name` is an absolute path, or a label such as `<stdin>`.
    pub fn add(&self, name: impl Into<String>, text: impl Into<Arc<str>>) -> Arc<SourceFile> {
        let (name, text) = (name.into(), text.into());
        let mut files = self.0.write();
        let file = Arc::new(SourceFile { id: FileId(files.len() as u32), name, text, line_starts: OnceLock::new() });
        files.push(file.clone());
        file
    }

    pub fn get(&self, id: FileId) -> Option<Arc<SourceFile>> {
        self.0.read().get(id.0 as usize).cloned()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub name: String,
    pub text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// The path from `base`, or the label.
    pub fn name_from(&self, base: &AbsPath) -> String {
        AbsPath::new(&self.name).map_or_else(|_| self.name.clone(), |path| path.relative_to(base))
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let before = &self.text[self.line_starts()[line - 1]..offset];
        Position { line, column: before.trim_start_matches('\u{feff}').chars().count() + 1 }
    }

    /// The bytes of the whole lines that `span` touches, without the last line's end.
    pub fn lines_around(&self, span: Span) -> Range<usize> {
        let start = self.line_starts()[self.position(span.start).line - 1];
        let last = self.position(span.end.saturating_sub(1).max(span.start)).line;
        let end = self.line_starts().get(last).copied().unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines = || self.text.match_indices('\n').map(|(offset, _)| offset + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_newlines()).collect())
    }
}

/// Both count from one; a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A range of bytes in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
