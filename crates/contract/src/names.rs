//! `hcl validate --inputs`: the names of all values, held against those of the variables as Terragrunt holds them.

use std::collections::BTreeSet;

use diag::{Diagnostic, Diagnostics, Severity, Vocabulary};
use module::Origin;
use unit::Unit;

use crate::{Modules, Unavailable};

impl Modules<'_> {
    /// An error for each required variable that nothing names, and a warning for each value that has no variable, which
    /// is an error too if the verdict `is_strict`. Every `extra_arguments` block counts, whatever its commands.
    pub fn compare_names(&self, unit: &Unit<'_>, is_strict: bool) -> Result<Diagnostics, Diagnostics> {
        let config = unit.config()?;
        let name = config.dir().relative_to(&self.repository.settings().current_dir);
        let layout = self.layout((&config).into()).map_err(|unavailable| match unavailable {
            Unavailable::Invalid(errors) => errors,
            Unavailable::Unknown(reason) => {
                Diagnostic::error(format!("The inputs of `{name}` cannot be validated, because {reason}"), None).into()
            }
        })?;
        let (module, supply) = (layout.assembly.module(), self.supply(&config, &layout, |_| true));
        module.syntax_errors.iter().chain(supply.errors.iter()).cloned().collect::<Diagnostics>().or(())?;

        let inputs = config.inputs.entries().iter().map(|(name, _)| name);
        let given: BTreeSet<_> = inputs.chain(supply.values.iter().map(|(name, _)| name)).collect();
        let mut verdicts = Diagnostics::default();
        let variables = Vocabulary::from_iter(module.variables.keys().map(|name| name.as_str()));
        for &unused in given.iter().filter(|&&given| !module.variables.contains_key(given)) {
            let in_file = supply.values.get(unused).and_then(|given| match given.origin {
                Origin::Written(span) => Some(span),
                _ => None,
            });
            let span = config.inputs.set_by(unused).or(in_file);
            let verdict = Diagnostic::error(format!("The input `{unused}` is unused in `{name}`"), span);
            let severity = if is_strict { Severity::Error } else { Severity::Warning };
            verdicts.push(Diagnostic { severity, ..verdict }.suggest(unused, variables.closest(unused)));
        }
        for missing in module.variables.values().filter(|it| it.is_required() && !given.contains(&it.name)) {
            let summary = format!("The required input `{}` is missing in `{name}`", missing.name);
            let verdict = Diagnostic::error(summary, crate::check::home(unit, &config));
            let mut verdict = verdict.related(missing.block.header_span(), "it has no default");
            layout.assembly.relocate(&mut verdict);
            verdicts.push(verdict);
        }
        Ok(verdicts)
    }
}
