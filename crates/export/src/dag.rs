//! Pictures of the graph, with the units of a folder in one box. An arrow leads from a unit to its dependency.

mod layout;
mod mermaid;
mod page;

use std::collections::BTreeMap;

pub use self::mermaid::mermaid;
pub use self::page::page;
use crate::Units;

/// Why a unit has a colour.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Highlighted,
    Succeeded,
    Failed,
    EarlyExit,
    Excluded,
}

impl Mark {
    /// Its class, its words and its colour.
    fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Highlighted => ("highlighted", "highlighted", "#a5d8ff"),
            Self::Succeeded => ("succeeded", "succeeded", "#b2f2bb"),
            Self::Failed => ("failed", "failed", "#ff9b9b"),
            Self::EarlyExit => ("early", "early exit", "#ffec99"),
            Self::Excluded => ("excluded", "excluded", "#ced4da"),
        }
    }
}

/// The units directly in each folder.
fn folders(units: &Units) -> BTreeMap<&str, Vec<usize>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for (unit, name) in units.names.iter().enumerate() {
        folders.entry(split(name).0).or_default().push(unit);
    }
    folders
}

/// The folder, and the last name.
fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or((".", name))
}

/// Writes all but plain characters as `{lead}#NUMBER;`, which is a character's reference in HTML and in Mermaid.
fn escape(text: &str, lead: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " /.-".contains(c);
    text.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("{lead}#{};", u32::from(c)) }).collect()
}
