//! Rewrites a command line as `COMMAND… --flag=value… -- OPERAND…`, with old spellings and variables applied.

use std::cell::OnceCell;
use std::collections::VecDeque;

use clap::{Arg, ArgAction, Command};

use super::legacy::{self, OldSpelling, Replacement};
use super::variables::{self, Variable};
use super::{SHORTCUTS, ignored};

#[derive(Default)]
pub(super) struct Line {
    /// Such as `["hcl", "fmt"]`.
    command: Vec<String>,
    flags: Vec<Flag>,
    /// Words that look like flags and are none, for clap to complain about.
    unknown: Vec<String>,
    operands: Vec<String>,
    /// Whether the user wrote the engine's command with no `run` before it, and so may mean any flag for the engine.
    is_shortcut: bool,
    asks_for_version: bool,
    pub(super) old_spellings: Vec<OldSpelling>,
}

struct Flag {
    name: String,
    setting: Setting,
    variable: Option<String>,
}

enum Setting {
    Switch(bool),
    Value(String),
}

impl Line {
    pub(super) fn read(root: &Command, words: VecDeque<String>, variables: Vec<Variable>) -> Result<Self, String> {
        let mut line = Self::default();
        let mut grammar = Grammar { root, chosen: None, run: OnceCell::new() };
        let words = line.take_command(&mut grammar, words)?;
        if line.command == ["lint"] {
            // Its flags are TFLint's, which clap reads as they are, and which `TG_CONFIG` and the like do not mean.
            line.unknown = words.into();
            line.take_variables(&Grammar { chosen: None, ..grammar }, variables)?;
            return Ok(line);
        }
        line.take_flags(&grammar, words)?;
        line.take_variables(&grammar, variables)?;
        Ok(line)
    }

    pub(super) fn words(&self) -> Vec<String> {
        if self.asks_for_version {
            return vec!["--version".to_owned()];
        }
        let flags = self.flags.iter().filter_map(|Flag { name, setting, .. }| match setting {
            Setting::Switch(on) => on.then(|| format!("--{name}")),
            Setting::Value(value) => Some(format!("--{name}={value}")),
        });
        let mut words: Vec<String> = self.command.iter().cloned().chain(flags).chain(self.unknown.clone()).collect();
        if !self.operands.is_empty() {
            words.push("--".to_owned());
            words.extend(self.operands.iter().cloned());
        }
        words
    }

    pub(super) fn variable_behind(&self, flag: &str) -> Option<&str> {
        self.flags.iter().find(|it| it.name == flag)?.variable.as_deref()
    }

    /// Finds the command, wherever it stands among flags, and gives back all other words.
    fn take_command(&mut self, grammar: &mut Grammar, mut words: VecDeque<String>) -> Result<VecDeque<String>, String> {
        let mut passed = VecDeque::new();
        while grammar.current().has_subcommands() && grammar.pass_flags(&mut words, &mut passed) {
            let Some(word) = words.pop_front() else { break };
            if let Some(command) = grammar.current().find_subcommand(&word) {
                self.command.push(command.get_name().to_owned());
                grammar.chosen = Some(built(command));
            } else if self.command.is_empty() && word != "help" {
                let mut flags = VecDeque::new();
                grammar.pass_flags(&mut words, &mut flags);
                let meaning = self.meaning_of(word, &mut words, grammar.root)?;
                words = meaning.split_whitespace().map(str::to_owned).chain(flags).chain(words).collect();
            } else {
                // clap knows `help`, and says best what a group of commands holds.
                if let Some(topic) =
                    words.front_mut().filter(|topic| word == "help" && SHORTCUTS.contains(&topic.as_str()))
                {
                    *topic = "run".to_owned();
                }
                self.command.push(word);
                self.command.extend(words.drain(..).filter(|word| !word.starts_with('-')));
            }
        }
        if self.command.is_empty() && passed.is_empty() && words.is_empty() {
            passed.push_back("--help".to_owned());
        }
        passed.extend(words);
        Ok(passed)
    }

