//! The refusals that keep wrong values out of a state. They come right before the engine, since a hook may bring a
//! variable, a values file or the plan itself.

mod saved_plan;
mod typed_variables;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::process::Output;

use contract::Supply;
use diag::{Diagnostic, Diagnostics, Span};
use paths::AbsPath;
use unit::{Environment, Placeholder};
use value::Marks;

use self::saved_plan::SavedPlan;
use crate::job::Job;
use crate::module::Module;
use crate::providers::Launch;
use crate::{Arguments, Error, Runner};

/// Starts the engine unless something must be refused. `module` is as it was before the command's hooks.
pub(crate) fn run(launch: Launch<'_>, typed: &Arguments, module: &Module) -> Result<Output, Error> {
    let Launch { job, dir, arguments, environment, .. } = launch;
    let overridden = &plan_file(arguments).map(|file| typed_variables::read(&dir.join(file))).unwrap_or_default();
    let guard = Guard { job, dir, arguments, environment, overridden };
    guard.check(module)?;
    // OpenTofu refuses a variable that differs from the plan's.
    let mut environment = Cow::Borrowed(environment);
    for name in overridden {
        environment.to_mut().remove(&format!("TF_VAR_{name}"));
    }
    let ended = Launch { environment: &environment, ..launch }.run()?;
    if let Some(file) = arguments.value_of("-out").filter(|_| matches!(ended.status.code(), Some(0 | 2))) {
        typed_variables::note(&guard, typed, file, module);
    }
    Ok(ended)
}

impl Runner<'_> {
    /// Whether `arguments` destroy the unit, outright or by a saved plan that is not encrypted.
    pub fn destroys(&self, unit: &AbsPath, arguments: &Arguments) -> bool {
        let plan = plan_file(arguments).and_then(|file| SavedPlan::decode(&self.plan_in_effect(unit, file)?));
        arguments.command() == "destroy" || plan.is_some_and(|plan| plan.destroys)
    }

    /// A plan in the unit's directory has yet to be copied, unless the unit has no source and has been copied since.
    fn plan_in_effect(&self, unit: &AbsPath, file: &str) -> Option<AbsPath> {
        if let Ok(file) = AbsPath::new(file) {
            return Some(file);
        }
        let own = unit.dir().join(file);
        let Some(job) = Job::located(self, unit, "apply").ok().flatten() else { return Some(own) };
        let copy = job.working_dir().ok()?.join(file);
        let modified = |path: &AbsPath| path.as_path().metadata().and_then(|it| it.modified()).ok();
        let is_settled = job.has_no_source() && modified(&copy) > modified(&own);
        Some(if is_settled || modified(&own).is_none() { copy } else { own })
    }
}

fn plan_file(arguments: &Arguments) -> Option<&str> {
    arguments.operands().first().filter(|_| arguments.command() == "apply").map(String::as_str)
}

#[derive(Clone, Copy)]
struct Guard<'a> {
    job: &'a Job<'a>,
    dir: &'a AbsPath,
    /// With those of `extra_arguments`.
    arguments: &'a Arguments,
    /// The engine's, with the inputs.
    environment: &'a Environment,
    /// The variables for which the saved plan was given something else than what a dependency gives.
    overridden: &'a [String],
}

/// Whether a variable gets its value from something that beats an input.
type IsSupplied<'a> = &'a dyn Fn(&str) -> bool;

