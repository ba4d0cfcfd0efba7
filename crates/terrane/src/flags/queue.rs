use std::num::NonZeroUsize;

use clap::{Args, ValueEnum, ValueHint};
use diag::Diagnostics;
use paths::AbsPath;
use run::queue::{self, Report, ReportFormat};

use crate::failure::failure;

#[derive(Args)]
#[command(next_help_heading = "Queue options")]
pub(crate) struct QueueFlags {
    /// The most units to run at once [default: as many as the memory holds]
    #[arg(long, value_name = "N")]
    parallelism: Option<NonZeroUsize>,

    /// Start no other unit once one has failed
    #[arg(long)]
    pub(crate) fail_fast: bool,

    /// Run a unit even when its dependency has failed
    #[arg(long)]
    queue_ignore_errors: bool,

    /// Let no unit wait for its dependencies
    #[arg(long)]
    queue_ignore_dag_order: bool,

    /// Let the engine ask before it changes each unit
    #[arg(long)]
    pub(crate) no_auto_approve: bool,

    /// Do not generate the units of stack files first
    #[arg(long)]
    pub(super) no_stack_generate: bool,

    /// Only warn when a stack's source lacks its configuration file
    #[arg(long, hide_short_help = true)]
    pub(super) no_stack_validate: bool,

    /// Save plans as DIR/UNIT/tfplan.tfplan, and apply or show those
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out_dir: Option<String>,

    /// Save plans as DIR/UNIT/tfplan.json
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    json_out_dir: Option<String>,

    /// Write how each unit's run ended to this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    report_file: Option<String>,

    /// The format of --report-file [default: json for a file that ends in .json, or else csv]
    #[arg(long, value_name = "FORMAT")]
    report_format: Option<Format>,

    /// Write the JSON Schema of that report to this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    report_schema_file: Option<String>,

    /// Print no summary at the end
    #[arg(long)]
    pub(crate) summary_disable: bool,

    /// Name each unit in the summary, with its time
    #[arg(long)]
    pub(crate) summary_per_unit: bool,

    /// Write what a plan or an apply changes to this file: JSON if its name ends in .json, or else Markdown
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) summary_file: Option<String>,

    /// On a terminal too, print each line as it comes, without the live view
    #[arg(long)]
    pub(crate) no_progress: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Json,
}

impl QueueFlags {
    /// Paths start at `base`.
    pub(crate) fn settings(&self, base: &AbsPath) -> queue::Settings {
        queue::Settings {
            parallelism: self.parallelism,
            fail_fast: self.fail_fast,
            ignore_errors: self.queue_ignore_errors,
            ignore_order: self.queue_ignore_dag_order,
            no_auto_approve: self.no_auto_approve,
            plan_dir: self.out_dir.as_ref().map(|dir| base.join(dir)),
            json_plan_dir: self.json_out_dir.as_ref().map(|dir| base.join(dir)),
        }
    }

    /// Writes the files that were asked for. Their paths and the units' names start at `base`.
    pub(crate) fn write_report(&self, report: &Report, base: &AbsPath) -> Result<(), Diagnostics> {
        let write = |name: &str, contents| write_file(&base.join(name), contents);
        if let Some(name) = &self.report_file {
            let format = match self.report_format {
                Some(Format::Json) => ReportFormat::Json,
                None if name.ends_with(".json") => ReportFormat::Json,
                Some(Format::Csv) | None => ReportFormat::Csv,
            };
            write(name, report.to_file(format, base))?;
        }
        self.report_schema_file.as_ref().map_or(Ok(()), |name| write(name, Ok(Report::SCHEMA.into())))
    }
}

/// Makes the directory too.
pub(crate) fn write_file(path: &AbsPath, contents: std::io::Result<Vec<u8>>) -> Result<(), Diagnostics> {
    let written = std::fs::create_dir_all(path.dir()).and_then(|()| std::fs::write(path, contents?));
    written.map_err(|error| failure(format!("Cannot write {path}: {error}")))
}
