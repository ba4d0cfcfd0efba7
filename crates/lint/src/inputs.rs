//! The values of a root module's variables.

use diag::{Diagnostic, Diagnostics, Span};
use module::{Evaluator, Module, Origin, Root, Values};

use crate::config::Found;
use crate::{Linter, Unit};

/// Sets the values and the workspace. Weakest first: a unit's inputs, the environment, the automatic values files, a
/// unit's arguments, the files of the config and the flags, and their variables.
pub(crate) fn complete(
    root: &mut Root,
    module: &Module,
    linter: &Linter,
    found: &Found,
    unit: Option<&Unit>,
) -> Result<(), Diagnostics> {
    let Linter { context, flags, .. } = linter;
    let (dir, mut errors) = (&unit.map_or(&root.dir, |unit| &unit.dir).clone(), Diagnostics::default());
    unit.inspect(|unit| unit.add_inputs(root, module, linter));
    let given = context.environment.iter().filter(|(name, _)| name.starts_with("TF_VAR_"));
    root.values.set_from_environment(given.map(|(name, value)| (name.clone(), value.clone())));
    for file in module::automatic_values_files(&root.dir) {
        errors.absorb(root.values.set_from_file(&file, &context.sources));
    }
    errors.extend(unit.map(|unit| unit.add_values(&mut root.values, &context.sources)).unwrap_or_default());
    let of_config = found.config.var_files.iter().map(|file| found.base.join(file));
    for file in of_config.chain(flags.var_files.iter().map(|file| dir.join(file))) {
        errors.absorb(root.values.set_from_file(&file, &context.sources));
    }

    // A config that is lent to many directories names the variables of all.
    let is_lent = found.base != *dir;
    let arguments =
        found.config.variables.iter().map(|it| (it, is_lent)).chain(flags.variables.iter().map(|it| (it, false)));
    for (argument, may_be_surplus) in arguments {
        errors.absorb(root.values.set_from_argument(argument));
        if let Some((name, _)) = argument.split_once('=')
            && !may_be_surplus
            && !module.variables.contains_key(name)
        {
            let summary =
                format!("The module in {} has no variable `{name}`", root.dir.relative_to(&context.start_dir));
            errors.push(Diagnostic::error(summary, None).suggest(name, module.variables.keys().map(|it| it.as_str())));
        }
    }

    let data_dir = module::data_dir(&root.dir, context.variable("TF_DATA_DIR"));
    root.workspace = module::workspace(context.variable("TF_WORKSPACE"), &data_dir)?;
    errors.or(())
}

/// Each variable whose value is written in a file, with that place.
pub(crate) fn written(values: &Values) -> impl Iterator<Item = (&value::SmolStr, Span)> {
    values.iter().filter_map(|(name, given)| match given.origin {
        Origin::Written(span) => Some((name, span)),
        _ => None,
    })
}

/// What is wrong with the written values: one that its variable's type or `validation` refuses.
pub(crate) fn check(values: &Values, evaluator: &Evaluator<'_>) -> Diagnostics {
    let mut errors = Diagnostics::default();
    for (name, span) in written(values) {
        if let (Some(variable), Some(value)) = (evaluator.module.variables.get(name), evaluator.variable(name))
            && let Some(value) = errors.absorb(value)
        {
            errors.extend(evaluator.validate(variable, &value, span));
        }
    }
    errors
}
