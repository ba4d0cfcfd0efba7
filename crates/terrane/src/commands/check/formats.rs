//! A check's report, for people and for programs.

use std::fmt::Write;

use clap::ValueEnum;
use contract::rules::UNCHECKED_MODULE;
use contract::{Finding, Report, Unchecked};
use diag::{Diagnostic, Severity, Sources};
use paths::AbsPath;
use serde::Serialize;

use super::sarif;
use crate::machine_diagnostics::MachineDiagnostic;
use crate::session::Session;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Text,
    /// As `tofu validate -json`
    Json,
    /// For code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl Format {
    /// `dir` is the one that was checked.
    pub(super) fn print(self, report: &Report, dir: &AbsPath, session: &Session) -> serde_json::Result<()> {
        // A forge knows files by their paths in the repository.
        let (sources, top) = (&*session.sources, || unit::checkout_root(dir).unwrap_or_else(|| dir.clone()));
        session.print(match self {
            Self::Text => {
                session.report(report.findings.iter().map(with_rule).collect());
                summary(report, dir)
            }
            Self::Json => serde_json::to_string_pretty(&Document::new(report, sources, dir))? + "\n",
            Self::Sarif => serde_json::to_string_pretty(&sarif::log(report, sources, &top(), dir))? + "\n",
            Self::Github => {
                let top = top();
                let annotations = report.findings.iter().map(|finding| annotation(finding, sources, &top));
                annotations.chain([summary(report, dir)]).collect()
            }
        });
        Ok(())
    }
}

fn with_rule(Finding { rule, diagnostic }: &Finding) -> Diagnostic {
    Diagnostic { summary: format!("{} [{}]", diagnostic.summary, rule.name), ..diagnostic.clone() }
}

fn summary(report: &Report, base: &AbsPath) -> String {
    let (errors, warnings) = (counted(report.count(Severity::Error), "error"), report.count(Severity::Warning));
    if report.units == 0 && report.unchecked.is_empty() {
        return match report.findings.iter().filter(|finding| *finding.rule == UNCHECKED_MODULE).count() {
            0 => format!("{errors}.\n"),
            calls => format!("{errors}, {} unchecked.\n", counted(calls, "module")),
        };
    }
    let (units, modules) = (counted(report.units, "unit"), counted(report.modules, "module"));
    let mut text = format!("{errors} and {} in {units} and {modules}.\n", counted(warnings, "warning"));
    text.extend((!report.unchecked.is_empty()).then_some("Left unchecked:\n"));
    for unchecked in &report.unchecked {
        let _ = writeln!(text, "- {}", describe(unchecked, base));
    }
    text
}

/// One line, which names the first of the units.
pub(super) fn describe(Unchecked { what, units }: &Unchecked, base: &AbsPath) -> String {
    let first = units.first().map(|unit| unit.relative_to(base)).unwrap_or_default();
    let more = if units.len() > 1 { format!(" and {} more", units.len() - 1) } else { String::new() };
    format!("{what} (in {first}{more})").replace(['\r', '\n'], " ")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The summary and the advice.
pub(super) fn message(diagnostic: &Diagnostic) -> String {
    diagnostic.help.iter().fold(diagnostic.summary.clone(), |summary, help| format!("{summary}\n{help}"))
}

pub(super) fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// A workflow command, in which no text of the user's can end the line or start another property.
fn annotation(Finding { rule, diagnostic }: &Finding, sources: &Sources, top: &AbsPath) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let mut line = format!("::{} title={}", level(diagnostic.severity), rule.name);
    if let Some((span, file)) = diagnostic.span.and_then(|span| Some((span, sources.get(span.file)?))) {
        let name = data(&file.name_from(top)).replace(':', "%3A").replace(',', "%2C");
        let (start, end) = (file.position(span.start), file.position(span.end));
        let _ = write!(line, ",file={name},line={},endLine={}", start.line, end.line);
        // GitHub takes columns only within one line.
        if start.line == end.line {
            let _ = write!(line, ",col={},endColumn={}", start.column, end.column);
        }
    }
    format!("{line}::{}\n", data(&message(diagnostic)))
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'static str,
    valid: bool,
    error_count: usize,
    warning_count: usize,
    diagnostics: Vec<Named<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<Gap<'a>>,
}

#[derive(Serialize)]
struct Named<'a> {
    #[serde(flatten)]
    diagnostic: MachineDiagnostic<'a>,
    rule: &'static str,
}

#[derive(Serialize)]
struct Gap<'a> {
    what: &'a str,
    units: Vec<String>,
}

impl<'a> Document<'a> {
    fn new(report: &'a Report, sources: &Sources, base: &AbsPath) -> Self {
        let named = |Finding { rule, diagnostic }: &'a Finding| Named {
            diagnostic: MachineDiagnostic::new(diagnostic, sources, Some(base)),
            rule: rule.name,
        };
        let gap = |Unchecked { what, units }: &'a Unchecked| Gap {
            what,
            units: units.iter().map(|unit| unit.relative_to(base)).collect(),
        };
        Self {
            format_version: "1.0",
            valid: report.count(Severity::Error) == 0,
            error_count: report.count(Severity::Error),
            warning_count: report.count(Severity::Warning),
            diagnostics: report.findings.iter().map(named).collect(),
            unchecked: report.unchecked.iter().map(gap).collect(),
        }
    }
}
