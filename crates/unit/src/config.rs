//! A unit's configuration after evaluation and merging. Each kind of block has one module that decodes, merges and
//! renders it.

mod dependency;
mod errors;
mod exclude;
mod feature;
mod generate;
mod iam_role;
mod inputs;
mod options;
mod plugin;
mod remote_state;
mod terraform;

use diag::{Diagnostics, Span};
use paths::AbsPath;
use value::{Marks, Value};

pub use dependency::{Dependency, DependencyPath};
pub(crate) use dependency::{Ordering, OrderingAndEdges};
pub(crate) use errors::DEFAULT_RETRYABLE_ERRORS;
pub use errors::{Errors, Ignore, Retry};
pub use exclude::Exclude;
pub use feature::Feature;
pub use generate::{Generate, IfDisabled, IfExists};
pub use iam_role::IamRole;
pub use inputs::Inputs;
pub use options::Options;
pub(crate) use plugin::Catalog;
pub use plugin::EnginePlugin;
pub use remote_state::{BackendFile, RemoteState};
pub use terraform::{ExtraArguments, Hook, ModuleSource, Terraform};

use crate::fields::Fields;
use crate::scope::Stage;

#[derive(Clone, Debug)]
pub struct Config {
    /// The unit's configuration file.
    pub path: AbsPath,
    /// An object of the file's own locals. Those of included files are not inherited.
    pub locals: Value,
    pub options: Options,
    pub terraform: Option<Terraform>,
    pub remote_state: Option<RemoteState>,
    /// The `dependency` blocks.
    pub dependencies: Vec<Dependency>,
    /// The paths of the `dependencies` block.
    pub ordering: Option<Vec<DependencyPath>>,
    pub generate: Vec<Generate>,
    pub features: Vec<Feature>,
    pub exclude: Option<Exclude>,
    pub errors: Option<Errors>,
    pub engine: Option<EnginePlugin>,
    pub inputs: Inputs,
}

impl Config {
    pub fn dir(&self) -> AbsPath {
        self.path.dir()
    }

    /// The `retry` blocks, and one more for the attributes that came before them.
    pub fn retries(&self) -> Vec<Retry> {
        self.errors.iter().flat_map(|errors| errors.retry.iter().cloned()).chain(self.options.old_retry()).collect()
    }
}

/// Where a block was written, and what holds for the values in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub span: Span,
    /// The marks of all its attributes together.
    pub marks: Marks,
    /// The first attribute with a part that is not known yet. Such a part is decoded as if it were empty.
    pub unknown: Option<Span>,
}

impl Origin {
    /// The rendered block, with the provenance that its texts lost in decoding.
    fn trace(&self, rendered: Value) -> Value {
        rendered.with_marks(self.marks & Marks::PROVENANCE)
    }
}

/// A part of a configuration that can be evaluated without the rest.
pub(crate) trait Section: Sized {
    /// When it is evaluated, which decides what it may refer to.
    const STAGE: Stage = Stage::Settings;

    /// `None` when the file does not have it.
    fn decode(file: &mut Fields) -> Option<Self>;

    /// Lays this over the same part of an included file.
    fn over(self, parent: Self, merge: &mut Merge) -> Self;
}

pub(crate) struct Merge<'a> {
    pub(crate) deep: bool,
    pub(crate) errors: &'a mut Diagnostics,
}

/// A block with a label.
trait Named {
    fn name(&self) -> &str;
}

/// `parent`, with each of `child` combined into its namesake or else added at the end.
fn merge_by_name<T: Named>(child: Vec<T>, mut parent: Vec<T>, mut combine: impl FnMut(T, &T) -> T) -> Vec<T> {
    for block in child {
        match parent.iter_mut().find(|other| other.name() == block.name()) {
            Some(namesake) => *namesake = combine(block, namesake),
            None => parent.push(block),
        }
    }
    parent
}

fn by_name<T: Named>(blocks: &[T], render: impl Fn(&T) -> Value) -> Value {
    Value::object(blocks.iter().map(|block| (block.name(), render(block))))
}

/// An object from `name: value` pairs, where each value is a field that [`Field::render`](crate::fields::Field) takes.
macro_rules! render {
    ($($name:literal: $field:expr),* $(,)?) => {
        value::Value::object([$(($name, $crate::fields::Field::render(&$field))),*])
    };
}
use render;

macro_rules! named {
    ($($block:ty),*) => {
        $(impl $crate::config::Named for $block {
            fn name(&self) -> &str {
                &self.name
            }
        })*
    };
}
use named;
