//! The record of everything that an evaluation depended on.

use diag::Span;
use paths::AbsPath;
use value::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Read {
    /// A file that was included or read, or that `mark_as_read` named.
    File(AbsPath),
    /// A path that was only tested for existence. It would matter if it came or went.
    Probe(AbsPath),
    /// A directory whose entries were listed for a glob.
    Listing(AbsPath),
    /// An environment variable, with its value if it is set.
    Variable(SmolStr, Option<SmolStr>),
    /// The outputs of the unit with this configuration file.
    Outputs(AbsPath),
    /// An output that an expression of a run refers to.
    Output(UsedOutput),
    /// The mock outputs of the dependency with this name.
    Mocks(SmolStr),
    /// The same, where this command must not give them to the engine.
    Placeholder(Placeholder),
    /// A function beyond the request's reach, whose result is unknown instead.
    Withheld(&'static str),
    /// Something else that the request or the unit at its root decides: the command, the unit's directory, a feature.
    Request,
    /// What `run_cmd` printed.
    Program,
    /// A function that answers differently each time, such as `uuid`.
    Volatile,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UsedOutput {
    /// The directory of the unit that has it.
    pub unit: AbsPath,
    /// `None` for all of them.
    pub name: Option<SmolStr>,
    pub is_mock: bool,
}

/// Why a value bears [`value::Marks::PLACEHOLDER`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Placeholder {
    /// The dependency of this block has not been applied.
    Unapplied { dependency: SmolStr, span: Span },
    /// The module of this block's dependency does not declare the output.
    Undeclared { dependency: SmolStr, span: Span, output: SmolStr },
    /// A stack wrote this attribute from a mock.
    Generated(Span),
}

impl Read {
    /// Whether a result that rests on this read holds for every unit that sees the same environment.
    pub(crate) fn holds_across_units(&self) -> bool {
        matches!(self, Self::File(_) | Self::Probe(_) | Self::Listing(_) | Self::Variable(..))
    }
}
