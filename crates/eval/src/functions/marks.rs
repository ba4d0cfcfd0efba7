use value::{Marks, Type, Unknown, Value};

use super::Context;

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Marks `value` as sensitive, which keeps it and whatever is computed from it out of logs and errors.
    fn sensitive(#[accepts(Null, Unknown, Marked)] value: &Value) -> Value {
        value.clone().with_marks(Marks::SENSITIVE)
    }

    /// Takes the sensitive mark off `value` itself. Its members keep theirs.
    fn nonsensitive(#[accepts(Null, Unknown, Marked)] value: &Value) -> Value {
        value.clone().without_marks(Marks::SENSITIVE)
    }

    /// Tells whether `value` itself is sensitive, whatever its members are.
    fn issensitive(#[accepts(Null, Unknown, Marked)] value: &Value) -> Value {
        let answer: Value = match value.is_known() {
            true => value.marks().contains(Marks::SENSITIVE).into(),
            false => Unknown::not_null(Type::Bool).into(),
        };
        answer.with_marks(value.marks() & Marks::PROVENANCE)
    }

    /// Gives `value` with its ephemeral parts made null. Only the engine makes such parts, so here nothing changes.
    fn ephemeralasnull(#[accepts(Null, Unknown, Marked)] value: &Value) -> Value {
        value.clone()
    }
}
