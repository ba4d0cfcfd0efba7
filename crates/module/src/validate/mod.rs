//! What `validate` finds in a module tree, as far as that takes no provider.

mod addresses;
mod calls;
mod cycles;
mod expressions;
mod providers;
mod provisioners;
mod references;
mod rules;

use diag::{Diagnostic, Diagnostics, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use source::Version;
use value::Value;

use crate::evaluator::anything;
use crate::{Evaluator, Loader, Node, Root, Target, Tree};

pub struct Report {
    /// Each fault once, in the order of files and lines.
    pub diagnostics: Diagnostics,
    /// A warning for each call whose module is not there to be checked.
    pub unchecked: Diagnostics,
}

/// Checks the tree for any values of the root's variables.
pub fn validate(loader: &Loader, tree: &Tree) -> Report {
    let nodes = tree.nodes();
    let check = |node: &&Node| {
        let evaluator = Evaluator::for_any_values(loader, &tree.root, &node.module).with_outputs(|call| {
            let outputs = parsed_child(node, &call.name)?.module.outputs.keys();
            Some(Value::unknown(Value::object(outputs.map(|name| (name.clone(), anything()))).ty()))
        });
        let is_root = std::ptr::eq(*node, &*tree.node);
        Checker { loader, root: &tree.root, node, is_root, evaluator, errors: Diagnostics::default() }.run()
    };
    let (faults, uses): (Vec<_>, Vec<_>) = nodes.par_iter().map(check).unzip();
    let mut diagnostics: Vec<_> = faults.into_iter().flatten().chain(cycles::find(&nodes, &uses)).collect();
    diagnostics.extend(providers::configured_under_repetition(&nodes));
    let mut unchecked = Diagnostics::default();
    for (call, child) in nodes.iter().flat_map(|node| node.calls()) {
        let help = match (&child.target, &child.source) {
            (Target::NotLoaded, Some(source)) => format!("`{source}` is not installed."),
            (Target::Undecided(reasons), _) => reasons.iter().filter_map(|reason| reason.help.clone()).collect(),
            _ => continue,
        };
        let summary = format!("The module `{}` was not checked", call.name);
        unchecked.push(Diagnostic::warning(summary, call.block.header_span()).help(help));
    }
    diagnostics.sort_by_cached_key(|diagnostic| {
        diagnostic.span.and_then(|span| Some((loader.sources().get(span.file)?.name.clone(), span.start)))
    });
    Report { diagnostics: Diagnostics::from_iter(diagnostics).distinct(), unchecked: unchecked.distinct() }
}

/// An error for each `required_version` in the tree that this release of the engine does not meet.
pub fn unmet_versions(tree: &Tree, version: &Version) -> Diagnostics {
    let required = tree.nodes().into_iter().flat_map(|node| &node.module.settings.required_versions);
    let unmet = required.filter(|(constraint, _)| !constraint.allows(version)).map(|(constraint, span)| {
        Diagnostic::error(format!("{} {version} does not meet `{constraint}`", tree.root.engine.name()), *span)
    });
    unmet.collect::<Diagnostics>().distinct()
}

/// Checks one module, and its side of each call.
struct Checker<'a> {
    loader: &'a Loader,
    root: &'a Root,
    node: &'a Node,
    is_root: bool,
    evaluator: Evaluator<'a>,
    errors: Diagnostics,
}

/// What each part of a module depends on, and where the part is declared.
type Uses = FxHashMap<cycles::Part, (Span, Vec<cycles::Part>)>;

impl Checker<'_> {
    fn run(mut self) -> (Diagnostics, Uses) {
        let module = &self.node.module;
        // Declarations may be missing from a file that did not parse, so any other finding could be false.
        if module.syntax_errors.has_errors() {
            return (module.syntax_errors.clone(), Uses::default());
        }
        self.errors.extend(module.diagnostics.iter().cloned());
        let uses = self.expressions();
        self.rules();
        self.addresses();
        self.providers();
        for (call, child) in self.node.calls() {
            if let Target::Failed(errors) = &child.target {
                self.errors.extend(errors.iter().cloned());
            } else if let Some(child) = parsed_child(self.node, &call.name) {
                self.arguments(call, &child.module);
                self.passed_providers(call, &child.module);
            }
        }
        (self.errors, uses)
    }

    fn error(&mut self, summary: impl Into<String>, span: Span, help: impl Into<String>) {
        self.errors.push(Diagnostic::error(summary, span).help(help));
    }
}

/// For a fault that the engine's `validate` lets pass, though a plan may not.
fn warning(fault: Diagnostic) -> Diagnostic {
    fault.into_warning()
}

/// The node that a call leads to, if all its declarations are known.
fn parsed_child<'a>(node: &'a Node, call: &str) -> Option<&'a Node> {
    node.child(call)?.node().filter(|child| !child.module.syntax_errors.has_errors())
}