    /// The words that a first word stands for when it is not one of our commands.
    fn meaning_of(&mut self, word: String, rest: &mut VecDeque<String>, root: &Command) -> Result<String, String> {
        if word == "version" {
            return Ok("--version".to_owned());
        }
        self.is_shortcut = true;
        if SHORTCUTS.contains(&word.as_str()) {
            return Ok(format!("run {word}"));
        }
        if let Some(spelling) = legacy::command(&word, rest) {
            let meaning = spelling.new.clone();
            self.old_spellings.push(spelling);
            return Ok(meaning);
        }
        ignored::refuse_lacking_command(&word)?;
        let advice = match diag::closest(&word, root.get_subcommands().map(Command::get_name).chain(SHORTCUTS)) {
            Some(name) => format!("Did you mean `{name}`?"),
            None => format!("To give it to the engine, write `run -- {word}`."),
        };
        Err(format!("there is no command `{word}`. {advice}"))
    }

    fn take_flags(&mut self, grammar: &Grammar, mut words: VecDeque<String>) -> Result<(), String> {
        while let Some(word) = words.pop_front() {
            if word == "--" {
                self.operands.extend(words.drain(..));
            } else if let Some(written) = Written::parse(&word) {
                self.take_flag(grammar, written, &mut words)?;
            } else {
                self.operands.push(word);
            }
        }
        Ok(())
    }

    fn take_flag(&mut self, grammar: &Grammar, written: Written, rest: &mut VecDeque<String>) -> Result<(), String> {
        let Written { word, mut name, mut value } = written;
        let follows_engine_command = grammar.forwards() && !self.operands.is_empty();
        if follows_engine_command && self.is_engines(word, name) {
            self.operands.push(word.to_owned());
            return Ok(());
        }
        let old = legacy::flag(name);
        if let Some(old) = &old {
            self.old_spellings.push(old.spelling(&format!("--{name}")));
            if let Some(implied) = old.value {
                if !switch(word, value)? {
                    return Ok(());
                }
                value = Some(implied);
            }
            name = old.name;
        }
        let mut value_or_next = || {
            let value = value.map(str::to_owned).or_else(|| rest.pop_front());
            value.ok_or_else(|| format!("{word} needs a value"))
        };
        if let Some(arg) = grammar.flag(name) {
            if arg.get_action().takes_values() {
                self.set_value(arg, &value_or_next()?, old.as_ref(), None);
            } else {
                self.set(arg, Setting::Switch(switch(word, value)?), None);
            }
        } else if let Some(takes_value) = ignored::flag(name).or_else(|| old.and(grammar.takes_value(name))) {
            // Before 1.0, every command took every flag.
            if takes_value {
                value_or_next()?;
            }
        } else if matches!(name, "help" | "h") {
            self.unknown.push("--help".to_owned());
        } else if matches!(name, "version" | "v" | "V") {
            self.asks_for_version = true;
        } else if name.starts_with("terragrunt-") {
            return Err(format!("{word} is not a flag of any Terragrunt release that Terrane knows"));
        } else if follows_engine_command && (self.is_shortcut || !word.starts_with("--")) {
            self.operands.push(word.to_owned());
        } else {
            self.unknown.push(if name.len() > 1 { format!("--{name}") } else { word.to_owned() });
        }
        Ok(())
    }

    /// Whether a flag that both we and the engine have is meant for the engine, in whose style it is written.
    fn is_engines(&self, word: &str, name: &str) -> bool {
        let in_engines_style = self.is_shortcut && !word.starts_with("--");
        match (self.operands[0].as_str(), name) {
            (_, "help" | "h") => true,
            (_, "parallelism") | ("test", "filter") | ("import", "config") => in_engines_style,
            _ => false,
        }
    }

    /// A variable counts only when nothing before it has set its flag.
    fn take_variables(&mut self, grammar: &Grammar, variables: Vec<Variable>) -> Result<(), String> {
        for variable in variables {
            let Some(meaning) = variables::meaning(&variable, &self.command, |name| grammar.flag(name))? else {
                continue;
            };
            let (arg, text, old, name) = (meaning.arg, meaning.value, meaning.old.as_ref(), variable.name.as_str());
            self.old_spellings.extend(old.map(|old| old.spelling(name)));
            if self.flags.iter().any(|flag| Some(flag.name.as_str()) == arg.get_long()) {
                continue;
            }
            match arg.get_action() {
                ArgAction::Append => text.split(',').for_each(|text| self.set_value(arg, text, old, Some(name))),
                action if action.takes_values() => self.set_value(arg, text, old, Some(name)),
                _ => self.set(arg, Setting::Switch(switch(name, Some(text))?), Some(name)),
            }
        }
        Ok(())
    }

