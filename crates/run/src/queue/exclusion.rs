//! Which selected units stay out of a queue.

use std::collections::HashMap;
use std::fmt;

use unit::{ComponentKind, Discovery};

use crate::Arguments;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    ExcludeBlock { with_dependencies: bool },
    Skip,
    PreventDestroy,
    DependencyOfExcluded,
    DependencyOfProtected,
}

/// For each of `nodes`, why a queue that runs `arguments` leaves it out, if it does.
pub fn exclusions(discovery: &mut Discovery, nodes: &[usize], arguments: &Arguments) -> Vec<Option<Exclusion>> {
    let asked = discovery.ask(nodes, |found, unit| {
        if found.kind == ComponentKind::Stack {
            return Ok(Default::default());
        }
        let (options, block) =
            (unit.options()?, unit.exclude()?.filter(|block| block.leaves_queue(arguments.command())));
        let block =
            block.map(|block| Exclusion::ExcludeBlock { with_dependencies: block.exclude_dependencies == Some(true) });
        let is_protected = options.prevent_destroy == Some(true) && arguments.is_destroy();
        Ok((block.or((options.skip == Some(true)).then_some(Exclusion::Skip)), is_protected))
    });

    let (mut protected, mut spreading) = (Vec::new(), Vec::new());
    for (&node, &(own, is_protected)) in nodes.iter().zip(&asked) {
        protected.extend(is_protected.then_some(node));
        spreading.extend((own == Some(Exclusion::ExcludeBlock { with_dependencies: true })).then_some(node));
    }
    // As in Terragrunt, `exclude_dependencies` goes one step, and `prevent_destroy` all the way.
    let mut inherited = HashMap::new();
    for (starts, limit, exclusion) in
        [(&spreading, Some(1), Exclusion::DependencyOfExcluded), (&protected, None, Exclusion::DependencyOfProtected)]
    {
        inherited.extend(discovery.dependencies_of(starts, limit).into_iter().map(|node| (node, exclusion)));
    }
    inherited.extend(protected.into_iter().map(|node| (node, Exclusion::PreventDestroy)));
    nodes.iter().zip(asked).map(|(node, (own, _))| own.or(inherited.get(node).copied())).collect()
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ExcludeBlock { .. } => "its `exclude` block applies",
            Self::Skip => "it sets `skip`",
            Self::PreventDestroy => "it sets `prevent_destroy`",
            Self::DependencyOfExcluded => "an excluded unit with `exclude_dependencies` depends on it",
            Self::DependencyOfProtected => "a unit with `prevent_destroy` depends on it",
        })
    }
}
