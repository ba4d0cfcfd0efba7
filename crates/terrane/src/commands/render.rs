use std::fs;
use std::process::ExitCode;

use clap::{Args, ValueEnum, ValueHint};
use diag::Diagnostics;
use paths::AbsPath;
use rayon::prelude::*;
use unit::Unit;
use value::json;

use crate::failure::{Outcome, failure};
use crate::flags::RunFlags;
use crate::session::Session;

/// How many units' text is held at once.
const BATCH: usize = 256;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane render                           This unit, with its includes merged
  terrane render --json --with-metadata    Each value, and the file that set it
  terrane render --all --json              A line for each unit")]
pub(crate) struct Render {
    /// How to print the configuration
    #[arg(long, default_value = "hcl")]
    format: Format,
    /// As --format json
    #[arg(long, short = 'j')]
    json: bool,
    /// In JSON, give each value with the file that it came from
    #[arg(long)]
    with_metadata: bool,
    /// Write terragrunt.rendered.hcl or .json in the unit's directory, and print nothing
    #[arg(long, short = 'w')]
    write: bool,
    /// The file for --write, from the unit's directory
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Option<String>,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Hcl,
    Json,
}

impl Render {
    pub(crate) fn run(mut self, session: &Session) -> Outcome {
        self.json |= self.format == Format::Json;
        let workspace = self.flags.workspace(session);
        let (runner, mut errors) = (workspace.runner(), Diagnostics::default());
        let inspect = |unit: &AbsPath| runner.inspect(unit, "render", |unit| self.text(unit));
        for batch in self.flags.scope.units(&workspace, &runner)?.chunks(BATCH) {
            let inspections = match batch {
                [only] => vec![inspect(only)],
                many => many.par_iter().map(inspect).collect(),
            };
            for (unit, inspection) in batch.iter().zip(inspections) {
                match errors.absorb(workspace.show(&runner, unit, inspection)) {
                    Some(text) if self.write => drop(errors.absorb(self.save(unit, &text))),
                    Some(text) => session.print(text),
                    None if self.flags.queue.fail_fast => return Err(errors),
                    None => {}
                }
            }
        }
        errors.or(ExitCode::SUCCESS)
    }

    fn text(&self, unit: &Unit) -> Result<String, Diagnostics> {
        if !self.json {
            return Ok(unit::to_hcl(&unit.render()?));
        }
        let rendered = if self.with_metadata { unit.render_with_metadata()? } else { unit.render()? };
        let mut line = String::new();
        json::write(&rendered, json::Style::Rendered, &mut line).map_err(failure)?;
        Ok(line + "\n")
    }

    fn save(&self, unit: &AbsPath, text: &str) -> Result<(), Diagnostics> {
        let default = if self.json { "terragrunt.rendered.json" } else { "terragrunt.rendered.hcl" };
        let path = unit.dir().join(self.out.as_deref().unwrap_or(default));
        fs::create_dir_all(path.dir()).map_err(|error| failure(format!("Cannot create {}: {error}", path.dir())))?;
        // Inputs hold secrets as often as not.
        run::write_output(&path, text.as_bytes()).map_err(run::Error::into_diagnostics)
    }
}
