use diag::Span;
use syntax::TokenKind;

use super::{Checked, Findings, Options, Subject};
use crate::fix::Fix;

rule! {
    /// Reports a comment that starts with `//`. The fix writes `#`, and `/* */` is left alone.
    ///
    /// ```hcl
    /// // Two for each zone.
    /// ```
    name: "terraform_comment_syntax", severity: Warning, preset: All, fixes: true,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for file in subject.module.files.iter().filter(|file| !file.is_json()) {
        let text = &*file.source.text;
        // Most files hold no `//`, or only an early one in a URL, and need not be split into tokens to their end.
        let Some(last) = memchr::memmem::rfind(text.as_bytes(), b"//") else { continue };
        let end = text[last..].find('\n').map_or(text.len(), |length| last + length + 1);
        for token in syntax::tokenize(&text[..end]) {
            if token.kind == TokenKind::LineComment && text[token.range()].starts_with("//") {
                let span = Span { file: file.source.id, start: token.start, end: token.end };
                let fix = Fix::replace(Span { end: span.start + 2, ..span }, "#");
                findings.add_with_fix(span, "Start a comment with `#`, not `//`", Some(fix));
            }
        }
    }
    Ok(())
}
