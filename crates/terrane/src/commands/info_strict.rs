use std::process::ExitCode;

use clap::Args;

use crate::cli::strict;
use crate::failure::{Outcome, failure};
use crate::session::Session;

#[derive(Args)]
pub(crate) struct InfoStrict {
    /// Show only this control. A leading `list` is accepted
    #[arg(value_name = "NAME", num_args = 0..=2)]
    words: Vec<String>,

    /// Also show the controls that have no effect here
    #[arg(long)]
    all: bool,
}

impl InfoStrict {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let wanted = self.words.iter().find(|word| *word != "list");
        let wanted = wanted.map(|name| strict::control_named(name)).transpose().map_err(failure)?;
        let without_effect = strict::WITHOUT_EFFECT.iter().map(|name| (*name, "Accepted, and without effect"));
        let mut controls: Vec<_> = (strict::CONTROLS.iter().copied())
            .chain(without_effect.filter(|_| self.all || wanted.is_some()))
            .filter(|(name, _)| wanted.is_none_or(|wanted| wanted == *name))
            .collect();
        controls.sort_unstable();
        let width = controls.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        session.print(controls.iter().map(|(name, effect)| format!("{name:width$}  {effect}\n")).collect::<String>());
        Ok(ExitCode::SUCCESS)
    }
}
