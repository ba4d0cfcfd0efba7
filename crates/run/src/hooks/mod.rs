//! Before, after and error hooks.

mod tflint;

use paths::AbsPath;
use unit::{Environment, Hook};
use value::Marks;

use crate::job::Job;
use crate::process::{Judged, Wiring};
use crate::recovery::compile;
use crate::{Error, Level, Role};

/// The command, or pseudo-command, that hooks run around.
pub(crate) struct Occasion<'a> {
    pub command: &'a str,
    /// Where a hook with no `working_dir` runs.
    pub dir: &'a AbsPath,
    pub environment: &'a Environment,
    /// Set where the engine's standard output is not shown either, lest a hook's mix with another command's data.
    pub mutes_stdout: bool,
}

impl Job<'_> {
    /// Runs `action` between the hooks of the occasion. The first failure is returned, and later ones are told.
    pub(crate) fn with_hooks(
        &self,
        occasion: &Occasion<'_>,
        action: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(block) = &self.config.terraform else { return action() };
        let mut failures = Vec::new();
        self.run_hooks(&block.before_hooks, occasion, &mut failures);
        if failures.is_empty() {
            failures.extend(action().err());
        }
        let before_after_hooks = failures.len();
        self.run_hooks(&block.after_hooks, occasion, &mut failures);
        if before_after_hooks > 0 {
            let text = failures[..before_after_hooks].iter().map(text_for_error_hooks).collect::<Vec<_>>().join("\n");
            for hook in block.error_hooks.iter().filter(|hook| is_for(hook, occasion.command)) {
                let ran = matches_any(hook, &text)
                    .and_then(|is_due| if is_due { self.run_hook(hook, occasion) } else { Ok(()) });
                failures.extend(ran.err());
            }
        }
        self.first_of(failures)
    }

    /// The hooks of `terragrunt-read-config`, which has only an after.
    pub(crate) fn run_read_config_hooks(&self) -> Result<(), Error> {
        let Some(block) = &self.config.terraform else { return Ok(()) };
        let occasion = self.pseudo_command("terragrunt-read-config");
        let mut failures = Vec::new();
        self.run_hooks(&block.after_hooks, &occasion, &mut failures);
        self.first_of(failures)
    }

    /// Its hooks run in the unit's directory, without inputs.
    pub(crate) fn pseudo_command(&self, command: &'static str) -> Occasion<'_> {
        Occasion { command, dir: &self.dir, environment: &self.environment, mutes_stdout: self.is_background }
    }

    pub(crate) fn has_hooks(&self) -> bool {
        self.hooks().next().is_some()
    }

    pub(crate) fn has_hooks_for(&self, command: &str) -> bool {
        self.hooks().any(|hook| is_for(hook, command))
    }

    /// What such a hook has made is not to be kept for the next run.
    pub(crate) fn gives_mock_to_hook_of(&self, command: &str) -> bool {
        let inputs = || self.config.inputs.entries().iter().map(|(_, value)| value.deep_marks()).collect::<Marks>();
        self.hooks().any(|hook| is_for(hook, command) && (hook.origin.marks | inputs()).contains(Marks::MOCK))
    }

    fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.config.terraform.iter().flat_map(|block| block.before_hooks.iter().chain(&block.after_hooks))
    }

    pub(crate) fn hooks_before<'s>(&'s self, command: &'s str) -> impl Iterator<Item = &'s Hook> {
        let hooks = self.config.terraform.iter().flat_map(|block| &block.before_hooks);
        hooks.filter(move |hook| is_for(hook, command))
    }

    fn run_hooks(&self, hooks: &[Hook], occasion: &Occasion<'_>, failures: &mut Vec<Error>) {
        for hook in hooks.iter().filter(|hook| is_for(hook, occasion.command)) {
            if failures.is_empty() || hook.run_on_error == Some(true) {
                failures.extend(self.run_hook(hook, occasion).err());
            }
        }
    }

    fn run_hook(&self, hook: &Hook, occasion: &Occasion<'_>) -> Result<(), Error> {
        self.runner.interrupts.check()?;
        self.say(Level::Info, format_args!("Executing hook: {}", hook.name));
        let mut environment = occasion.environment.clone();
        let context = [("TF_PATH", &*self.engine), ("COMMAND", occasion.command), ("HOOK_NAME", &hook.name)];
        environment.extend(context.map(|(name, value)| (format!("TG_CTX_{name}"), value.to_owned())));
        let wiring =
            if hook.suppress_stdout == Some(true) || occasion.mutes_stdout { Wiring::Captured } else { Wiring::Shown };
        let run = |command: &[String], dir: &AbsPath| {
            let Some((program, arguments)) = command.split_first() else { return Ok(()) };
            let ended =
                self.process(program, arguments, Role::Other, dir, &environment).wired(wiring).run(self.runner)?;
            ended.success(|| format!("the hook `{}`", hook.name)).map(drop)
        };
        if hook.execute.first().is_some_and(|program| program == "tflint") {
            return tflint::commands(self, hook)?.iter().try_for_each(|command| run(command, occasion.dir));
        }
        match hook.working_dir.as_deref().filter(|dir| !dir.is_empty()) {
            Some(dir) => run(&hook.execute, &self.runner.current_dir().join(dir)),
            None => run(&hook.execute, occasion.dir),
        }
    }

    fn first_of(&self, failures: Vec<Error>) -> Result<(), Error> {
        let mut failures = failures.into_iter();
        let first = failures.next();
        for later in failures.filter(|failure| !matches!(failure, Error::Interrupted(_))) {
            self.say(Level::Error, format_args!("{later}"));
        }
        first.map_or(Ok(()), Err)
    }
}

fn is_for(hook: &Hook, command: &str) -> bool {
    hook.condition != Some(false) && hook.commands.iter().any(|listed| listed == command)
}

fn matches_any(hook: &Hook, text: &str) -> Result<bool, Error> {
    for pattern in &hook.on_errors {
        if compile(pattern, hook.origin.span)?.is_match(text) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn text_for_error_hooks(failure: &Error) -> String {
    match failure {
        Error::Failed { stdout, stderr, .. } => format!("{failure}\n{stderr}\n{stdout}"),
        _ => failure.to_string(),
    }
}
