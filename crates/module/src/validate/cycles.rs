//! Cycles between single variables, locals, outputs and resources, also through calls.
//!
//! Each module has a graph of its own. A call stands in it for what the called module's outputs need, so a module is
//! looked at once however many ways lead to it.

use std::fmt;

use diag::{Diagnostic, Diagnostics};
use graph::Graph;
use rustc_hash::FxHashMap;
use value::SmolStr;

use super::Uses;
use crate::{ModuleCall, Named, Node, ProviderName, ResourceName};

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Part {
    Variable(SmolStr),
    Local(SmolStr),
    Output(SmolStr),
    Resource(ResourceName),
    Provider(ProviderName),
    /// A call's `count`, `for_each` and `depends_on`, which all that is in it waits for.
    Instances(SmolStr),
    Argument(SmolStr, SmolStr),
    CallOutput(SmolStr, SmolStr),
    /// All that is in a call.
    Call(SmolStr),
}

/// The variables and provider configurations from the caller that each output depends on.
type Needs = FxHashMap<SmolStr, Vec<Part>>;

pub(super) fn find(children_first: &[&Node], uses: &[Uses]) -> Diagnostics {
    let (mut errors, mut needs) = (Diagnostics::default(), FxHashMap::<*const Node, Needs>::default());
    for (index, (&node, uses)) in children_first.iter().zip(uses).enumerate() {
        let mut parts: Vec<_> = uses.keys().collect();
        parts.sort();
        let mut parts: Named<(), Part> = parts.into_iter().map(|part| (part.clone(), ())).collect();
        let mut edges: Vec<Vec<usize>> = Vec::new();
        while let Some((part, ())) = parts.get_index(edges.len()) {
            let mut used = through_call(part, node, &needs).unwrap_or_default();
            used.extend(uses.get(part).into_iter().flat_map(|(_, used)| used).cloned());
            edges.push(used.into_iter().map(|part| parts.insert_full(part, ()).0).collect());
        }
        let (parts, graph): (Vec<_>, _) = (parts.into_keys().collect(), Graph::new(edges));
        for cycle in graph.cycles() {
            let way: Vec<_> = cycle.iter().map(|&part| parts[part].to_string()).collect();
            let span = cycle.iter().find_map(|&part| Some(uses.get(&parts[part])?.0));
            errors.push(
                Diagnostic::error(format!("`{}` depends on itself", way[0]), span)
                    .help(format!("{}.", way.join(" → "))),
            );
        }
        if index + 1 < children_first.len() {
            needs.insert(node, needs_of(node, &parts, &graph));
        }
    }
    errors
}

fn needs_of(node: &Node, parts: &[Part], graph: &Graph) -> Needs {
    let is_from_caller = |part: &&Part| match part {
        Part::Provider(name) => node.module.providers.get(name).is_none_or(|provider| provider.is_empty()),
        part => matches!(part, Part::Variable(_)),
    };
    let needs = |index| graph.reachable([index], None).into_iter().map(|it| &parts[it]).filter(is_from_caller).cloned();
    let outputs = parts.iter().enumerate().filter_map(|(index, part)| match part {
        Part::Output(name) => Some((name.clone(), needs(index).collect())),
        _ => None,
    });
    outputs.collect()
}

/// What a part of a call depends on, besides its own expression.
fn through_call(part: &Part, node: &Node, needs: &FxHashMap<*const Node, Needs>) -> Option<Vec<Part>> {
    let (Part::Call(name) | Part::CallOutput(name, _) | Part::Argument(name, _)) = part else { return None };
    let call = node.module.calls.get(name)?;
    let mut used = vec![Part::Instances(name.clone())];
    match part {
        Part::Call(_) => used.extend(call.arguments().map(|it| Part::Argument(name.clone(), it.name.text.clone()))),
        Part::CallOutput(_, output) => {
            let child = node.child(name)?.node().and_then(|child| needs.get(&std::ptr::from_ref(child)));
            used.extend(child.and_then(|it| it.get(output)).into_iter().flatten().filter_map(|it| in_caller(it, call)));
        }
        _ => {}
    }
    Some(used)
}

fn in_caller(need: &Part, call: &ModuleCall) -> Option<Part> {
    match need {
        Part::Variable(name) => Some(Part::Argument(call.name.clone(), name.clone())),
        Part::Provider(name) => match call.providers.iter().find(|passed| passed.in_child.name == *name) {
            Some(passed) => Some(Part::Provider(passed.in_caller.name.clone())),
            None => name.alias.is_none().then(|| need.clone()),
        },
        _ => None,
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
            Self::Resource(name) => name.fmt(f),
            Self::Provider(name) => write!(f, "provider.{name}"),
            Self::Instances(call) | Self::Call(call) => write!(f, "module.{call}"),
            Self::Argument(call, name) => write!(f, "module.{call}.var.{name}"),
            Self::CallOutput(call, name) => write!(f, "module.{call}.{name}"),
        }
    }
}
