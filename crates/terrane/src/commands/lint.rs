mod plugins;
mod units;

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use diag::Diagnostics;
use lint::{CallModuleType, Context, FixedFile, Flags, Format, Linter, Preferences, Report, Severity, Target};
use paths::AbsPath;

use crate::failure::{Outcome, failure};
use crate::rewrite;
use crate::session::Session;

/// The exit status when there are issues.
const ISSUES_FOUND: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  terrane lint --recursive            Lint every module below this directory
  terrane lint --fix                  Mend what can be mended in this one
  terrane lint --all --filter 'prod*' Lint the modules of some units, with their inputs

The status is 0 without issues, 2 with issues and 1 after an error.";

// These are TFLint's flags, so no TG_ variable sets them.
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Lint {
    /// Print the versions of TFLint and its rulesets that apply here
    #[arg(short, long)]
    version: bool,
    /// Install the plugins that the config names
    #[arg(long)]
    init: bool,
    /// How to print the issues
    #[arg(short, long, value_parser = one_of(&Format::NAMES))]
    format: Option<Format>,
    /// The config [default: .tflint.hcl]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<String>,
    /// Lint this directory, and name files from the current one
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    chdir: Option<String>,
    /// Lint every directory below, too
    #[arg(long)]
    recursive: bool,
    /// Lint the module of each unit below, with the unit's inputs and generated files
    #[arg(long, conflicts_with_all = ["recursive", "fix", "chdir"])]
    all: bool,
    /// Report only on the files that match. With --all, select units as `run` does
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// With --all, set a feature flag
    #[arg(long, value_name = "NAME=VALUE", value_parser = crate::flags::pair, requires = "all")]
    feature: Vec<(String, String)>,
    /// Rewrite the files to mend the issues that have a fix
    #[arg(long)]
    fix: bool,
    /// Turn a rule on
    #[arg(long, value_name = "RULE")]
    enable_rule: Vec<String>,
    /// Turn a rule off
    #[arg(long, value_name = "RULE")]
    disable_rule: Vec<String>,
    /// Run only this rule, and others that are named so
    #[arg(long, value_name = "RULE")]
    only: Vec<String>,
    /// Turn a plugin on
    #[arg(long, value_name = "PLUGIN")]
    enable_plugin: Vec<String>,
    /// Set a variable
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// Read variables from a file
    #[arg(long, value_name = "FILE", value_delimiter = ',', value_hint = ValueHint::FilePath)]
    var_file: Vec<String>,
    /// Which module calls to follow [default: local]
    #[arg(long, value_name = "TYPE", value_parser = one_of(&CallModuleType::NAMES))]
    call_module_type: Option<CallModuleType>,
    /// Do not follow the calls with this source
    #[arg(long, value_name = "SOURCE", value_delimiter = ',')]
    ignore_module: Vec<String>,
    /// Exit with 0 in spite of issues
    #[arg(long)]
    force: bool,
    /// Exit with 0 unless an issue is at least this severe
    #[arg(long, value_name = "SEVERITY", value_parser = one_of(&Severity::NAMES))]
    minimum_failure_severity: Option<Severity>,
    /// Print in colour, even to a pipe
    #[arg(long)]
    color: bool,
    /// How many directories to lint at once [default: one for each core]
    #[arg(long, value_name = "COUNT")]
    max_workers: Option<std::num::NonZeroUsize>,
    // The modules of one directory are always checked in turn.
    #[arg(long, hide = true)]
    no_parallel_runners: bool,
}

fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let chosen =
        |word: String| choices.iter().find(|(name, _)| *name == word).map(|(_, it)| *it).ok_or("it is unknown");
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(chosen)
}

impl Lint {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        session.use_cores(self.max_workers.map_or_else(threads::processors, usize::from));
        let linter = self.linter(session)?;
        let dir = resolved(&session.working_dir.join(self.chdir.as_deref().unwrap_or(".")))?;
        if self.version {
            return plugins::print_versions(&linter, &dir, self.format, session);
        }
        if self.init {
            return plugins::install(&linter, &self.config_dirs(&dir, session)?, session);
        }
        // With many directories there are many configs, and none speaks for the run.
        let preferences = if self.recursive || self.all { Preferences::default() } else { linter.preferences(&dir) };
        let mut report = self.lint(&linter, dir, session);
        write_fixes(&mut report, &linter.context.start_dir);

