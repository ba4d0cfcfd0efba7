//! A check's report in SARIF 2.1.0.

use contract::{Finding, RULES, Report, Rule};
use diag::{Sources, Span};
use paths::AbsPath;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::formats::{describe, level, message};

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Files are named from `top`, and units from `dir`.
pub(super) fn log(report: &Report, sources: &Sources, top: &AbsPath, dir: &AbsPath) -> Value {
    let location = |span: Span| {
        let file = sources.get(span.file)?;
        let (start, end) = (file.position(span.start), file.position(span.end));
        Some(json!({
            "artifactLocation": { "uri": utf8_percent_encode(&file.name_from(top), IN_PATH).to_string() },
            "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
        }))
    };
    let result = |Finding { rule, diagnostic }: &Finding| {
        let own = diagnostic.span.and_then(location).map(|place| json!({ "physicalLocation": place }));
        let related = diagnostic.related.iter().enumerate().filter_map(|(id, related)| {
            Some(json!({ "id": id, "physicalLocation": location(related.span)?, "message": { "text": related.note } }))
        });
        json!({
            "ruleId": rule.name,
            "level": level(diagnostic.severity),
            "message": { "text": message(diagnostic) },
            "locations": Vec::from_iter(own),
            "relatedLocations": Vec::from_iter(related),
        })
    };
    let notes = report.unchecked.iter().map(|unchecked| {
        json!({ "level": "note", "message": { "text": format!("Left unchecked: {}", describe(unchecked, dir)) } })
    });
    let rules = Vec::from_iter(RULES.iter().copied().map(descriptor));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "terrane", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notes) }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(report.findings.iter().map(result)),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let text = Vec::from_iter(rule.documentation()).join("\n");
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.documentation().next() },
        "help": { "text": text, "markdown": text },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}
