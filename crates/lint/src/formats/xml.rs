//! Checkstyle's and JUnit's XML.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use diag::Position;

use super::{Error, level};
use crate::{Issue, Severity};

const HEADER: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
/// Stands for the file of an error that has none.
const APPLICATION: &str = "(application)";

pub(super) fn checkstyle(issues: &[Issue], errors: &[Error<'_>]) -> String {
    let element = |source: &str, Position { line, column }, severity: Severity, message: &str, link: &str| {
        let (source, severity, message, link) = (Escaped(source), level(severity), Escaped(message), Escaped(link));
        format!(
            "\n    <error source=\"{source}\" line=\"{line}\" column=\"{column}\" severity=\"{severity}\" \
             message=\"{message}\" link=\"{link}\" rule=\"{source}\"></error>"
        )
    };
    let mut files = BTreeMap::<&str, String>::new();
    for Issue { rule, severity, link, message, place, .. } in issues {
        files.entry(&place.file).or_default().push_str(&element(rule, place.start, *severity, message, link));
    }
    for Error { severity, summary, message, place } in errors {
        let (file, source, start) = match place {
            Some(place) => (place.file.as_str(), *summary, place.start),
            None => (APPLICATION, APPLICATION, Position { line: 0, column: 0 }),
        };
        files.entry(file).or_default().push_str(&element(source, start, *severity, message, ""));
    }
    let mut out = format!("{HEADER}<checkstyle>");
    for (file, elements) in &files {
        let _ = write!(out, "\n  <file name=\"{}\">{elements}\n  </file>", Escaped(file));
    }
    out + if files.is_empty() { "</checkstyle>" } else { "\n</checkstyle>" }
}

pub(super) fn junit(issues: &[Issue], errors: &[Error<'_>]) -> String {
    let count = issues.len() + errors.len();
    let mut out = format!(
        "{HEADER}<testsuites>\n  <testsuite tests=\"{count}\" failures=\"{count}\" time=\"0\" name=\"\">\n    \
         <properties></properties>\n"
    );
    let mut case = |file: &str, name: &str, message: &str, kind: &str, details: &str| {
        let [file, name, message, details] = [file, name, message, details].map(Escaped);
        let _ = writeln!(
            out,
            "    <testcase classname=\"{file}\" name=\"{name}\" time=\"0\">\n      \
             <failure message=\"{message}\" type=\"{kind}\">{details}</failure>\n    </testcase>"
        );
    };
    for Issue { rule, severity, message, place, .. } in issues {
        let details = format!("{severity}: {message}\nRule: {rule}\nRange: {place}");
        case(&place.file, rule, &format!("{place}: {message}"), &severity.to_string(), &details);
    }
    for Error { severity, summary, message, place } in errors {
        let kind = level(*severity);
        match place {
            Some(place) => {
                let details = format!("{kind}: {message}\nSummary: {summary}\nRange: {place}");
                case(&place.file, summary, &format!("{place}: {message}"), kind, &details);
            }
            None => case(APPLICATION, "application_error", message, kind, &format!("{severity}: {message}")),
        }
    }
    out + "  </testsuite>\n</testsuites>"
}

/// Text that is safe in an attribute and between tags.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' | '\'' => write!(f, "&#{};", u32::from(character)),
            '\t' | '\n' | '\r' => write!(f, "&#x{:X};", u32::from(character)),
            // XML has no way to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(character),
        })
    }
}
