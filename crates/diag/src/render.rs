use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Snippet};
use paths::AbsPath;

use crate::{Diagnostic, Position, Severity, SourceFile, Sources, Span};

/// In bytes. Quoting more, such as a minified file, helps nobody and is slow.
pub const LONGEST_SNIPPET: usize = 8 << 10;

/// Turns diagnostics into text for a terminal or a log.
pub struct Renderer<'a> {
    pub sources: &'a Sources,
    /// File names are shown from here.
    pub base: &'a AbsPath,
    pub color: bool,
}

impl Renderer<'_> {
    /// The summary, the lines at fault and the advice, with no final newline.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let primary = diagnostic.span.map(|span| (AnnotationKind::Primary, span, None));
        let related = diagnostic.related.iter().map(|it| (AnnotationKind::Context, it.span, Some(it.note.as_str())));
        let places: Vec<(_, _, _, Arc<SourceFile>)> = (primary.into_iter().chain(related))
            .filter_map(|(kind, span, note)| Some((kind, span, note, self.sources.get(span.file)?)))
            .collect();

        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&diagnostic.summary));
        for (kind, span, note, file) in &places {
            let mut lines = file.lines_around(*span);
            if lines.start == 0 && file.text.starts_with('\u{feff}') {
                lines.start = '\u{feff}'.len_utf8();
            }
            let text = &file.text[lines.clone()];
            if text.len() > LONGEST_SNIPPET {
                let Position { line, column } = file.position(span.start);
                group = group.element(Origin::path(file.name_from(self.base)).line(line).char_column(column));
                continue;
            }
            let within = |offset: u32| text.floor_char_boundary((offset as usize).saturating_sub(lines.start));
            group = group.element(
                Snippet::source(crate::mask(text))
                    .path(file.name_from(self.base))
                    .line_start(file.position(span.start).line)
                    .annotation(kind.span(within(span.start)..within(span.end)).label(*note)),
            );
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        let style =
            if self.color { annotate_snippets::Renderer::styled() } else { annotate_snippets::Renderer::plain() };
        style.render(&[group])
    }

    /// `file:line`, for a message of one line.
    pub fn place(&self, span: Span) -> Option<String> {
        let file = self.sources.get(span.file)?;
        Some(format!("{}:{}", file.name_from(self.base), file.position(span.start).line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str, culprit: &str) -> String {
        let sources = Sources::default();
        let file = sources.add("/repo/app/terragrunt.hcl", text).id;
        let start = text.find(culprit).unwrap() as u32;
        let span = Span { file, start, end: start + culprit.len() as u32 };
        let diagnostic = Diagnostic::error("Unknown local", span).suggest("regoin", ["region"]);
        Renderer { sources: &sources, base: &AbsPath::new("/repo").unwrap(), color: false }.render(&diagnostic)
    }

    #[test]
    fn shows_file_line_snippet_and_advice() {
        let expected = "\
error: Unknown local
 --> app/terragrunt.hcl:2:11
  |
2 | b = local.regoin
  |           ^^^^^^
  |
  = help: Did you mean `region`?";
        assert_eq!(render("a = 1\nb = local.regoin\n", "regoin"), expected);
    }

    #[test]
    fn a_very_long_line_is_only_pointed_at() {
        let rendered = render(&format!("{}regoin", " ".repeat(20_000)), "regoin");
        assert!(rendered.contains("app/terragrunt.hcl:1:20001") && rendered.len() < 200, "{rendered}");
    }

    #[test]
    fn a_bom_and_crlf_change_nothing() {
        assert_eq!(render("\u{feff}b = local.regoin\r\n", "regoin"), render("b = local.regoin\n", "regoin"));
    }
}
