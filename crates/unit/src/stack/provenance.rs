//! Which of the values in a generated file came from a dependency. Comments under its header say so, since the unit
//! may run in another process, and for another command, than the one that generated it.

use syntax::Attribute;
use value::{Marks, SmolStr};

use super::files::HEADER;
use crate::scope::FileScope;
use crate::{Placeholder, Read};

const MOCK: &str = "# From a mock: ";
const OUTPUT: &str = "# From a dependency: ";

/// In a note, it stands for every attribute of the file.
pub(super) const ANY: &str = "*";

/// The comment line for the attribute `name`, if its value needs one.
pub(super) fn note(name: &str, marks: Marks) -> Option<String> {
    let is_output = (marks.contains(Marks::OUTPUT) || marks.contains(Marks::MOCK)) && !marks.contains(Marks::VOLATILE);
    let start = if marks.contains(Marks::PLACEHOLDER) { MOCK } else { is_output.then_some(OUTPUT)? };
    Some(format!("{start}{name}\n"))
}

/// The notes of one file.
pub(crate) struct Provenance(Vec<(SmolStr, Marks)>);

impl Provenance {
    pub(crate) fn of(contents: &[u8]) -> Self {
        let body = contents.strip_prefix(HEADER.trim_end().as_bytes()).and_then(|rest| str::from_utf8(rest).ok());
        let read = |line: &str| match line.strip_prefix(MOCK) {
            Some(name) => Some((name.into(), Marks::MOCK)),
            None => Some((line.strip_prefix(OUTPUT)?.into(), Marks::OUTPUT)),
        };
        // A kind of note that is not known must not hide those after it.
        let notes = body.unwrap_or_default().lines().skip(1).take_while(|line| line.starts_with('#'));
        Self(notes.filter_map(read).collect())
    }
}

impl FileScope<'_> {
    /// The marks that the value of `attribute` had in the stack file that generated its file.
    pub(crate) fn restored_marks(self, provenance: &Provenance, attribute: &Attribute) -> Marks {
        let notes = provenance.0.iter().filter(|(name, _)| *name == attribute.name.text || name == ANY);
        let marks: Marks = notes.map(|(_, marks)| *marks).collect();
        if !marks.contains(Marks::MOCK) {
            return marks;
        }
        self.unit.record(Read::Request);
        match self.unit.may_write_state() {
            true => marks | self.unit.placeholder(Placeholder::Generated(attribute.name.span)),
            false => marks,
        }
    }
}
