//! Changes to a file's text that mend an issue.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use diag::{SourceFile, Span};
use rustc_hash::FxHashSet;
use syntax::{Token, TokenKind};

/// It changes the file that its issue is in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fix {
    Edits(Vec<Edit>),
    /// Removes a block or an attribute, with its comments.
    Remove(Span),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Edit {
    pub(crate) span: Span,
    text: String,
}

impl Edit {
    pub(crate) fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub(crate) fn before(span: Span, text: impl Into<String>) -> Self {
        Self::new(Span { end: span.start, ..span }, text)
    }

    pub(crate) fn after(span: Span, text: impl Into<String>) -> Self {
        Self::new(Span { start: span.end, ..span }, text)
    }
}

impl Fix {
    pub(crate) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self::Edits(vec![Edit::new(span, text)])
    }

    /// Puts `around` before, between and after the `kept` parts of `whole`, which stay open to other fixes. `None` when
    /// that would delete a comment.
    pub(crate) fn keeping(file: &SourceFile, whole: Span, kept: &[Span], around: &[&str]) -> Option<Self> {
        let starts = [whole.start].into_iter().chain(kept.iter().map(|part| part.end));
        let ends = kept.iter().map(|part| part.start).chain([whole.end]);
        let gaps = starts.zip(ends).map(|(start, end)| Span { start, end, ..whole });
        let edit =
            |(gap, text): (Span, &&str)| (!file.text[gap.range()].contains(['#', '/'])).then(|| Edit::new(gap, *text));
        gaps.zip(around).map(edit).collect::<Option<_>>().map(Self::Edits)
    }
}

/// The fixes of one rule for one file.
pub(crate) struct Patch<'a> {
    file: &'a SourceFile,
    tokens: OnceCell<Vec<Token>>,
    fixes: FxHashSet<Fix>,
    edits: Vec<Edit>,
    /// The start and the end of each edit.
    taken: BTreeSet<(u32, u32)>,
}

impl<'a> Patch<'a> {
    pub(crate) fn new(file: &'a SourceFile) -> Self {
        Self { file, tokens: OnceCell::new(), fixes: FxHashSet::default(), edits: Vec::new(), taken: BTreeSet::new() }
    }

    /// Refuses a fix that overlaps an earlier one. Its issue is found again once that is applied.
    pub(crate) fn add(&mut self, fix: &Fix) -> bool {
        if self.fixes.contains(fix) {
            return true;
        }
        let edits = match fix {
            Fix::Edits(edits) => edits.clone(),
            Fix::Remove(item) => {
                let Range { start, end } =
                    with_trivia(self.tokens.get_or_init(|| syntax::tokenize(&self.file.text)), *item);
                vec![Edit::new(Span { start, end, ..*item }, "")]
            }
        };
        let overlaps = |span: Span| self.taken.range(..(span.end, 0)).next_back().is_some_and(|it| it.1 > span.start);
        if edits.iter().any(|edit| overlaps(edit.span)) {
            return false;
        }
        self.taken.extend(edits.iter().map(|edit| (edit.span.start, edit.span.end)));
        self.edits.extend(edits);
        self.fixes.insert(fix.clone())
    }

    /// The new text. A native file is formatted as a whole.
    pub(crate) fn apply(mut self) -> String {
        let old = &*self.file.text;
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        self.edits.sort_by_key(|edit| edit.span);
        let (mut text, mut copied) = (String::with_capacity(old.len()), 0);
        for Edit { span, text: new } in &self.edits {
            text.push_str(&old[copied..span.start as usize]);
            text.push_str(&new.replace('\n', line_end));
            copied = span.end as usize;
        }
        text.push_str(&old[copied..]);
        if self.file.name.ends_with(".json") { text } else { syntax::format(&text) }
    }
}

/// The item's lines, with the comments directly above, and the blank lines below if there are as many above.
fn with_trivia(tokens: &[Token], item: Span) -> Range<u32> {
    let is_comment = |token: &&Token| matches!(token.kind, TokenKind::LineComment | TokenKind::BlockComment);
    let is_newline = |token: &&Token| token.kind == TokenKind::Newline;

    let above = &tokens[..tokens.partition_point(|token| token.start < item.start)];
    let (rest, comments) = above.split_at(above.len() - above.iter().rev().take_while(is_comment).count());
    let (start, blank_above) = match rest.split_last() {
        None => (0, 0),
        Some((last, earlier)) if is_newline(&last) => (last.end, earlier.iter().rev().take_while(is_newline).count()),
        // The comments begin on another item's line, so they stay.
        Some((last, _)) => (comments.iter().rfind(|it| it.kind == TokenKind::LineComment).unwrap_or(last).end, 0),
    };

    let below = &tokens[tokens.partition_point(|token| token.start < item.end)..];
    let below = &below[below.iter().take_while(|token| token.kind == TokenKind::BlockComment).count()..];
    let end = match below.split_first() {
        Some((next, later)) if matches!(next.kind, TokenKind::Newline | TokenKind::LineComment) => {
            let blank_below = later.iter().take_while(is_newline).count();
            below[if blank_below == blank_above { blank_below } else { 0 }].end
        }
        Some((next, _)) => next.start,
        None => item.end,
    };
    start..end
}
