//! `dependency` blocks, which read another unit's outputs, and the `dependencies` block, which only orders.

use diag::Span;
use value::{Marks, Type, Value};

use super::{Merge, Origin, Section, by_name, merge_by_name, named, render};
use crate::fields::Fields;
use crate::merge::{Depth, combine};
use crate::written::Text;

#[derive(Clone, Debug)]
pub struct Dependency {
    pub name: String,
    /// From the unit's directory, even when the block is in an included file.
    pub config_path: DependencyPath,
    pub enabled: Option<bool>,
    pub skip_outputs: Option<bool>,
    pub mock_outputs: Option<Value>,
    pub mock_outputs_allowed_terraform_commands: Option<Vec<String>>,
    pub mock_outputs_merge_with_state: Option<bool>,
    /// Checked only once there is something to merge, as by Terragrunt.
    pub mock_outputs_merge_strategy_with_state: Option<String>,
    pub origin: Origin,
    /// The `mock_outputs` of each block that was merged into this one, the one that wins first.
    mock_texts: Vec<Text>,
}

named!(Dependency);

/// The path of another unit, as written.
#[derive(Clone, Debug)]
pub struct DependencyPath {
    pub text: String,
    pub span: Span,
    /// When it is not, because it waits for outputs, the text is empty.
    pub(crate) is_known: bool,
    pub(crate) is_sensitive: bool,
}

impl Dependency {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    /// Whether the block lets `command` use its mocks.
    pub fn allows_mocks(&self, command: &str) -> bool {
        let allowed = self.mock_outputs_allowed_terraform_commands.as_deref().unwrap_or_default();
        allowed.is_empty() || allowed.iter().any(|listed| listed == command)
    }

    /// Where the mock of the output `name` is written.
    pub fn mock_span(&self, name: &str) -> Span {
        let places = self.mock_texts.iter().map(|text| text.find(&[name]));
        places.min_by_key(|written| written.expr.is_none()).map_or(self.origin.span, |written| written.span)
    }

    /// How mocks fill in for a dependency that has some outputs.
    pub fn mock_merge_strategy(&self) -> &str {
        let older = if self.mock_outputs_merge_with_state == Some(true) { "shallow" } else { "no_merge" };
        self.mock_outputs_merge_strategy_with_state.as_deref().unwrap_or(older)
    }

    /// The file's block with this label. Of several, the last counts.
    pub(crate) fn named(file: &mut Fields, name: &str) -> Option<Self> {
        let blocks = file.scope.file().body.blocks_of("dependency");
        let block = blocks.filter(|block| block.labels.first().is_some_and(|label| label.text == name)).last()?;
        file.decode_block(block, Self::decode)
    }

    /// `None` when `config_path` is null, which withdraws the block.
    pub(crate) fn decode(block: &mut Fields) -> Option<Self> {
        let config_path = DependencyPath::of_block(block);
        let (name, enabled, skip_outputs) = (block.label(), block.optional("enabled"), block.optional("skip_outputs"));
        let mock_outputs = block.value("mock_outputs");
        let allowed_commands = block.optional("mock_outputs_allowed_terraform_commands");
        let merge_with_state = block.optional("mock_outputs_merge_with_state");
        let merge_strategy = block.optional("mock_outputs_merge_strategy_with_state");
        let origin = block.finish();
        Some(Self {
            name,
            config_path: config_path?,
            enabled,
            skip_outputs,
            mock_outputs,
            mock_outputs_allowed_terraform_commands: allowed_commands,
            mock_outputs_merge_with_state: merge_with_state,
            mock_outputs_merge_strategy_with_state: merge_strategy,
            origin,
            mock_texts: block.text("mock_outputs").into_iter().collect(),
        })
    }

    /// In a deep merge, the way of merging mocks with state stays the parent's, as in Terragrunt.
    pub(crate) fn over(self, parent: Self, merge: &mut Merge) -> Self {
        if !merge.deep {
            return self;
        }
        let mock_outputs = match (parent.mock_outputs, self.mock_outputs) {
            (Some(under), Some(over)) if !over.is_null() => Some(combine(&under, over, Depth::MapsAndLists).plain()),
            (under, over) => under.or(over),
        };
        let commands = [parent.mock_outputs_allowed_terraform_commands, self.mock_outputs_allowed_terraform_commands];
        Self {
            config_path: if self.config_path.text.is_empty() { parent.config_path } else { self.config_path },
            enabled: self.enabled.or(parent.enabled),
            skip_outputs: self.skip_outputs.or(parent.skip_outputs),
            mock_outputs,
            mock_outputs_allowed_terraform_commands: commands.into_iter().flatten().reduce(|a, b| [a, b].concat()),
            origin: self.origin,
            mock_texts: [self.mock_texts, parent.mock_texts].concat(),
            ..parent
        }
    }

