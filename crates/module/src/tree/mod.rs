//! A root module and the modules that it calls, all the way down.

mod build;
mod source;

use std::sync::Arc;

use ::source::{Constraint, ModuleSource, Version};
use diag::{Diagnostic, Diagnostics, Span};
use paths::AbsPath;
use rustc_hash::FxHashSet;

use crate::{Engine, File, Module, ModuleCall, Values};

/// A root module, and how the engine would run in it.
#[derive(Clone)]
pub struct Root {
    pub dir: AbsPath,
    pub engine: Engine,
    /// Files that are not in `dir` yet, such as generated ones.
    pub extra_files: Vec<Arc<File>>,
    pub values: Values,
    pub workspace: String,
}

impl Root {
    pub fn new(dir: AbsPath, engine: Engine) -> Self {
        Self { dir, engine, extra_files: Vec::new(), values: Values::default(), workspace: "default".to_owned() }
    }
}

/// Which calls to follow.
#[derive(Clone, Copy)]
pub enum Calls<'a> {
    None,
    Local,
    All(&'a dyn Locator),
}

/// Finds the modules that are not local. A caller is always located before its own calls. Calls are located in parallel
/// on the current rayon pool, so a locator that waits for the network should be run in a wide one.
pub trait Locator: Sync {
    /// `None` when the module is not there, which is no error in itself.
    fn locate(&self, request: &Request<'_>) -> Result<Option<Located>, Diagnostics>;
}

pub struct Request<'a> {
    /// The names of the calls from the root, joined by dots.
    pub key: &'a str,
    /// The directory of the calling module.
    pub caller_dir: &'a AbsPath,
    pub source: &'a ModuleSource,
    pub version: Option<&'a Constraint>,
    pub engine: Engine,
    /// The call's `source`.
    pub span: Span,
}

pub struct Located {
    /// The module's own directory, which may lie inside its package.
    pub dir: AbsPath,
    pub version: Option<Version>,
}

pub struct Tree {
    /// As it was given, with the symbolic links in its directory resolved.
    pub root: Root,
    pub node: Arc<Node>,
}

/// A module, and what its calls lead to. Calls that must lead to equal nodes share one.
#[derive(Debug)]
pub struct Node {
    pub module: Arc<Module>,
    /// One for each of the module's calls, in their order.
    children: Vec<Child>,
}

#[derive(Debug)]
pub struct Child {
    /// `None` when it is broken, or was not looked at.
    pub source: Option<ModuleSource>,
    pub constraint: Option<Constraint>,
    /// That of an installed module from a registry.
    pub version: Option<Version>,
    pub target: Target,
}

#[derive(Debug)]
pub enum Target {
    Loaded(Arc<Node>),
    /// Such calls were not asked for, or the locator does not have the module.
    NotLoaded,
    /// The source or the version depends on a root variable that was given an unknown value.
    Undecided(Diagnostics),
    Failed(Diagnostics),
}

impl Tree {
    /// Each distinct node once, after those that it calls. The root is last.
    pub fn nodes(&self) -> Vec<&Node> {
        fn visit<'a>(node: &'a Node, seen: &mut FxHashSet<*const Node>, nodes: &mut Vec<&'a Node>) {
            if seen.insert(node) {
                node.children.iter().filter_map(Child::node).for_each(|child| visit(child, seen, nodes));
                nodes.push(node);
            }
        }
        let mut nodes = Vec::new();
        visit(&self.node, &mut FxHashSet::default(), &mut nodes);
        nodes
    }

    /// Every call with its key, each before those inside it. A shared node is walked once for each way to it.
    pub fn walk(&self) -> impl Iterator<Item = (String, &ModuleCall, &Child)> {
        let mut stack = vec![(String::new(), self.node.calls())];
        std::iter::from_fn(move || {
            loop {
                let (parent, calls) = stack.last_mut()?;
                let Some((call, child)) = calls.next() else {
                    stack.pop();
                    continue;
                };
                let key = child_key(parent, &call.name);
                stack.extend(child.node().map(|node| (key.clone(), node.calls())));
                return Some((key, call, child));
            }
        })
    }

    /// What kept files or modules from being loaded. Without these errors, nothing that was asked for is missing but the
    /// modules that the locator does not have.
    pub fn load_errors(&self) -> Diagnostics {
        let of_node = |node: &Node| Vec::from_iter(node.module.syntax_errors.iter().chain(node.call_errors()).cloned());
        Diagnostics::from_iter(self.nodes().into_iter().flat_map(of_node)).distinct()
    }

    /// Those of [`load_errors`](Self::load_errors) that are about a call.
    pub fn call_errors(&self) -> Diagnostics {
        Diagnostics::from_iter(self.nodes().into_iter().flat_map(Node::call_errors).cloned()).distinct()
    }
}

impl Node {
    pub fn calls(&self) -> impl Iterator<Item = (&ModuleCall, &Child)> {
        self.module.calls.values().zip(&self.children)
    }

    pub fn child(&self, call: &str) -> Option<&Child> {
        self.children.get(self.module.calls.get_index_of(call)?)
    }

    fn call_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.children.iter().flat_map(|child| match &child.target {
            Target::Failed(faults) | Target::Undecided(faults) => faults,
            _ => &[][..],
        })
    }
}

impl Child {
    pub fn node(&self) -> Option<&Node> {
        match &self.target {
            Target::Loaded(node) => Some(node),
            _ => None,
        }
    }
}

fn child_key(parent: &str, call: &str) -> String {
    if parent.is_empty() { call.to_owned() } else { format!("{parent}.{call}") }
}