        let color = !session.flags.no_color && (self.color || session.log.colors_stdout());
        let (text, others) =
            self.format.or(preferences.format).unwrap_or_default().print(&report, &linter.context, color);
        session.print(text);
        session.report(others);
        let least = self.minimum_failure_severity.unwrap_or(Severity::Notice);
        let fails = !(self.force || preferences.force) && report.issues.iter().any(|issue| issue.severity >= least);
        let status = if fails { ExitCode::from(ISSUES_FOUND) } else { ExitCode::SUCCESS };
        linter.finish();
        Ok(if report.errors.has_errors() { ExitCode::FAILURE } else { status })
    }

    fn lint(&self, linter: &Linter, dir: AbsPath, session: &Session) -> Report {
        let mut errors = Diagnostics::default();
        let targets = match (self.all, self.recursive) {
            (true, _) => units::targets(&self.filter, &self.feature, session, &mut errors),
            (false, true) => {
                lint::module_directories(&dir).map(|dirs| dirs.into_iter().map(Target::Directory).collect())
            }
            (false, false) => Ok(vec![Target::Directory(dir)]),
        };
        let mut report = linter.lint(errors.absorb(targets).unwrap_or_default());
        report.errors.extend(errors.distinct());
        report
    }

    /// The directories whose configs a run would read.
    fn config_dirs(&self, dir: &AbsPath, session: &Session) -> Result<Vec<AbsPath>, Diagnostics> {
        let below = match (self.all, self.recursive) {
            (true, _) => units::directories(&self.filter, &self.feature, session)?,
            (false, true) => lint::module_directories(dir)?,
            (false, false) => Vec::new(),
        };
        let has_own = below.is_empty() || self.config.is_none();
        Ok(has_own.then(|| dir.clone()).into_iter().chain(below).collect())
    }

    fn linter(&self, session: &Session) -> Result<Linter, Diagnostics> {
        let environment =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        // Units are known by the paths through which they were found.
        let start_dir = if self.all { session.working_dir.clone() } else { resolved(&session.working_dir)? };
        let context = Context { sources: session.sources.clone(), start_dir, environment: environment.collect() };
        let flags = Flags {
            config: self.config.clone(),
            call_module_type: self.call_module_type,
            ignore_modules: self.ignore_module.clone(),
            enable_rules: self.enable_rule.clone(),
            disable_rules: self.disable_rule.clone(),
            only: self.only.clone(),
            enable_plugins: self.enable_plugin.clone(),
            var_files: self.var_file.clone(),
            variables: self.var.clone(),
            filters: if self.all { Vec::new() } else { self.filter.clone() },
            fix: self.fix,
            inherits_config: self.recursive || self.all,
        };
        Ok(Linter::new(context, flags))
    }
}

/// Without symbolic links, as the module tree names its directories.
fn resolved(dir: &AbsPath) -> Result<AbsPath, Diagnostics> {
    let real =
        dir.as_path().canonicalize().and_then(|real| if cfg!(windows) { Ok(dir.clone()) } else { AbsPath::new(real) });
    real.map_err(|error| failure(format!("Cannot enter {dir}: {error}")))
}

/// A file that someone has edited since it was read is left alone.
fn write_fixes(report: &mut Report, start_dir: &AbsPath) {
    for FixedFile { path, before, after } in &report.fixed_files {
        let written = std::fs::read_to_string(path).and_then(|now| match now {
            // Several directories may link to one file.
            now if now == **after => Ok(()),
            now if now == **before => rewrite::replace(path.as_path(), after),
            _ => Err(std::io::Error::other("it has changed since it was read")),
        });
        if let Err(error) = written {
            let name = path.relative_to(start_dir);
            report.errors.extend(failure(format!("Cannot fix {name}: {error}")));
            report.issues.iter_mut().filter(|issue| issue.place.file == name).for_each(|issue| issue.fixed = false);
        }
    }
}
