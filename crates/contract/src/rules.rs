//! Every kind of finding. The manual's page is generated from these declarations.

use diag::{Diagnostic, Severity, Span};

use crate::Finding;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    lines: &'static [&'static str],
}

impl Rule {
    /// In Markdown. Its first line says what is reported.
    pub fn documentation(&self) -> impl Iterator<Item = &'static str> {
        self.lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line))
    }

    /// A fault that another part of Terrane found, with the severity that it has.
    pub fn adopt(&'static self, diagnostic: Diagnostic) -> Finding {
        Finding { rule: self, diagnostic }
    }

    pub(crate) fn at(&'static self, span: impl Into<Option<Span>>, summary: String) -> Finding {
        self.adopt(Diagnostic { severity: self.severity, ..Diagnostic::error(summary, span) })
    }
}

macro_rules! rules {
    ($($(#[doc = $line:literal])+ $rule:ident = $name:literal, $severity:ident;)+) => {
        $(
            $(#[doc = $line])+
            pub static $rule: Rule = Rule { name: $name, severity: Severity::$severity, lines: &[$($line),+] };
        )+
        pub static RULES: &[&Rule] = &[$(&$rule),+];
    };
}

rules! {
    /// A unit or stack file that cannot be evaluated.
    ///
    /// This is what `hcl validate` reports. The unit's other checks wait until it is mended.
    INVALID_CONFIGURATION = "invalid-configuration", Error;

    /// A dependency on a unit that does not exist.
    MISSING_DEPENDENCY = "missing-dependency", Error;

    /// Units that depend on each other, with the path of the cycle.
    DEPENDENCY_CYCLE = "dependency-cycle", Error;

    /// A reference to an output that the dependency's module does not declare.
    ///
    /// A mock of that name does not excuse it. `try` and `can` do.
    UNKNOWN_OUTPUT = "unknown-output", Error;

    /// A mock for an output that the dependency's module does not declare.
    ///
    /// It is usually left over from a renamed output. One in an included file is reported only when it fits no unit.
    UNKNOWN_MOCK = "unknown-mock", Warning;

    /// A mock that cannot stand in for its output, such as a string for a list.
    ///
    /// The output's expression tells its shape, and so does the variable that it is passed to.
    MOCK_SHAPE = "mock-shape", Warning;

    /// A `dependency` block whose outputs nothing reads.
    ///
    /// Every run fetches them, and fails when there are none. If the block only orders units, set `skip_outputs = true`
    /// or use `dependencies`. One in an included file is reported only when no unit reads it.
    UNUSED_DEPENDENCY = "unused-dependency", Warning;

    /// A required variable that nothing sets.
    ///
    /// It may be set by `inputs`, by a values file, by `extra_arguments` for `plan` or `apply`, or by the environment.
    /// Where your pipeline sets `TF_VAR_name`, set it for the check too: any value of the right type will do.
    /// Name the pipeline's values file with `TF_CLI_ARGS_plan=-var-file=PATH`.
    MISSING_INPUT = "missing-input", Error;

    /// A value that does not convert to its variable's type.
    ///
    /// A dependency's output has the type that its expression shows: a template is a string, and a `for` a collection.
    /// Text for a variable of a collection type is read as an expression, as by the engine.
    INPUT_TYPE = "input-type", Error;

    /// A known value that fails a `validation` block of its variable.
    INPUT_VALIDATION = "input-validation", Error;

    /// An input in the unit's own file that matches no variable, and is one slip away from a variable with no value.
    ///
    /// A slip is one letter added, lost, changed or swapped, or another case or separator. `plan` and `apply` refuse
    /// such a unit too, unless the finding is silenced.
    MISSPELT_INPUT = "misspelt-input", Error;

    /// An input that the module has no variable for, and so drops.
    ///
    /// One in an included file is reported only when no unit that inherits it uses it. One whose name is not spelled
    /// out, as after `merge(local.common, …)` of another file's locals, is reported only when it is near a variable's.
    UNUSED_INPUT = "unused-input", Warning;

    /// An attribute inside an input that the variable's object type does not have, and so drops.
    DROPPED_ATTRIBUTE = "dropped-attribute", Warning;

    /// A collection for a variable that has no `type`, or an object for a `string`.
    ///
    /// The module gets its JSON as a string. That is not reported when the module decodes the variable.
    STRINGIFIED_INPUT = "stringified-input", Warning;

    /// A sensitive value for a variable that is not `sensitive`.
    ///
    /// The engine cannot know that it is a secret, and may print it in plans.
    EXPOSED_SECRET = "exposed-secret", Warning;

    /// Two units that keep their state in the same place.
    ///
    /// Each would destroy what the other creates. Places are compared by endpoint, bucket, key and workspace, or by
    /// absolute path. A queue that holds both units is refused too, unless the finding is silenced.
    SHARED_STATE = "shared-state", Error;

    /// A source that leads to no module, or a fault in a module tree.
    ///
    /// A fault in a generated file is reported at its `generate` block. A file that a unit's module reads and
    /// that is not there is only a warning, since a run may have it.
    INVALID_MODULE = "invalid-module", Error;

    /// In a module's own directory, a call whose module is not there to be checked.
    UNCHECKED_MODULE = "unchecked-module", Warning;
}
