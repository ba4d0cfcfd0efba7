//! Which component waits for which, by the rule that Terraform plans with.

use std::collections::BTreeMap;

use diag::{Diagnostic, Diagnostics, Span};
use graph::Graph;

use crate::Stack;

/// How many declarations a stack may have, with each embedded stack counted once for each way to it.
const MAX_DECLARATIONS: usize = 1_000_000;

/// By address without instance keys, such as `component.web` or `stack.shared.component.cache`.
pub struct Dependencies(pub BTreeMap<String, Dependency>);

#[derive(Default)]
pub struct Dependency {
    /// What this component waits for, each with the first of its own references that leads there.
    pub dependencies: BTreeMap<String, Span>,
    /// What waits for it, each with that component's reference.
    pub dependents: BTreeMap<String, Span>,
}

/// Every declaration of every embedded stack, as a node that leads to others. A component leads nowhere, so that a
/// search stops at the first that it meets.
#[derive(Default)]
struct Flattened {
    edges: Vec<Vec<usize>>,
    components: BTreeMap<usize, Component>,
}

struct Component {
    address: String,
    references: Vec<(usize, Span)>,
}

impl Stack {
    pub fn dependencies(&self) -> Result<Dependencies, Diagnostics> {
        let mut flattened = Flattened::default();
        flattened.add(self, "", &[])?;
        let Flattened { edges, components } = flattened;
        let graph = Graph::new(edges);
        let mut all: BTreeMap<_, _> =
            components.values().map(|it| (it.address.clone(), Dependency::default())).collect();
        for Component { address, references } in components.values() {
            for &(start, span) in references {
                let beyond = if components.contains_key(&start) { Vec::new() } else { graph.reachable([start], None) };
                for other in beyond.iter().chain([&start]).filter_map(|node| components.get(node)) {
                    all.entry(address.clone()).or_default().dependencies.entry(other.address.clone()).or_insert(span);
                    all.entry(other.address.clone()).or_default().dependents.entry(address.clone()).or_insert(span);
                }
            }
        }
        Ok(Dependencies(all))
    }
}

impl Flattened {
    /// `given` is what the block that embeds `stack` refers to, and so what its variables lead to.
    fn add(&mut self, stack: &Stack, prefix: &str, given: &[usize]) -> Result<(), Diagnostic> {
        let (declarations, first) = (&stack.declarations, self.edges.len());
        if first > MAX_DECLARATIONS {
            return Err(Diagnostic::error(
                format!("With its embedded stacks, the stack has over {MAX_DECLARATIONS} declarations"),
                None,
            ));
        }
        self.edges.resize(first + declarations.items.len(), Vec::new());
        for (index, (address, item)) in declarations.items.iter().enumerate() {
            let named = declarations.named_by(item.references());
            let references: Vec<_> = named.map(|(other, reference)| (first + other, reference.span())).collect();
            let mut edges: Vec<_> = references.iter().map(|&(node, _)| node).collect();
            match (address.split('.').next(), stack.embedded(index)) {
                (Some("component"), _) => {
                    self.components
                        .insert(first + index, Component { address: format!("{prefix}{address}"), references });
                    edges.clear();
                }
                (Some("var"), _) => edges = given.to_vec(),
                (Some("stack"), Some(embedded)) => {
                    let inner = self.edges.len();
                    self.add(embedded, &format!("{prefix}{address}."), &edges)?;
                    edges.extend(self.components.range(inner..).map(|(&node, _)| node));
                }
                _ => {}
            }
            self.edges[first + index] = edges;
        }
        Ok(())
    }
}
