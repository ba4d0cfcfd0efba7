//! A diagnostic in the JSON that Terragrunt and the engines print.

use diag::{Diagnostic, Severity, SourceFile, Sources, Span};
use paths::AbsPath;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct MachineDiagnostic<'a> {
    severity: &'static str,
    summary: &'a str,
    detail: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<Range>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<Snippet>,
}

#[derive(Serialize)]
struct Range {
    filename: String,
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
    byte: u32,
}

#[derive(Serialize)]
struct Snippet {
    context: &'static str,
    code: String,
    start_line: usize,
    highlight_start_offset: usize,
    highlight_end_offset: usize,
    /// The peers list the values of the variables here, which may be secret.
    values: [(); 0],
}

impl<'a> MachineDiagnostic<'a> {
    /// File names are given from `base`, or else in full.
    pub(crate) fn new(diagnostic: &'a Diagnostic, sources: &Sources, base: Option<&AbsPath>) -> Self {
        let place = diagnostic.span.and_then(|span| Some((sources.get(span.file)?, span)));
        Self {
            severity: match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
            },
            summary: &diagnostic.summary,
            detail: diagnostic.help.as_deref().unwrap_or_default(),
            range: place.as_ref().map(|(file, span)| Range::new(file, *span, base)),
            snippet: place.as_ref().and_then(|(file, span)| Snippet::new(file, *span)),
        }
    }
}

impl Range {
    fn new(file: &SourceFile, span: Span, base: Option<&AbsPath>) -> Self {
        let position = |byte| {
            let diag::Position { line, column } = file.position(byte);
            Position { line, column, byte }
        };
        let filename = base.map_or_else(|| file.name.clone(), |base| file.name_from(base));
        Self { filename, start: position(span.start), end: position(span.end) }
    }
}

impl Snippet {
    fn new(file: &SourceFile, span: Span) -> Option<Self> {
        let lines = file.lines_around(span);
        let within = |offset: u32| (offset as usize).clamp(lines.start, lines.end) - lines.start;
        (lines.len() <= diag::LONGEST_SNIPPET).then(|| Self {
            context: "",
            code: diag::mask(&file.text[lines.clone()]),
            start_line: file.position(span.start).line,
            highlight_start_offset: within(span.start),
            highlight_end_offset: within(span.end),
            values: [],
        })
    }
}
