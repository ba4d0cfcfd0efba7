use std::process::ExitCode;

use clap::Args;
use diag::Renderer;
use unit::{Contribution, Role};
use value::{Marks, Value, hcl};

use super::eval::parse;
use crate::failure::Outcome;
use crate::flags::UnitFlags;
use crate::session::Session;
use crate::workspace::Workspace;

/// A source's value is cut after this many characters.
const SUMMARY_WIDTH: usize = 60;

#[derive(Args)]
#[command(after_help = r#"Examples:
  terrane explain inputs.instance_type
  terrane explain 'inputs.tags["Cost Centre"]'
  terrane explain local.region"#)]
pub(crate) struct Explain {
    /// inputs.NAME or local.NAME, with any keys after it
    subject: String,

    /// Print sensitive values
    #[arg(long)]
    show_sensitive: bool,

    #[command(flatten)]
    unit: UnitFlags,
}

impl Explain {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let subject = parse("<subject>", &self.subject, &session.sources)?;
        let workspace = Workspace::new(session, &self.unit, false);
        let (runner, file) = (workspace.runner(), &workspace.unit_file);
        let found = workspace.show(&runner, file, runner.inspect(file, "explain", |unit| unit.explain(&subject)))?;

        let renderer = Renderer { sources: &session.sources, base: &session.working_dir, color: false };
        let place = |contribution: &Contribution| renderer.place(contribution.span).unwrap_or_default();
        let width = found.contributions.iter().map(|it| place(it).chars().count()).max().unwrap_or_default();
        let mut text = format!("{} = {}\n\n", self.subject.trim(), self.show(&found.value));
        for contribution in &found.contributions {
            text += &format!("{:width$}  {}\n", place(contribution), self.describe(contribution));
        }
        session.print(text);
        Ok(ExitCode::SUCCESS)
    }

    fn describe(&self, Contribution { depth, role, name, value, .. }: &Contribution) -> String {
        let role = match role {
            Role::Sets if *depth == 0 => "sets",
            Role::Sets => "from",
            Role::Merged => "merges in",
            Role::Overridden => "overridden:",
            Role::Output => "from the output",
            Role::Mock => "from the mock",
        };
        let start = format!("{}{role} {name}", "  ".repeat(*depth));
        // Tracing has called `uuid` or `timestamp` again, so this is not the value that counted.
        if value.deep_marks().contains(Marks::VOLATILE) { start } else { format!("{start} = {}", self.summary(value)) }
    }

    /// One line, with only the keys of a map.
    fn summary(&self, value: &Value) -> String {
        let shown = self.show(value);
        let line = match value.entries() {
            _ if !shown.contains('\n') => shown,
            Some(entries) => {
                let keys: Vec<_> = entries.iter().map(|(key, _)| key.escape_debug().to_string()).collect();
                format!("{{ {} }}", keys.join(", "))
            }
            None => "[…]".to_owned(),
        };
        match line.char_indices().nth(SUMMARY_WIDTH) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }

    fn show(&self, value: &Value) -> String {
        let shown = if self.show_sensitive { Marks::SENSITIVE } else { Marks::NONE };
        hcl::to_redacted_string(&value.without_deep_marks(shown))
    }
}
