//! TFLint's own JSON, and SARIF.

use diag::Position;
use module::Named;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use super::{Error, level};
use crate::{Issue, Place, Severity, TFLINT_VERSION};

pub(super) fn json(issues: &[Issue], errors: &[Error<'_>]) -> String {
    #[derive(serde::Serialize)]
    struct Document<'a> {
        issues: &'a [Issue],
        errors: &'a [Error<'a>],
    }
    serde_json::to_string(&Document { issues, errors }).expect("every key is text")
}

impl Serialize for Issue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Rule<'a> {
            name: &'a str,
            severity: &'a str,
            link: &'a str,
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("rule", &Rule { name: &self.rule, severity: level(self.severity), link: &self.link })?;
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("range", &self.place)?;
        map.serialize_entry("callers", &self.callers)?;
        map.serialize_entry("fixable", &self.fixable)?;
        map.serialize_entry("fixed", &self.fixed)?;
        map.end()
    }
}

impl Serialize for Error<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.place.iter().try_for_each(|_| map.serialize_entry("summary", self.summary))?;
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("severity", level(self.severity))?;
        self.place.iter().try_for_each(|place| map.serialize_entry("range", place))?;
        map.end()
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Point {
            line: usize,
            column: usize,
        }
        let point = |Position { line, column }| Point { line, column };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("filename", &self.file)?;
        map.serialize_entry("start", &point(self.start))?;
        map.serialize_entry("end", &point(self.end))?;
        map.end()
    }
}

/// The tools keep TFLint's names, so that a code scanning service carries its alerts over.
pub(super) fn sarif(issues: &[Issue], errors: &[Error<'_>]) -> String {
    let (mut found, mut failed) = (Run::default(), Run::default());
    for issue in issues {
        found.add(&issue.rule, &issue.link, issue.severity, &issue.message, Some(&issue.place));
    }
    for error in errors {
        let rule = if error.place.is_some() { error.summary } else { "application_error" };
        failed.add(rule, "", error.severity, &error.message, error.place.as_ref());
    }
    let document = json!({
        "version": "2.1.0",
        "$schema": "https://raw.githubusercontent.com/oasis-tcs/sarif-spec/main/sarif-2.1/schema/sarif-schema-2.1.0.json",
        "runs": [found.finish("tflint"), failed.finish("tflint-errors")],
    });
    format!("{document:#}")
}

#[derive(Default)]
struct Run<'a> {
    /// Each with its link.
    rules: Named<&'a str, &'a str>,
    results: Vec<Value>,
}

impl<'a> Run<'a> {
    fn add(&mut self, rule: &'a str, link: &'a str, severity: Severity, message: &str, place: Option<&Place>) {
        let (index, _) = self.rules.insert_full(rule, link);
        let level = if severity == Severity::Notice { "note" } else { level(severity) };
        let mut result = json!({ "ruleId": rule, "ruleIndex": index, "level": level, "message": { "text": message } });
        if let Some(Place { file, start, end, source }) = place.filter(|place| !place.file.is_empty()) {
            let mut location = json!({ "artifactLocation": { "uri": file } });
            if source.is_some() && start != end {
                location["region"] = json!({
                    "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column,
                });
            }
            result["locations"] = json!([{ "physicalLocation": location }]);
        }
        self.results.push(result);
    }

    fn finish(self, name: &str) -> Value {
        let rule = |(id, link): (&str, &str)| {
            let mut rule = json!({ "id": id, "shortDescription": { "text": "" } });
            if !link.is_empty() {
                rule["helpUri"] = link.into();
            }
            rule
        };
        let driver = json!({
            "informationUri": "https://github.com/terraform-linters/tflint",
            "name": name,
            "rules": self.rules.into_iter().map(rule).collect::<Vec<_>>(),
            "version": TFLINT_VERSION,
        });
        json!({ "tool": { "driver": driver }, "results": self.results })
    }
}
