//! Saved plans, one for each unit, laid out as the units are.

use paths::AbsPath;
use unit::Found;

use super::Queue;
use crate::{Arguments, Error, Outcome, files};

const PLAN_FILE: &str = "tfplan.tfplan";
const JSON_PLAN_FILE: &str = "tfplan.json";

impl Queue<'_> {
    /// Removes the last plans too, so that a unit that fails or never starts leaves none to be applied.
    pub(super) fn prepare_plan_dirs(&self) -> Result<(), Error> {
        if self.arguments.command() != "plan" {
            return Ok(());
        }
        for unit in &self.units {
            for file in self.plan_file(unit).into_iter().chain(self.json_plan_file(unit)) {
                files::create_private_dir(&file.dir())?;
                files::remove(&file)?;
            }
        }
        Ok(())
    }

    /// The queue's arguments, with the file that the unit's plan is saved to or read from.
    pub fn arguments_for(&self, unit: &Found) -> Arguments {
        let (mut arguments, saved) = (self.arguments.clone(), self.plan_file(unit).map(|file| file.to_string()));
        match (arguments.command(), saved) {
            ("plan", Some(file)) => arguments.add_flag(&format!("-out={file}")),
            // JSON needs a plan to be made from, if only in the working directory.
            ("plan", None) if self.settings.json_plan_dir.is_some() => arguments.add_flag(&format!("-out={PLAN_FILE}")),
            ("apply" | "destroy" | "show", Some(file)) if arguments.operands().is_empty() => {
                arguments.add_operand(&file);
            }
            _ => {}
        }
        arguments
    }

    pub(super) fn run_with_plans(&self, unit: &Found) -> Outcome {
        let (arguments, json_file) = (self.arguments_for(unit), self.json_plan_file(unit));
        let plan = match arguments.command() {
            "plan" => arguments.value_of("-out"),
            "apply" | "destroy" | "show" => arguments.operands().first().map(String::as_str),
            _ => None,
        };
        let outcome = self.runner.run(&unit.file, &arguments);
        match (&outcome, plan, json_file) {
            (Outcome::Succeeded { .. }, Some(plan), Some(json_file)) => {
                self.write_json(unit, plan, &json_file).map_or_else(Outcome::Failed, |()| outcome)
            }
            _ => outcome,
        }
    }

    fn write_json(&self, unit: &Found, plan: &str, file: &AbsPath) -> Result<(), Error> {
        let json =
            self.runner.capture_for(&unit.file, &Arguments::new(["show", "-json", plan]), self.typed.command())?;
        files::create_private_dir(&file.dir())?;
        files::write_private(file, &json)
    }

    fn plan_file(&self, unit: &Found) -> Option<AbsPath> {
        Some(self.settings.plan_dir.as_ref()?.join(&unit.dir.relative_to(&self.root)).join(PLAN_FILE))
    }

    fn json_plan_file(&self, unit: &Found) -> Option<AbsPath> {
        Some(self.settings.json_plan_dir.as_ref()?.join(&unit.dir.relative_to(&self.root)).join(JSON_PLAN_FILE))
    }
}
