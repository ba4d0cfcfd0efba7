use clap::Args;

use crate::cli::strict;
use crate::log::{Level, Preset, Template};

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct GlobalFlags {
    /// Work in this directory instead of the current one
    #[arg(long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub(crate) working_dir: Option<String>,

    /// Answer yes to every question
    #[arg(long, global = true)]
    pub(crate) non_interactive: bool,

    /// Print no colour, as with NO_COLOR, and give the engine -no-color
    #[arg(long, global = true)]
    pub(crate) no_color: bool,

    /// The least important kind of line to log
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info", ignore_case = true)]
    pub(crate) log_level: Level,

    /// The shape of a log line
    #[arg(long, global = true, value_name = "FORMAT", default_value = "pretty")]
    pub(crate) log_format: Preset,

    /// A shape of your own, such as '%time %level(case=upper) %prefix(suffix=": ")%msg'
    #[arg(long, global = true, value_name = "TEMPLATE")]
    pub(crate) log_custom_format: Option<Template>,

    /// Log nothing, and pass the engine's output on as it is
    #[arg(long, global = true)]
    pub(crate) log_disable: bool,

    /// Name units by their absolute paths
    #[arg(long, global = true)]
    pub(crate) log_show_abs_paths: bool,

    /// Refuse everything that Terragrunt has deprecated or dropped
    #[arg(long, global = true)]
    pub(crate) strict_mode: bool,

    /// Refuse one kind of old usage; `terrane info strict` lists the kinds
    #[arg(long, global = true, value_name = "NAME", value_parser = strict::control_named)]
    pub(crate) strict_control: Vec<&'static str>,

    #[arg(long, global = true, hide = true)]
    pub(crate) experiment: Vec<String>,

    #[arg(long, global = true, hide = true)]
    pub(crate) experiment_mode: bool,
}

impl GlobalFlags {
    /// Whether the user asked for no colour, as opposed to merely using a pipe.
    pub(crate) fn refuses_color(&self) -> bool {
        self.no_color || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
    }

    /// Whether the user has switched on this experiment of Terragrunt's.
    pub(crate) fn tries(&self, experiment: &str) -> bool {
        self.experiment_mode || self.experiment.iter().any(|name| name == experiment)
    }

    /// Whether the strict control of this name is on.
    pub(crate) fn enforces(&self, control: &str) -> bool {
        self.strict_mode || self.strict_control.contains(&control)
    }
}
