//! What the names in a configuration file mean.

use diag::{Diagnostic, Diagnostics};
use eval::{Resolved, Scope};
use syntax::{Attribute, Call, Expr, Name, Reference};
use value::{Marks, SmolStr, Value};

use crate::file::{ConfigFile, FileRole};
use crate::unit::Frame;
use crate::{Unit, VALUES_FILE, functions};

/// One file of one unit, at one stage of its evaluation.
#[derive(Clone, Copy)]
pub(crate) struct FileScope<'a> {
    pub(crate) unit: &'a Unit<'a>,
    pub(crate) frame: &'a Frame,
    pub(crate) stage: Stage,
}

/// Each stage may refer to what the earlier ones define.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// A values file.
    Values,
    /// `include` and `feature` blocks.
    Header,
    /// `locals` and `dependency` blocks.
    Locals,
    /// What is needed to place a unit in a queue.
    Settings,
    /// What is needed only when the unit's turn comes.
    Payload,
}

/// The variables, and the first stage at which each can be used.
const VARIABLES: [(&str, Stage); 5] = [
    ("values", Stage::Header),
    ("local", Stage::Locals),
    ("feature", Stage::Locals),
    ("include", Stage::Locals),
    ("dependency", Stage::Settings),
];

impl Stage {
    pub(crate) fn admit(self, root: &Name) -> Result<(), Diagnostic> {
        let name = root.text.as_str();
        let Some(&(_, first)) = VARIABLES.iter().find(|(known, _)| *known == name) else {
            let error = Diagnostic::error(format!("Unknown variable `{name}`"), root.span);
            let help = "The variables are `local`, `include`, `dependency`, `feature` and `values`. Text needs quotes.";
            return Err(error.help(help).suggest(name, VARIABLES.map(|(known, _)| known)));
        };
        let reason = match self {
            _ if first <= self => return Ok(()),
            Self::Values => "A values file can use only functions.",
            Self::Header => {
                "`include` and `feature` blocks are evaluated first, so they can use only `values` and functions."
            }
            _ => "`locals` and `dependency` blocks are evaluated before any outputs are read. Use it in `inputs`.",
        };
        Err(Diagnostic::error(format!("`{name}` cannot be used here"), root.span).help(reason))
    }
}

impl<'a> FileScope<'a> {
    pub(crate) fn at(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub(crate) fn file(&self) -> &'a ConfigFile {
        &self.frame.file
    }

    /// For a value that the unit keeps.
    pub(crate) fn evaluate(self, expr: &Expr) -> Result<Value, Diagnostics> {
        self.unit.holdings().keep(expr.span, || self.evaluate_in_passing(expr))
    }

    pub(crate) fn evaluate_in_passing(self, expr: &Expr) -> Result<Value, Diagnostics> {
        loop {
            match eval::evaluate(expr, &self) {
                Err(errors) if self.unit.excuse_awaited_outputs(&errors) => {}
                result => return result,
            }
        }
    }

    /// The attributes of the values file beside this file.
    pub(crate) fn values(self) -> Result<Option<&'a Value>, Diagnostics> {
        let path = self.file().dir.join(VALUES_FILE);
        let read = || self.unit.probe(&path).map(|_| self.read_values(&path)).transpose();
        let cycle = || Diagnostic::error(format!("{path} depends on itself"), None);
        self.frame.values.get(read, cycle).map(Option::as_ref)
    }

    pub(crate) fn read_values(self, path: &paths::AbsPath) -> Result<Value, Diagnostics> {
        let frame = Frame::new(self.unit.open(path, FileRole::Values, None)?, None);
        let marks = |attribute: &_| self.restored_marks(&frame.file.provenance, attribute);
        evaluate_attributes(&frame.file, &self.unit.scope(&frame).at(Stage::Values), marks)
    }
}

/// An object of the attributes of a file that has nothing else, each with its `marks`.
pub(crate) fn evaluate_attributes(
    file: &ConfigFile,
    scope: &dyn Scope,
    marks: impl Fn(&Attribute) -> Marks,
) -> Result<Value, Diagnostics> {
    file.errors().clone().or(())?;
    let mut errors = Diagnostics::default();
    let evaluated = file.body.attributes.iter().filter_map(|attribute| {
        let value = errors.absorb(eval::evaluate(&attribute.value, scope))?;
        Some((attribute.name.text.clone(), value.with_marks(marks(attribute))))
    });
    let object = Value::object(evaluated);
    errors.or(object)
}

impl Scope for FileScope<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        self.stage.admit(&reference.root)?;
        match (reference.root.text.as_str(), step(reference, 0)) {
            ("local", Some(name)) => resolved(self.local(self.file().locals.index(name, reference.span())?)?, 1),
            ("local", None) => resolved(self.all_locals()?, 0),
            ("feature", _) => self.resolve_feature(reference),
            ("include", _) => self.resolve_include(reference),
            ("dependency", _) => self.unit.resolve_dependency(reference),
            _ => match self.values()? {
                Some(values) => resolved(values.clone(), 0),
                None => Err(Diagnostic::error("There are no `values` here", reference.root.span)
                    .help(format!("They come from a `{VALUES_FILE}` beside this file, which a stack generates."))
                    .into()),
            },
        }
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        let function = functions::lookup(&call.name.text).ok_or_else(|| functions::unknown(call))?;
        self.call_found(function, call, args)
    }
}

/// The name in the reference's step number `index`, if it has such a step and that is not a number.
pub(crate) fn step(reference: &Reference, index: usize) -> Option<&SmolStr> {
    reference.steps.get(index)?.name()
}

pub(crate) fn resolved(value: Value, consumed: usize) -> Result<Resolved, Diagnostics> {
    Ok(Resolved { value, consumed })
}
