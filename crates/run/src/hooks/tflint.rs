//! A hook that runs `tflint` is given its configuration file and the unit's variables, as in Terragrunt.

use diag::Diagnostic;
use unit::Hook;

use crate::job::Job;
use crate::{Error, inputs};

/// The command that installs the plugins, and the one that lints.
pub(super) fn commands(job: &Job<'_>, hook: &Hook) -> Result<[Vec<String>; 2], Error> {
    let own = hook.execute.iter().skip(1).filter(|word| *word != "--terragrunt-external-tflint");
    let nearest = || job.dir.ancestors().map(|dir| dir.join(".tflint.hcl")).find(|file| file.as_path().is_file());
    let config = own.clone().skip_while(|word| *word != "--config").nth(1).cloned();
    let config = config.or_else(|| Some(nearest()?.to_string())).ok_or_else(|| {
        Diagnostic::error("There is no `.tflint.hcl` in the unit's directory or above it", hook.origin.span)
            .help("Add one, or name another file with `--config`.")
    })?;
    let start = [program(job), vec!["--config".to_owned(), config]].concat();

    let mut lint = start.clone();
    for (name, value) in job.config.inputs.entries().iter().filter(|(_, value)| !value.is_null()) {
        lint.push(format!("--var={name}={}", inputs::text_of(job, name, value)?));
    }
    let blocks = job.config.terraform.iter().flat_map(|block| &block.extra_arguments);
    for block in blocks.filter(|block| block.commands.iter().any(|command| hook.commands.contains(command))) {
        let variables = block.env_vars.iter().flatten();
        lint.extend(
            variables.filter_map(|(name, value)| Some(format!("--var={}={value}", name.strip_prefix("TF_VAR_")?))),
        );
        let words = job.words_of(block).into_iter();
        lint.extend(
            words
                .filter(|word| word.starts_with("-var=") || word.starts_with("-var-file="))
                .map(|word| format!("-{word}")),
        );
    }
    lint.extend(own.cloned());
    Ok([[&start[..], &["--init".to_owned()]].concat(), lint])
}

/// Terrane stands in for a TFLint that is not installed.
fn program(job: &Job<'_>) -> Vec<String> {
    let own = std::env::current_exe().ok().and_then(|path| path.into_os_string().into_string().ok());
    match own.filter(|_| !job.runner.is_on_path("tflint")) {
        Some(own) => vec![own, "lint".to_owned()],
        None => vec!["tflint".to_owned()],
    }
}
