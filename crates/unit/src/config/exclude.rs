//! The `exclude` block.

use value::Value;

use super::{Merge, Origin, Section, render};
use crate::fields::Fields;

#[derive(Clone, Debug)]
pub struct Exclude {
    /// `if`
    pub condition: bool,
    /// Commands, `all` or `all_except_output`.
    pub actions: Vec<String>,
    pub exclude_dependencies: Option<bool>,
    pub no_run: Option<bool>,
    pub origin: Origin,
}

impl Section for Exclude {
    fn decode(file: &mut Fields) -> Option<Self> {
        file.block("exclude", |block| Self {
            condition: block.required("if"),
            actions: block.required("actions"),
            exclude_dependencies: block.optional("exclude_dependencies"),
            no_run: block.optional("no_run"),
            origin: block.finish(),
        })
    }

    fn over(self, _: Self, _: &mut Merge) -> Self {
        self
    }
}

impl Exclude {
    /// Whether a queue for `command` leaves the unit out.
    pub fn leaves_queue(&self, command: &str) -> bool {
        let covers = |action: &String| match action.as_str() {
            "all" => true,
            "all_except_output" => !command.eq_ignore_ascii_case("output"),
            action => action.eq_ignore_ascii_case(command),
        };
        self.condition && self.actions.iter().any(covers)
    }

    /// Whether the unit does not run `command` even when it is asked for alone.
    pub fn prevents_run(&self, command: &str) -> bool {
        self.no_run == Some(true) && self.leaves_queue(command)
    }

    /// As `render` shows it.
    pub fn render(&self) -> Value {
        render! {
            "if": self.condition,
            "actions": self.actions,
            "exclude_dependencies": self.exclude_dependencies.unwrap_or(false),
            "no_run": self.no_run.unwrap_or(false),
        }
    }
}