    fn set_value(&mut self, arg: &Arg, text: &str, old: Option<&Replacement>, variable: Option<&str>) {
        for value in old.map_or_else(|| vec![text.to_owned()], |old| old.values(text)) {
            self.set(arg, Setting::Value(value), variable);
        }
    }

    fn set(&mut self, arg: &Arg, setting: Setting, variable: Option<&str>) {
        let name = arg.get_long().unwrap_or_default().to_owned();
        if matches!(setting, Setting::Switch(_)) {
            self.flags.retain(|flag| flag.name != name);
        }
        self.flags.push(Flag { name, setting, variable: variable.map(str::to_owned) });
    }
}

/// The state of a switch, from the text after its `=`, in the spellings that Go takes.
pub(super) fn switch(place: &str, value: Option<&str>) -> Result<bool, String> {
    match value {
        None | Some("1" | "t" | "T" | "true" | "True" | "TRUE") => Ok(true),
        Some("0" | "f" | "F" | "false" | "False" | "FALSE") => Ok(false),
        Some(other) => Err(format!("{place} must be true or false, not `{other}`")),
    }
}

/// A word of the form `-name`, `--name`, or either with `=value`.
#[derive(Clone, Copy)]
struct Written<'a> {
    word: &'a str,
    name: &'a str,
    value: Option<&'a str>,
}

impl<'a> Written<'a> {
    fn parse(word: &'a str) -> Option<Self> {
        let rest = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
        let (name, value) = rest.split_once('=').map_or((rest, None), |(name, value)| (name, Some(value)));
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        is_name.then_some(Self { word, name, value })
    }
}

/// clap's declarations, as the one table of flags.
struct Grammar<'a> {
    root: &'a Command,
    chosen: Option<Command>,
    run: OnceCell<Command>,
}

impl Grammar<'_> {
    fn current(&self) -> &Command {
        self.chosen.as_ref().unwrap_or(self.root)
    }

    fn flag(&self, name: &str) -> Option<&Arg> {
        flag_of(self.current(), name).or_else(|| flag_of(self.root, name))
    }

    /// Whether the command's operands are another program's command line.
    fn forwards(&self) -> bool {
        self.current().get_positionals().any(Arg::is_trailing_var_arg_set)
    }

    /// For a flag whose command is not known. Those that may stand before a command are all flags of `run`.
    fn takes_value(&self, name: &str) -> Option<bool> {
        let run = || self.run.get_or_init(|| self.root.find_subcommand("run").map(built).unwrap_or_default());
        let arg = flag_of(self.root, name).or_else(|| flag_of(run(), name));
        arg.map(|arg| arg.get_action().takes_values()).or_else(|| ignored::flag(name))
    }

    /// Moves leading flags, with their values, from `words` to `passed`. Tells whether a plain word comes next.
    fn pass_flags(&self, words: &mut VecDeque<String>, passed: &mut VecDeque<String>) -> bool {
        while let Some(Written { name, value, .. }) = words.front().and_then(|word| Written::parse(word)) {
            let (name, value) = legacy::flag(name).map_or((name, value), |old| (old.name, old.value.or(value)));
            let length = if value.is_none() && self.takes_value(name) == Some(true) { 2 } else { 1 };
            passed.extend(words.drain(..length.min(words.len())));
        }
        words.front().is_some_and(|word| word != "--")
    }
}

fn built(command: &Command) -> Command {
    let mut command = command.clone().disable_help_flag(true).disable_help_subcommand(true);
    command.build();
    command
}

fn flag_of<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|arg| {
        arg.get_long() == Some(name)
            || arg.get_short().is_some_and(|short| name.chars().eq([short]))
            || arg.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
    })
}
