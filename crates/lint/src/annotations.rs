//! The comments that turn rules off: `tflint-ignore` and `tflint-ignore-file`.

use diag::{Diagnostic, Diagnostics, SourceFile, Span};
use rustc_hash::FxHashSet;
use syntax::TokenKind;
use value::SmolStr;

const FOR_LINE: &str = "tflint-ignore: ";
const FOR_FILE: &str = "tflint-ignore-file: ";

/// Each rule with the line of its comment, or with `None` for the whole file.
#[derive(Default)]
pub(crate) struct Annotations(FxHashSet<(Option<usize>, SmolStr)>);

impl Annotations {
    pub(crate) fn of(file: &SourceFile, errors: &mut Diagnostics) -> Self {
        let mut found = Self::default();
        if memchr::memmem::find(file.text.as_bytes(), b"tflint-ignore").is_some() {
            if file.name.ends_with(".json") { found.read_json(file, errors) } else { found.read_native(file, errors) }
        }
        found
    }

    /// A comment covers the issues that start on its line or the next.
    pub(crate) fn ignores(&self, rule: &str, line: usize) -> bool {
        let places = [None, Some(line), Some(line.saturating_sub(1))];
        places.iter().any(|&place| [rule, "all"].iter().any(|&name| self.0.contains(&(place, name.into()))))
    }

    fn read_native(&mut self, file: &SourceFile, errors: &mut Diagnostics) {
        let is_comment = |kind| matches!(kind, TokenKind::LineComment | TokenKind::BlockComment);
        for token in syntax::tokenize(&file.text).into_iter().filter(|token| is_comment(token.kind)) {
            let comment = &file.text[token.range()];
            if let Some((_, list)) = comment.split_once(FOR_LINE) {
                self.add(Some(file.position(token.start).line), list);
            } else if let Some((_, list)) = comment.split_once(FOR_FILE) {
                if file.text[..token.start as usize].trim_start_matches('\u{feff}').is_empty() {
                    self.add(None, list);
                } else {
                    let span = Span { file: file.id, start: token.start, end: token.end };
                    errors.push(misplaced(span, "Move the comment to the very start of the file."));
                }
            }
        }
    }

    fn read_json(&mut self, file: &SourceFile, errors: &mut Diagnostics) {
        let root = value::json::parse(file.text.trim_start_matches('\u{feff}')).ok();
        match root.as_ref().and_then(|root| root.get("//")?.as_str()?.split_once(FOR_FILE)) {
            Some(("", list)) => self.add(None, list),
            Some(_) => {
                let span = Span { file: file.id, start: 0, end: 0 };
                errors.push(misplaced(span, "It must open the value of the root's \"//\" key."));
            }
            None => {}
        }
    }

    fn add(&mut self, line: Option<usize>, list: &str) {
        let list = list.split(['\n', '*', '/', '#']).next().unwrap_or_default();
        self.0.extend(list.split(',').map(|rule| (line, rule.trim().into())));
    }
}

fn misplaced(span: Span, help: &str) -> Diagnostic {
    Diagnostic::error("`tflint-ignore-file` is out of place", span).help(help)
}
