//! The engine's command line. The engine takes no flag after an operand, so the parts are kept apart.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    /// The command, then its subcommand if it has one.
    commands: Vec<String>,
    /// Each with one dash. A value that was written as a word of its own follows its flag.
    flags: Vec<String>,
    operands: Vec<String>,
}

/// The commands whose next word is a subcommand.
const GROUPS: [&str; 5] = ["env", "metadata", "providers", "state", "workspace"];

const FLAGS_WITH_VALUES: &[&str] = &[
    "-backend-config",
    "-backup",
    "-backup-out",
    "-chdir",
    "-config",
    "-exclude",
    "-exclude-file",
    "-filter",
    "-from-module",
    "-fs-mirror",
    "-generate-config-out",
    "-id",
    "-junit-xml",
    "-lock-timeout",
    "-lockfile",
    "-net-mirror",
    "-out",
    "-parallelism",
    "-plan",
    "-platform",
    "-plugin-dir",
    "-replace",
    "-state",
    "-state-out",
    "-target",
    "-target-file",
    "-test-directory",
    "-type",
    "-var",
    "-var-file",
];

impl Arguments {
    /// Reads what the user typed. `apply -destroy` becomes `destroy`.
    pub fn new(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut arguments = Self::default();
        arguments.read(words.into_iter().map(Into::into));
        if arguments.command() == "apply" && arguments.is_on("-destroy") {
            arguments.commands[0] = "destroy".to_owned();
            arguments.flags.retain(|flag| name_of(flag) != "-destroy");
        }
        arguments
    }

    fn read(&mut self, words: impl Iterator<Item = String>) {
        let mut words = words.peekable();
        while let Some(word) = words.next() {
            if word.starts_with('-') && word != "-" {
                let flag = if word.starts_with("--") && word != "--" { word[1..].to_owned() } else { word };
                let value = words.next_if(|next| FLAGS_WITH_VALUES.contains(&&*flag) && !next.starts_with('-'));
                self.flags.push(flag);
                self.flags.extend(value);
            } else if self.commands.is_empty() || (self.commands.len() == 1 && GROUPS.contains(&self.command())) {
                self.commands.push(word);
            } else {
                self.operands.push(word);
            }
        }
    }

    /// Empty when there are only flags, as in `-version`.
    pub fn command(&self) -> &str {
        self.commands.first().map_or("", String::as_str)
    }

    pub(crate) fn subcommand(&self) -> &str {
        self.commands.get(1).map_or("", String::as_str)
    }

    pub fn operands(&self) -> &[String] {
        &self.operands
    }

    /// Whether the flag `name`, such as `-out`, is given with any value or none.
    pub fn has_flag(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| name_of(flag) == name)
    }

    pub(crate) fn value_of(&self, name: &str) -> Option<&str> {
        let at = self.flags.iter().rposition(|flag| name_of(flag) == name)?;
        self.flags[at][name.len()..].strip_prefix('=').or_else(|| self.flags.get(at + 1).map(String::as_str))
    }

    /// Each flag that has a value, by name and in order.
    pub(crate) fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        self.flags.iter().enumerate().filter_map(|(at, flag)| match flag.split_once('=') {
            None if FLAGS_WITH_VALUES.contains(&flag.as_str()) => {
                Some((flag.as_str(), self.flags.get(at + 1)?.as_str()))
            }
            joined => joined,
        })
    }

    /// The state of the switch `name`, if it is given.
    pub(crate) fn switch(&self, name: &str) -> Option<bool> {
        let flag = self.flags.iter().rfind(|flag| name_of(flag) == name)?;
        Some(!matches!(&flag[name.len()..], "=0" | "=f" | "=F" | "=false" | "=False" | "=FALSE"))
    }

    /// Whether the switch `name`, such as `-json`, is given and not set to false.
    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    pub fn asks_for_help(&self) -> bool {
        self.has_flag("-help") || self.has_flag("-h")
    }

    /// Whether this destroys, or plans to.
    pub fn is_destroy(&self) -> bool {
        self.command() == "destroy" || self.is_on("-destroy")
    }

    /// Whether the engine's output is data that must pass unchanged.
    pub fn prints_data(&self) -> bool {
        matches!(self.command(), "output" | "state" | "version" | "console" | "graph")
            || ["-json", "-version", "-help", "-h"].iter().any(|flag| self.has_flag(flag))
    }

    /// Adds `flag` after the others, unless one of its name is there.
    pub fn add_flag(&mut self, flag: &str) {
        if !self.has_flag(name_of(flag)) {
            self.flags.push(flag.to_owned());
        }
    }

    pub fn add_operand(&mut self, operand: &str) {
        self.operands.push(operand.to_owned());
    }

    /// Puts `words` before those that are here, so that the latter win.
    pub fn prepend(&mut self, words: impl IntoIterator<Item = impl Into<String>>) {
        let mut earlier = Self { commands: self.commands.clone(), ..Self::default() };
        earlier.read(words.into_iter().map(Into::into));
        earlier.flags.append(&mut self.flags);
        earlier.operands.append(&mut self.operands);
        *self = earlier;
    }

    pub fn to_vec(&self) -> Vec<String> {
        [&self.commands[..], &self.flags, &self.operands].concat()
    }
}

fn name_of(flag: &str) -> &str {
    flag.split_once('=').map_or(flag, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_stay_before_operands() {
        for (typed, extra, expected) in [
            ("apply saved --no-color", "-lock=false", "apply -lock=false -no-color saved"),
            ("state rm a.b -backup x", "-lock-timeout 5m", "state rm -lock-timeout 5m -backup x a.b"),
            ("plan -replace a.b -out p", "-var a=1", "plan -var a=1 -replace a.b -out p"),
            ("output list", "-no-color", "output -no-color list"),
            ("metadata functions -json", "-no-color", "metadata functions -no-color -json"),
            ("test -test-directory t -verbose", "-no-color", "test -no-color -test-directory t -verbose"),
            ("apply -destroy=true", "-input=false", "destroy -input=false"),
            ("apply -destroy=false", "-input=false", "apply -input=false -destroy=false"),
        ] {
            let mut arguments = Arguments::new(typed.split(' '));
            arguments.prepend(extra.split(' '));
            assert_eq!(arguments.to_vec().join(" "), expected);
        }
    }
}