    /// `outputs` gives those of a block, where the reader is to see them.
    pub(crate) fn render_all(blocks: &[Self], outputs: impl Fn(&Self) -> Option<Value>) -> Value {
        by_name(blocks, |block| {
            render! {
                "name": block.name,
                "config_path": block.config_path.text,
                "enabled": block.enabled,
                "skip": block.skip_outputs,
                "mock_outputs": block.mock_outputs,
                "mock_outputs_allowed_terraform_commands": block.mock_outputs_allowed_terraform_commands,
                "mock_outputs_merge_with_state": block.mock_outputs_merge_with_state,
                "mock_outputs_merge_strategy_with_state": block.mock_outputs_merge_strategy_with_state,
                "outputs": outputs(block),
                "inputs": Value::NULL,
            }
        })
    }
}

impl DependencyPath {
    fn of_block(dependency: &mut Fields) -> Option<Self> {
        let value = dependency.required_value("config_path").filter(|value| !value.is_null())?;
        if value.is_known() && value.as_str().is_none() {
            dependency.reject("config_path", format!("It must be a string, not {}.", value.describe()));
        }
        let text = value.as_str().unwrap_or_default().to_owned();
        Some(Self {
            text,
            span: dependency.span("config_path"),
            is_known: value.is_known(),
            is_sensitive: value.is_sensitive(),
        })
    }

    pub(crate) fn render_all(paths: Option<&[Self]>) -> Value {
        match paths {
            Some(paths) => render! { "paths": Value::string_list(paths.iter().map(|path| path.text.as_str())) },
            None => Value::null(Type::object([("paths", Type::list(Type::String))])),
        }
    }
}

/// The paths of the `dependencies` block, with what a deep merge needs to know of the `dependency` blocks.
#[derive(Default)]
pub(crate) struct Ordering {
    pub(crate) paths: Option<Vec<DependencyPath>>,
    blocks: Vec<Edge>,
}

/// As [`Ordering`], but each file's paths include those of its enabled `dependency` blocks.
pub(crate) struct OrderingAndEdges(pub(crate) Ordering);

/// A `dependency` block without its mocks.
struct Edge {
    name: String,
    path: DependencyPath,
    enabled: Option<bool>,
}

named!(Edge);

impl Section for Ordering {
    fn decode(file: &mut Fields) -> Option<Self> {
        let paths = file.block("dependencies", |block| {
            let (texts, span) = (block.required::<Vec<String>>("paths"), block.span("paths"));
            let origin = block.finish();
            let (is_known, is_sensitive) = (origin.unknown.is_none(), origin.marks.contains(Marks::SENSITIVE));
            // A list that is unknown as a whole decodes as empty, so one path stands for it.
            let texts = if texts.is_empty() && !is_known { vec![String::new()] } else { texts };
            texts
                .into_iter()
                .map(|text| DependencyPath { is_known: is_known || !text.is_empty(), text, span, is_sensitive })
                .collect()
        });
        let edge = |block: &mut Fields| {
            Some(Edge {
                name: block.label(),
                path: DependencyPath::of_block(block)?,
                enabled: block.optional("enabled"),
            })
        };
        Some(Self { paths, blocks: file.blocks("dependency", edge).into_iter().flatten().collect() })
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        let paths = match (parent.paths, self.paths) {
            (Some(mut paths), Some(added)) if merge.deep => {
                // A parent's block that the child declares again no longer orders by its old path.
                paths.retain(|path| !parent.blocks.iter().any(|block| block.path.text == path.text));
                let kept = parent.blocks.iter().filter(|block| !self.blocks.iter().any(|own| own.name == block.name));
                Some(kept.map(|block| block.path.clone()).chain(paths).chain(added).collect())
            }
            (Some(mut paths), Some(added)) => {
                for path in added {
                    if !paths.iter().any(|present| present.text == path.text) {
                        paths.push(path);
                    }
                }
                Some(paths)
            }
            (parent, child) => parent.or(child),
        };
        let blocks = merge_by_name(self.blocks, parent.blocks, |child, parent| match merge.deep {
            true if child.path.text.is_empty() => {
                Edge { path: parent.path.clone(), enabled: child.enabled.or(parent.enabled), ..child }
            }
            true => Edge { enabled: child.enabled.or(parent.enabled), ..child },
            false => child,
        });
        Self { paths, blocks }
    }
}

impl Ordering {
    /// The paths of the enabled `dependency` blocks.
    pub(crate) fn block_paths(&self) -> impl Iterator<Item = &DependencyPath> {
        self.enabled_paths().filter(|path| !path.text.is_empty())
    }

    /// The places of the edges that wait for outputs.
    pub(crate) fn unknown_paths(&self) -> impl Iterator<Item = Span> {
        self.paths.iter().flatten().chain(self.enabled_paths()).filter(|path| !path.is_known).map(|path| path.span)
    }

    fn enabled_paths(&self) -> impl Iterator<Item = &DependencyPath> {
        self.blocks.iter().filter(|block| block.enabled != Some(false)).map(|block| &block.path)
    }
}

impl Section for OrderingAndEdges {
    fn decode(file: &mut Fields) -> Option<Self> {
        let mut ordering = Ordering::decode(file)?;
        if !ordering.blocks.is_empty() {
            let own = ordering.paths.take().into_iter().flatten();
            ordering.paths = Some(own.chain(ordering.block_paths().cloned()).collect());
        }
        Some(Self(ordering))
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        Self(self.0.over(parent.0, merge))
    }
}
