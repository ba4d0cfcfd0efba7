//! The standard functions.

mod charset;
mod conversions;
mod csv;
mod documents;
mod encoding;
mod filesystem;
mod format;
mod gzip;
mod hashes;
mod maps;
mod marks;
mod networks;
mod numbers;
mod private_key;
mod queries;
mod regex;
mod sequences;
mod sets;
mod strings;
mod support;
mod templates;
mod time;
mod yaml;

use diag::Diagnostics;
use syntax::Call;
use value::Value;

pub use self::filesystem::find_files;
use crate::Files;
use crate::function::{Effect, Function, Result, unknown_function};

pub type Standard = Function<fn(&Context<'_>, &[Value]) -> Result<Value>>;

/// The functions by topic, as the reference lists them.
pub static TOPICS: &[(&str, &[Standard])] = &[
    ("Numbers", numbers::FUNCTIONS),
    ("Strings", strings::FUNCTIONS),
    ("Formatting", format::FUNCTIONS),
    ("Regular expressions", regex::FUNCTIONS),
    ("Lists", sequences::FUNCTIONS),
    ("Maps", maps::FUNCTIONS),
    ("Sets", sets::FUNCTIONS),
    ("Questions and choices", queries::FUNCTIONS),
    ("Conversions", conversions::FUNCTIONS),
    ("Sensitive values", marks::FUNCTIONS),
    ("JSON, YAML and CSV", documents::FUNCTIONS),
    ("Encodings", encoding::FUNCTIONS),
    ("Files and paths", filesystem::FUNCTIONS),
    ("Templates", templates::FUNCTIONS),
    ("Dates and times", time::FUNCTIONS),
    ("Hashes and keys", hashes::FUNCTIONS),
    ("IP networks", networks::FUNCTIONS),
];

/// Whose behaviour to follow where the two differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    OpenTofu,
    /// Whatever succeeds in Terragrunt gives Terragrunt's value, and the rest is as in OpenTofu.
    Terragrunt,
}

/// Finds a function by its name, which may begin with `core::`.
pub fn lookup(name: &str, dialect: Dialect) -> Option<&'static Standard> {
    let name = name.strip_prefix("core::").unwrap_or(name);
    let mut functions = TOPICS.iter().flat_map(|(_, functions)| *functions);
    functions.find(|function| function.signature.name == name).filter(|function| dialect.has(function))
}

/// The names of a dialect's functions.
pub fn names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    let functions = TOPICS.iter().flat_map(|(_, functions)| *functions);
    functions.filter(move |function| dialect.has(function)).map(|function| function.signature.name)
}

impl Dialect {
    fn has(self, function: &Standard) -> bool {
        self == Self::Terragrunt || function.signature.name != "defaults"
    }
}

/// What a standard function is given besides its arguments.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub dialect: Dialect,
    pub files: &'a dyn Files,
    /// How many templates are being rendered around this call.
    template_depth: usize,
}

impl<'a> Context<'a> {
    pub fn new(dialect: Dialect, files: &'a dyn Files) -> Self {
        Self { dialect, files, template_depth: 0 }
    }

    /// Finds the function and calls it.
    pub fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        let function =
            lookup(&call.name.text, self.dialect).ok_or_else(|| unknown_function(call, names(self.dialect)))?;
        if function.signature.effect == Effect::Volatile {
            self.files.saw_volatile();
        }
        function.call(self, call, args)
    }
}
