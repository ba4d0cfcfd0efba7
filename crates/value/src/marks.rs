use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::Value;

/// Facts about where a value came from, which pass to whatever is computed from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    /// Must not be stored in a plan or a state.
    pub const EPHEMERAL: Self = Self(128);
    /// Must not be shown.
    pub const SENSITIVE: Self = Self(1);
    /// Came from a dependency's mock output.
    pub const MOCK: Self = Self(2);
    /// Came from a mock that this command must not give to the engine.
    pub const PLACEHOLDER: Self = Self(4);
    /// Came from a dependency's real output.
    pub const OUTPUT: Self = Self(8);
    /// Came from a function that answers differently each time.
    pub const VOLATILE: Self = Self(16);
    /// The marks that tell where a value came from. No expression can observe them.
    pub const PROVENANCE: Self = Self(Self::MOCK.0 | Self::PLACEHOLDER.0 | Self::OUTPUT.0 | Self::VOLATILE.0);

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn contains(self, other: Self) -> bool {
        self & other == other
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Marks {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Marks> for Marks {
    fn from_iter<I: IntoIterator<Item = Marks>>(marks: I) -> Self {
        marks.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl Value {
    /// The marks of the value itself, not of its members.
    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// The marks at any depth. No member is visited.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    /// Whether any part of the value is sensitive.
    pub fn is_sensitive(&self) -> bool {
        self.deep_marks().contains(Marks::SENSITIVE)
    }

    /// Adds `marks` to those that the value has.
    pub fn with_marks(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

    /// Takes `marks` off the value itself, and leaves its members alone.
    pub fn without_marks(mut self, marks: Marks) -> Self {
        self.marks = self.marks.without(marks);
        self
    }

    /// Takes `marks` off at every depth. Members that have none stay shared.
    pub fn without_deep_marks(&self, marks: Marks) -> Self {
        let value = self.clone().without_marks(marks);
        if (value.deep_marks() & marks).is_empty() {
            return value;
        }
        value.map_members(|member| member.without_deep_marks(marks))
    }

    /// The value with no mark at any depth.
    pub fn unmarked(&self) -> Self {
        self.without_deep_marks(self.deep_marks())
    }
}
