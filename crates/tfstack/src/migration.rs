//! Moving old states into a stack. Every object arrives exactly once, or nothing does.

mod mapping;
mod old_state;
mod proposal;
mod target;

use std::collections::BTreeSet;

use diag::{Diagnostic, Diagnostics, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use self::mapping::Destination;
pub use self::mapping::Mapping;
pub use self::old_state::OldState;
pub(crate) use self::old_state::{Object, Step};
pub use self::proposal::Proposal;
pub(crate) use self::target::Provider;
use crate::{Dependencies, Stack};

/// An old state, and where its objects go.
pub struct Input<'a> {
    pub state: OldState<'a>,
    pub mapping: Mapping,
}

pub struct Migration<'a> {
    pub(crate) stack: &'a Stack,
    pub(crate) dependencies: Dependencies,
    /// In the order of the inputs.
    pub(crate) moves: Vec<Move<'a>>,
}

pub(crate) struct Move<'a> {
    pub(crate) object: &'a Object<'a>,
    pub(crate) to: Destination,
    pub(crate) provider: Provider,
    /// The object's dependencies that are in the same component, under their new addresses.
    pub(crate) dependencies: BTreeSet<String>,
    /// The entry of the mapping.
    span: Span,
}

impl Stack {
    /// The stack must be valid. The error holds every mistake.
    pub fn migrate<'a>(&'a self, inputs: &'a [Input<'a>]) -> Result<Migration<'a>, Diagnostics> {
        let (mut moves, mut errors) = (Vec::new(), Diagnostics::default());
        for Input { state, mapping } in inputs {
            let placed: Vec<_> = state.objects.par_iter().map(|object| self.place(object, mapping)).collect();
            let mut placed: Vec<_> = placed.into_iter().filter_map(|result| errors.absorb(result)).collect();
            errors.extend(mapping.unmatched(state.objects.iter().map(|object| &object.address)));
            carry_dependencies(&mut placed);
            moves.extend(placed);
        }
        errors.extend(collisions(&moves));
        errors.or(Migration { stack: self, dependencies: self.dependencies()?, moves })
    }

    fn place<'a>(&self, object: &'a Object, mapping: &Mapping) -> Result<Move<'a>, Diagnostic> {
        let old = &object.address;
        let (to, span) = mapping.destination(old).ok_or_else(|| {
            let help = match old.modules.first() {
                Some(call) => format!("Add `{}` to `modules`, or each instance to `resources`.", call.name),
                None => "Add each of its instances to `resources`. Nothing can be left out.".to_owned(),
            };
            Diagnostic::error(format!("The mapping does not say where `{}` goes", old.in_configuration()), None)
                .help(help)
        })?;
        let to = to?;
        let (before, after) = (&old.resource, &to.resource.resource);
        if (before.mode, &before.ty) != (after.mode, &after.ty) {
            return Err(Diagnostic::error(format!("`{before}` cannot become `{after}`"), span)
                .help("A resource keeps its type."));
        }
        Ok(Move { object, provider: self.provider_at(&to, span)?, to, dependencies: BTreeSet::new(), span })
    }
}

impl Migration<'_> {
    /// The old and the new address of each object.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = (String, String)> {
        self.moves.iter().map(|Move { object, to, .. }| {
            let deposed = object.deposed.as_ref().map(|key| format!(" (deposed {key})")).unwrap_or_default();
            (format!("{}{deposed}", object.address), format!("component.{}.{}", to.component, to.resource))
        })
    }
}

/// `moves` come from one state. What leaves the component is ordered by the components' own dependencies.
fn carry_dependencies(moves: &mut [Move]) {
    let mut became: FxHashMap<_, FxHashMap<String, BTreeSet<String>>> = FxHashMap::default();
    for Move { object, to, .. } in &*moves {
        let within = became.entry(to.component.clone()).or_default();
        within.entry(object.address.in_configuration()).or_default().insert(to.resource.in_configuration());
    }
    for Move { object, to, dependencies, .. } in moves {
        let (within, itself) = (&became[&to.component], to.resource.in_configuration());
        let renamed = object.dependencies.iter().filter_map(|old| within.get(old)).flatten();
        *dependencies = renamed.filter(|new| **new != itself).cloned().collect();
    }
}

/// Only the current and the deposed objects of one old instance may share a new one.
fn collisions(moves: &[Move]) -> impl Iterator<Item = Diagnostic> {
    let (mut instances, mut objects) = (FxHashMap::default(), FxHashMap::default());
    moves.iter().filter_map(move |this| {
        let first: &Move = instances.entry(&this.to).or_insert(this);
        let is_another = (first.span, &first.object.address) != (this.span, &this.object.address);
        let other = if is_another { first } else { objects.insert((&this.to, &this.object.deposed), this)? };
        let summary = format!("Two objects would become `component.{}.{}`", this.to.component, this.to.resource);
        let error = Diagnostic::error(summary, this.span).related(other.span, "the other entry");
        Some(error.help(format!("They are `{}` and `{}`.", other.object.address, this.object.address)))
    })
}