impl Guard<'_> {
    fn check(&self, module: &Module) -> Result<(), Error> {
        let (job, command) = (self.job, self.arguments.command());
        if !matches!(command, "apply" | "import" | "plan" | "refresh") || self.arguments.is_destroy() {
            return Ok(());
        }
        let after_hooks = job.has_hooks_for(command).then(|| Module::read(self.dir, job)).transpose()?;
        let module = after_hooks.as_ref().unwrap_or(module);
        let supply = LazyCell::new(|| self.supply());
        let is_supplied = |variable: &str| self.is_overridden(variable) || supply.sets(variable);

        let plan = plan_file(self.arguments).map(|file| SavedPlan::read(self, file)).transpose()?.flatten();
        if plan.as_ref().is_some_and(|plan| plan.destroys) {
            return Ok(());
        }
        let mut refusals = Diagnostics::from_iter(self.placeholders(module, &is_supplied, &|| supply.is_in_doubt()));
        match plan {
            Some(plan) if refusals.is_empty() => refusals.extend(plan.outdated(self, module, &supply)?),
            _ if plan_file(self.arguments).is_some() => {}
            _ => {
                let may_be_supplied = |variable: &str| is_supplied(variable) || supply.is_in_doubt();
                let misspelt = contract::misspelt_inputs(&job.config.inputs, module, may_be_supplied).into_iter();
                let heard = contract::unsilenced(misspelt.map(|(finding, _)| finding), job.runner.repository.sources());
                refusals.extend(heard.map(|finding| finding.diagnostic));
            }
        }
        Ok(refusals.or(())?)
    }

    fn is_overridden(&self, variable: &str) -> bool {
        self.overridden.iter().any(|name| name == variable)
    }

    /// The command that gives the variables their values. A saved plan has those that `plan` was given.
    fn planning_command(&self) -> &str {
        if plan_file(self.arguments).is_some() { "plan" } else { self.arguments.command() }
    }

    fn supply(&self) -> Supply {
        let (job, command) = (self.job, self.planning_command());
        let mut words =
            Vec::from_iter(job.implied_arguments(self.environment, command).filter_map(shlex::split).flatten());
        words.extend(job.complete(&Arguments::new([command])).to_vec());
        words.extend(self.arguments.to_vec());
        let environments = [job.runner.environment(), &job.with_env_vars(job.environment.clone(), command)];
        Supply::in_working_dir(self.dir, &environments, &words, job.runner.repository.sources())
    }

    /// A refusal for each mock that would reach the engine and must not.
    fn placeholders(
        &self,
        module: &Module,
        is_supplied: IsSupplied<'_>,
        is_in_doubt: &dyn Fn() -> bool,
    ) -> Vec<Diagnostic> {
        let (config, command) = (&self.job.config, self.arguments.command());
        let is_mocked = |marks: Marks| marks.contains(Marks::PLACEHOLDER);
        let inputs = config.inputs.entries().iter().filter(|(name, value)| {
            is_mocked(value.deep_marks()) && module.variables.contains_key(name) && !is_supplied(name)
        });
        let inputs = inputs.map(|(name, _)| (format!("The input `{name}`"), config.inputs.set_by(name)));
        let commands = [command, self.planning_command()];
        let arguments = config.terraform.iter().flat_map(|block| &block.extra_arguments);
        let arguments = arguments.filter(|block| block.commands.iter().any(|it| commands.contains(&it.as_str())));
        let blocks = (config.generate.iter().filter(|block| !block.disable).map(|block| ("generate", block.origin)))
            .chain(config.remote_state.iter().map(|block| ("remote_state", block.origin)))
            .chain(config.terraform.iter().filter_map(|block| Some(("terraform", block.source.as_ref()?.origin))))
            .chain(arguments.map(|block| ("extra_arguments", block.origin)))
            .chain(self.job.hooks_before(command).map(|hook| ("before_hook", hook.origin)))
            .filter(|(_, origin)| is_mocked(origin.marks))
            .map(|(kind, origin)| (format!("This `{kind}` block"), Some(origin.span)));
        inputs.chain(blocks).map(|(what, span)| self.refuse_mock(&what, span, is_in_doubt())).collect()
    }

    fn refuse_mock(&self, what: &str, span: Option<Span>, is_supply_in_doubt: bool) -> Diagnostic {
        let command = self.arguments.command();
        let mut refusal = Diagnostic::error(format!("{what} would give a mock to `{command}`"), span);
        let mut ways_out = Vec::new();
        for placeholder in &self.job.placeholders {
            let (span, cause, way_out) = match placeholder {
                Placeholder::Undeclared { dependency, span, output } => (
                    span,
                    format!("the module of `{dependency}` has no output `{output}`, so its mock fills in"),
                    "Was the output renamed? Read it by the name that it has now.".to_owned(),
                ),
                Placeholder::Unapplied { dependency, span } => (
                    span,
                    format!("`{dependency}` has not been applied"),
                    format!(
                        "Apply the dependency first. If the mock is meant for the state, name \"{command}\" in \
                         `mock_outputs_allowed_terraform_commands`."
                    ),
                ),
                Placeholder::Generated(span) => (
                    span,
                    "the stack generated this from a mock".to_owned(),
                    "Apply the dependency that the stack file reads, and then generate or run the stack again."
                        .to_owned(),
                ),
            };
            refusal = refusal.related(*span, cause);
            ways_out.extend(Some(way_out).filter(|way_out| !ways_out.contains(way_out)));
        }
        if is_supply_in_doubt {
            ways_out.push("A values file that is a stream, or cannot be read, does not count as overriding it.".into());
        }
        refusal.help(ways_out.join("\n"))
    }
}
