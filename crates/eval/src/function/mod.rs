//! How a function is declared and called. The standard ones are in [`crate::functions`].

mod call;
mod declare;
mod reference;
mod rust_types;

use std::fmt;

pub use call::{Error, Result, unknown_function};
pub use reference::reference;
pub use rust_types::{Argument, Of, Output, Perhaps, Rest};
use value::Type;
#[doc(hidden)]
pub use value::Value;

/// A function and what is known of it. `B` is the type of its body, which [`functions!`](crate::functions!) names.
pub struct Function<B> {
    pub signature: Signature,
    pub body: B,
}

/// It displays as `name(parameter: type, ...) -> type`.
pub struct Signature {
    pub name: &'static str,
    /// The lines of the doc comment; [`Signature::docs`] joins them.
    pub doc_lines: &'static [&'static str],
    pub parameters: &'static [Parameter],
    pub returns: fn() -> Type,
    pub effect: Effect,
}

/// What a result depends on besides the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Pure,
    /// The context or the disk: the answer is the same while those are.
    Reads,
    /// The answer may differ each time.
    Volatile,
}

pub struct Parameter {
    pub name: &'static str,
    /// An argument is converted to this before the body sees it.
    pub ty: fn() -> Type,
    pub arity: Arity,
    pub accepts: &'static [Accepts],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Required,
    Optional,
    /// Any number of arguments. Only the last parameter.
    Rest,
}

/// What a parameter takes over from the shared caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    /// Otherwise null is an error.
    Null,
    /// Otherwise an unknown at any depth makes the result unknown, and the body is not run.
    Unknown,
    /// Otherwise marks at any depth move to the result. With this, the body must pass them on.
    Marked,
}

impl Signature {
    /// Markdown.
    pub fn docs(&self) -> String {
        self.doc_lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    /// The name that a Rust identifier stands for.
    #[doc(hidden)]
    pub const fn unraw(identifier: &str) -> &str {
        if let [b'r', b'#', ..] = identifier.as_bytes() { identifier.split_at(2).1 } else { identifier }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |Parameter { name, ty, arity, .. }: &Parameter| match arity {
            Arity::Required => format!("{name}: {}", ty()),
            Arity::Optional => format!("{name}?: {}", ty()),
            Arity::Rest => format!("{name}...: {}", ty()),
        };
        let parameters: Vec<String> = self.parameters.iter().map(written).collect();
        write!(f, "{}({}) -> {}", self.name, parameters.join(", "), (self.returns)())
    }
}
