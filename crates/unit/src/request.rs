//! What the caller supplies: the settings of the process, the reason for one evaluation, and the handles through
//! which `unit` reaches programs and state.

use std::collections::BTreeMap;

use diag::Diagnostics;
use paths::AbsPath;
use value::{SmolStr, Type, Value};

use crate::IamRole;

/// Environment variables by name.
pub type Environment = BTreeMap<String, String>;

/// What holds for every unit in the process.
pub struct Settings {
    /// The directory of the process, which `abspath` resolves from.
    pub current_dir: AbsPath,
    pub environment: Environment,
    /// `--feature`
    pub features: BTreeMap<String, String>,
    /// `--download-dir`
    pub download_dir: Option<AbsPath>,
    /// `--source-map`
    pub source_map: Vec<(String, String)>,
    /// The old spellings that a strict control has turned into errors.
    pub forbidden: Vec<OldSpelling>,
}

/// Something that Terragrunt 1.0 dropped or discourages in a configuration, and that Terrane accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OldSpelling {
    /// An `include` block without a label.
    BareInclude,
    /// `find_in_parent_folders` looking for a `terragrunt.hcl`.
    RootTerragruntHcl,
    /// `dependency.NAME.inputs`
    DependencyInputs,
    /// `skip`, `retryable_errors`, `retry_max_attempts` and `retry_sleep_interval_sec`.
    DroppedAttributes,
}

/// Why a unit is evaluated, and for which command.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub purpose: Purpose<'a>,
    pub programs: &'a dyn Programs,
    /// The engine's arguments, its command first. Empty when no engine is to run.
    pub arguments: &'a [String],
    /// The command that the user typed, which decides whether mocks are allowed. It differs from the first of
    /// `arguments` while a dependency is asked for its outputs.
    pub typed_command: &'a str,
    /// Variables that this unit has besides those of the process, such as an auth provider's.
    pub environment: &'a Environment,
    /// `--source`, as it applies to this unit.
    pub source: Option<&'a str>,
    /// Whether the evaluation is to find `iam_role`, so that the AWS functions run without it.
    pub precedes_role: bool,
    pub reach: Reach,
}

/// How far functions may go for an answer. Beyond that, their result is unknown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Files, and the environment variables that are set.
    Files,
    /// Also `run_cmd`.
    Programs,
    /// Also clouds, secrets, the clock and chance.
    Everything,
}

impl<'a> Request<'a> {
    /// A request with no engine command.
    pub fn new(purpose: Purpose<'a>, programs: &'a dyn Programs) -> Self {
        static NONE: Environment = Environment::new();
        Self {
            purpose,
            programs,
            arguments: &[],
            typed_command: "",
            environment: &NONE,
            source: None,
            precedes_role: false,
            reach: Reach::Everything,
        }
    }

    pub(crate) fn command(&self) -> &'a str {
        self.arguments.first().map_or("", String::as_str)
    }
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// To learn about the unit. Dependencies' outputs are unknown.
    Survey,
    /// To see the module that a run would have. As a survey, but a generated file that needs an output is sketched.
    Preview,
    /// To find where a run of the unit keeps its state. Outputs are unknown, and features are as that run sees them.
    Locate,
    /// To find mistakes before a queue starts. Outputs are unknown, and so are the files and programs that inputs,
    /// hooks and generated files use, since an earlier unit of the queue may still produce them.
    Rehearsal,
    /// To show the configuration. Mocks stand in for any outputs that cannot be had, and unknowns for missing mocks.
    Render(&'a dyn Outputs),
    /// To hold the unit against what its dependencies declare. Nothing is said of a dependency that is missing or in a
    /// cycle. A reference to an undeclared output stands for an unknown, and is an error among the warnings.
    Check(&'a dyn Outputs),
    /// To run the engine.
    Run(&'a dyn Outputs),
}

impl<'a> Purpose<'a> {
    pub(crate) fn outputs(self) -> Option<&'a dyn Outputs> {
        match self {
            Self::Render(outputs) | Self::Check(outputs) | Self::Run(outputs) => Some(outputs),
            Self::Survey | Self::Preview | Self::Locate | Self::Rehearsal => None,
        }
    }
}

/// The outputs of other units.
pub trait Outputs: Sync {
    /// For each configuration file, in order, an object of its outputs: empty when its state is definitely absent or
    /// has none. They come in one call so that they can be read concurrently.
    fn outputs(&self, units: &[AbsPath]) -> Vec<Result<Value, Diagnostics>>;

    /// Whether the state of a unit that has no outputs holds resources.
    fn is_applied(&self, _unit: &AbsPath) -> Result<bool, Diagnostics> {
        Ok(false)
    }

    /// The outputs that the unit's module declares, where that can be told.
    fn declared(&self, _unit: &AbsPath) -> Option<Vec<SmolStr>> {
        None
    }
}

/// Runs the programs that a configuration names.
pub trait Programs: Sync {
    /// Runs `command` in `dir` without a shell, with `environment` added to that of the process, and gives its standard
    /// output. Its standard error is shown as it comes. The error says why it could not start or how it failed.
    fn run(&self, command: &[&str], dir: &AbsPath, environment: &Environment) -> Result<String, String>;

    /// Shows the user what a program printed. Called once for each run, and only when rendering or running.
    fn echo(&self, printed: &str);

    /// A string, asked for under `role`. It stays unknown with a handle that reaches no cloud.
    fn ask_aws(&self, _fact: AwsFact, _role: &IamRole, _environment: &Environment) -> Result<Value, String> {
        Ok(Value::unknown(Type::String))
    }

    /// The text in a sops file that has these contents. It stays unknown with a handle that holds no keys.
    fn decrypt(&self, _file: &AbsPath, _contents: &[u8], _environment: &Environment) -> Result<Value, String> {
        Ok(Value::unknown(Type::String))
    }
}

#[derive(Clone, Copy)]
pub enum AwsFact {
    AccountId,
    AccountAlias,
    Arn,
    UserId,
}
