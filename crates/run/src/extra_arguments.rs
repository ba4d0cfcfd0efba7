//! What the engine gets besides the words that the user typed: from `extra_arguments`, `remote_state` and `TF_CLI_ARGS`.

use unit::{Environment, ExtraArguments};

use crate::job::Job;
use crate::{Arguments, backend};

impl Job<'_> {
    /// `typed`, with what `extra_arguments` and `remote_state` add to it.
    pub(crate) fn complete(&self, typed: &Arguments) -> Arguments {
        let mut words = Vec::new();
        if typed.command() == "init" {
            words.extend(self.config.remote_state.iter().flat_map(backend::init_arguments));
        }
        words.extend(self.extra_arguments_for(typed.command()).flat_map(|block| self.words_of(block)));
        // A saved plan has its variables already, and the engine refuses more.
        if typed.command() == "apply" && !typed.operands().is_empty() {
            words = without_variables(words);
        }
        let mut arguments = typed.clone();
        arguments.prepend(words);
        arguments
    }

    pub(crate) fn extra_arguments_for<'s>(&'s self, command: &'s str) -> impl Iterator<Item = &'s ExtraArguments> {
        let blocks = self.config.terraform.iter().flat_map(|block| &block.extra_arguments);
        blocks.filter(move |block| block.commands.iter().any(|listed| listed == command))
    }

    pub(crate) fn words_of(&self, block: &ExtraArguments) -> Vec<String> {
        let exists = |file: &&String| self.runner.current_dir().join(file).as_path().exists();
        let files =
            last_of_each(&block.required_var_files).chain(last_of_each(&block.optional_var_files).filter(exists));
        block.arguments.iter().flatten().cloned().chain(files.map(|file| format!("-var-file={file}"))).collect()
    }

    pub(crate) fn with_env_vars(&self, mut environment: Environment, command: &str) -> Environment {
        environment
            .extend(self.extra_arguments_for(command).flat_map(|block| block.env_vars.clone().unwrap_or_default()));
        environment
    }

    /// The texts that an engine with `environment` puts before the arguments of `command`.
    pub(crate) fn implied_arguments<'s>(
        &'s self,
        environment: &'s Environment,
        command: &str,
    ) -> impl Iterator<Item = &'s str> + use<'s> {
        argument_variables(command).map(|name| self.variable(environment, &name)).into_iter().flatten()
    }

    /// Whether those of one of `commands` may choose another state than the backend's settings do.
    pub(crate) fn implies_other_state(&self, commands: &[&str]) -> bool {
        commands.iter().flat_map(|command| self.implied_arguments(&self.environment, command)).any(may_choose_state)
    }
}

/// The variables that hold arguments for `command`.
pub(crate) fn argument_variables(command: &str) -> [String; 2] {
    ["TF_CLI_ARGS".to_owned(), format!("TF_CLI_ARGS_{command}")]
}

pub(crate) fn may_choose_state(words: &str) -> bool {
    words.contains("-backend") || words.contains("-state")
}

fn last_of_each(files: &Option<Vec<String>>) -> impl Iterator<Item = &String> {
    let files = files.as_deref().unwrap_or_default();
    files.iter().enumerate().filter(|&(index, file)| !files[index + 1..].contains(file)).map(|(_, file)| file)
}

fn without_variables(words: Vec<String>) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), words.into_iter());
    while let Some(word) = words.next() {
        match word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) {
            Some("var" | "var-file") => drop(words.next()),
            Some(flag) if flag.starts_with("var=") || flag.starts_with("var-file=") => {}
            _ => kept.push(word),
        }
    }
    kept
}
