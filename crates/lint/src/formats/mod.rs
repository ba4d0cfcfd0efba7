//! TFLint's six formats.

mod json;
mod text;
mod xml;

use diag::{Diagnostic, Diagnostics};

use crate::{Context, Place, Report, Severity};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Default,
    Json,
    Checkstyle,
    Junit,
    Compact,
    Sarif,
}

impl Format {
    pub const NAMES: [(&str, Self); 6] = [
        ("default", Self::Default),
        ("json", Self::Json),
        ("checkstyle", Self::Checkstyle),
        ("junit", Self::Junit),
        ("compact", Self::Compact),
        ("sarif", Self::Sarif),
    ];

    /// The text for standard output, and the errors that have no place in it. Colour is for the default format only.
    pub fn print(self, report: &Report, context: &Context, color: bool) -> (String, Diagnostics) {
        let (held, others): (Vec<_>, Vec<_>) = report.errors.iter().partition(|error| match self {
            Self::Default => false,
            Self::Compact => error.span.is_some(),
            _ => true,
        });
        let errors: Vec<Error<'_>> = held.into_iter().map(|error| Error::new(error, context)).collect();
        let text = match self {
            Self::Default => text::default(&report.issues, color),
            Self::Compact => text::compact(&report.issues, &errors),
            Self::Json => json::json(&report.issues, &errors),
            Self::Sarif => json::sarif(&report.issues, &errors),
            Self::Checkstyle => xml::checkstyle(&report.issues, &errors),
            Self::Junit => xml::junit(&report.issues, &errors),
        };
        (text, others.into_iter().cloned().collect())
    }
}

/// A diagnostic in the terms of the formats.
struct Error<'a> {
    severity: Severity,
    summary: &'a str,
    /// Without a place there is no summary in most formats, so the message holds it.
    message: String,
    place: Option<Place>,
}

impl<'a> Error<'a> {
    fn new(diagnostic: &'a Diagnostic, context: &Context) -> Self {
        let Diagnostic { summary, help, span, .. } = diagnostic;
        let place = span.and_then(|span| context.place(span));
        let message = match help {
            Some(help) if place.is_some() => help.clone(),
            Some(help) => format!("{summary}. {help}"),
            None => summary.clone(),
        };
        let severity = if diagnostic.severity == diag::Severity::Error { Severity::Error } else { Severity::Warning };
        Self { severity, summary, message, place }
    }
}

/// A severity as most formats spell it.
fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Notice => "info",
    }
}
