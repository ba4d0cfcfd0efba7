//! The formats for people.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{Error, level};
use crate::{Issue, Place, Severity};

pub(super) fn default(issues: &[Issue], color: bool) -> String {
    let styled = |style: Style| if color { style } else { Style::new() };
    let mut out = heading(issues);
    for Issue { rule, severity, link, message, place, callers, fixable, fixed } in issues {
        let tint = match severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Notice => AnsiColor::BrightWhite,
        };
        let (tint, bold) = (styled(tint.on_default()), styled(Style::new().bold()));
        let tag = match (fixed, fixable) {
            (true, _) => "[Fixed] ",
            (false, true) => "[Fixable] ",
            (false, false) => "",
        };
        let _ = writeln!(out, "{tint}{severity}{tint:#}: {bold}{tag}{message}{bold:#} ({rule})\n");
        let _ = writeln!(out, "  on {} line {}:", place.file, place.start.line);
        excerpt(place, styled(Style::new().bold().underline()), &mut out);
        if !callers.is_empty() {
            out.push_str("\nCallers:\n");
            out.extend(callers.iter().map(|caller| format!("   {caller}\n")));
        }
        if !link.is_empty() {
            let _ = writeln!(out, "\nReference: {link}");
        }
        out.push('\n');
    }
    out
}

/// The lines that the place touches, without the credentials in their URLs.
fn excerpt(place: &Place, highlight: Style, out: &mut String) {
    let Some((source, span)) = &place.source else { return out.push_str("   (source code not available)\n") };
    if span.start == span.end {
        return;
    }
    let lines = source.lines_around(*span);
    let mut start = lines.start;
    for (number, line) in (place.start.line..).zip(diag::mask(&source.text[lines]).split_inclusive('\n')) {
        let text = line.trim_end_matches(['\r', '\n']);
        let within = |offset: u32| text.floor_char_boundary((offset as usize).saturating_sub(start));
        let (from, to) = (within(span.start), within(span.end));
        let [before, culprit, after] = [&text[..from], &text[from..to], &text[to..]].map(|it| diag::shorten(it.into()));
        let _ = writeln!(out, "{number:4}: {before}{highlight}{culprit}{highlight:#}{after}");
        start += line.len();
    }
}

pub(super) fn compact(issues: &[Issue], errors: &[Error<'_>]) -> String {
    let at = |place: &Place| format!("{}:{}:{}", place.file, place.start.line, place.start.column);
    let mut out = heading(issues);
    for Issue { rule, severity, message, place, .. } in issues {
        let _ = writeln!(out, "{}: {severity} - {message} ({rule})", at(place));
    }
    for Error { severity, summary, message, place } in errors {
        let detail = if message == summary { String::new() } else { format!(". {message}") };
        let _ =
            writeln!(out, "{}: {} - {summary}{detail}", place.as_ref().map(at).unwrap_or_default(), level(*severity));
    }
    out
}

fn heading(issues: &[Issue]) -> String {
    if issues.is_empty() { String::new() } else { format!("{} issue(s) found:\n\n", issues.len()) }
}
