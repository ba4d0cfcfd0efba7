//! The rules of TFLint's bundled `terraform` ruleset. To add one, write its file and put it in [`RULES`].

/// Declares the rule of a file, whose `check` function it runs. The docs hold an example that breaks the rule.
macro_rules! rule {
    (
        $(#[doc = $docs:literal])+
        name: $name:literal, severity: $severity:ident, preset: $preset:ident, fixes: $fixes:literal
        $(, options: [$($option:literal),+])? $(,)?
    ) => {
        pub(super) static RULE: super::Rule = super::Rule {
            name: $name,
            severity: crate::Severity::$severity,
            preset: super::Preset::$preset,
            fixes: $fixes,
            options: &[$($($option),+)?],
            docs: &[$($docs),+],
            check,
        };
    };
}

mod comment_syntax;
mod deprecated_index;
mod deprecated_interpolation;
mod deprecated_lookup;
mod documented_outputs;
mod documented_variables;
mod empty_list_equality;
mod json_syntax;
mod map_duplicate_keys;
mod module_pinned_source;
mod module_shallow_clone;
mod module_version;
mod naming_convention;
mod required_providers;
mod required_version;
mod standard_module_structure;
mod support;
mod typed_variables;
mod unused_declarations;
mod unused_required_providers;
mod workspace_remote;

use diag::{Diagnostics, Position, Span};

use crate::Severity;
use crate::config::Options;
use crate::fix::Fix;
use crate::subject::Subject;

/// In the order in which their fixes are applied.
pub static RULES: &[&Rule] = &[
    &comment_syntax::RULE,
    &deprecated_index::RULE,
    &deprecated_interpolation::RULE,
    &deprecated_lookup::RULE,
    &documented_outputs::RULE,
    &documented_variables::RULE,
    &empty_list_equality::RULE,
    &json_syntax::RULE,
    &map_duplicate_keys::RULE,
    &module_pinned_source::RULE,
    &module_shallow_clone::RULE,
    &module_version::RULE,
    &naming_convention::RULE,
    &required_providers::RULE,
    &required_version::RULE,
    &standard_module_structure::RULE,
    &typed_variables::RULE,
    &unused_declarations::RULE,
    &unused_required_providers::RULE,
    &workspace_remote::RULE,
];

/// The release of the ruleset whose behaviour these rules match.
pub(crate) const RULESET_VERSION: &str = "0.14.1";
pub(crate) const RULESET_SOURCE: &str = "github.com/terraform-linters/tflint-ruleset-terraform";

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    /// The smallest preset that turns the rule on.
    pub preset: Preset,
    pub fixes: bool,
    pub(crate) options: &'static [&'static str],
    docs: &'static [&'static str],
    pub(crate) check: fn(&Subject<'_>, &Options, &mut Findings) -> Checked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preset {
    Recommended,
    All,
    /// Only a `rule` block or a flag turns the rule on.
    Neither,
}

impl Rule {
    /// In Markdown.
    pub fn docs(&self) -> String {
        self.docs.iter().flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }

    pub(crate) fn link(&self) -> String {
        format!("https://{RULESET_SOURCE}/blob/v{RULESET_VERSION}/docs/rules/{}.md", self.name)
    }
}

/// A rule fails when its options are wrong.
type Checked = Result<(), Diagnostics>;

#[derive(Default)]
pub(crate) struct Findings(pub(crate) Vec<Finding>);

pub(crate) struct Finding {
    pub(crate) at: Location,
    pub(crate) message: String,
    pub(crate) fix: Option<Fix>,
}

pub(crate) enum Location {
    Span(Span),
    /// A file that the module should have.
    Absent {
        name: &'static str,
        start: Position,
    },
}

impl From<Span> for Location {
    fn from(span: Span) -> Self {
        Self::Span(span)
    }
}

impl Findings {
    fn add(&mut self, at: impl Into<Location>, message: impl Into<String>) {
        self.add_with_fix(at, message, None);
    }

    /// `fix` is `None` where no change is sure to keep the meaning.
    fn add_with_fix(&mut self, at: impl Into<Location>, message: impl Into<String>, fix: Option<Fix>) {
        self.0.push(Finding { at: at.into(), message: message.into(), fix });
    }
}
