//! Telling the mocks that may reach the engine from those that must not. The latter are only marked here, since
//! whether a value gets that far shows when the whole unit is evaluated.

use diag::Diagnostics;
use paths::AbsPath;
use value::{Marks, SmolStr, Value};

use super::outputs::Available;
use crate::merge::entries;
use crate::{Dependency, Outputs, Placeholder, Purpose, Read, Unit};

/// The commands that put the values of variables into a state.
const WRITING: [&str; 3] = ["apply", "import", "refresh"];

impl Unit<'_> {
    /// For mocks that stand in for all the outputs of `units`.
    pub(super) fn marks_of_stand_in(&self, block: &Dependency, units: &[AbsPath]) -> Result<Marks, Diagnostics> {
        let mut listed = block.mock_outputs_allowed_terraform_commands.iter().flatten();
        let is_meant = listed.any(|command| WRITING.contains(&command.as_str()));
        let Some(source) = self.source_for(&WRITING).filter(|_| !is_meant) else { return Ok(Marks::NONE) };
        let applied = units.iter().map(|unit| source.is_applied(unit)).collect::<Result<Vec<_>, _>>()?;
        if !applied.is_empty() && !applied.contains(&false) {
            return Ok(Marks::NONE);
        }
        Ok(self.placeholder(Placeholder::Unapplied { dependency: block.name.as_str().into(), span: block.origin.span }))
    }

    /// The outputs, for a reference that reads the one that is `wanted`, or else any.
    pub(super) fn hand_out(
        &self,
        block: &Dependency,
        available: &Available,
        wanted: Option<&SmolStr>,
    ) -> Option<Value> {
        let outputs = available.outputs.as_ref()?;
        let is_suspect = |name: &SmolStr, output: &Value| {
            let is_all_mock = output.marks().contains(Marks::MOCK) && !output.deep_marks().contains(Marks::OUTPUT);
            is_all_mock && wanted.is_none_or(|wanted| wanted == name)
        };
        let declared = available.filled_in_for.as_ref().and_then(|unit| {
            let source = self.source_for(&WRITING).or_else(|| self.source_for(&["plan"]))?;
            outputs.entries()?.iter().any(|(name, output)| is_suspect(name, output)).then(|| source.declared(unit))?
        });
        let Some(declared) = declared else { return Some(outputs.clone()) };
        Some(Value::object(entries(outputs).map(|(name, output)| {
            if !is_suspect(&name, &output) || declared.contains(&name) {
                return (name, output);
            }
            let (dependency, span) = (block.name.as_str().into(), block.origin.span);
            let marks = self.placeholder(Placeholder::Undeclared { dependency, span, output: name.clone() });
            (name, output.with_marks(marks))
        })))
    }

    pub(crate) fn may_write_state(&self) -> bool {
        self.source_for(&WRITING).is_some()
    }

    /// The source of outputs, if the engine is to run one of `commands`. What a stack generates may serve any.
    fn source_for(&self, commands: &[&str]) -> Option<&dyn Outputs> {
        match self.request.purpose {
            Purpose::Run(source) if commands.contains(&self.request.command()) || self.outermost().is_stack() => {
                Some(source)
            }
            _ => None,
        }
    }

    pub(crate) fn placeholder(&self, reason: Placeholder) -> Marks {
        self.record(Read::Placeholder(reason));
        Marks::PLACEHOLDER
    }
}
