//! What makes it unsafe to destroy a removed unit from a temporary checkout. Any doubt counts.

use diag::Diagnostics;
use paths::AbsPath;
use run::queue::Queue;
use run::{Arguments, Runner, StatePlace};
use unit::{ComponentKind, Discovery, Search};

use super::refusal;
use crate::commands::run::dependents::require_generated_stacks;
use crate::failure::failure;
use crate::workspace::Workspace;

pub(super) struct Review<'a> {
    pub(super) workspace: &'a Workspace<'a>,
    pub(super) runner: &'a Runner<'a>,
    pub(super) arguments: &'a Arguments,
    /// The top of the user's checkout.
    pub(super) top: &'a AbsPath,
    /// The working directory in a second checkout of the old commit. What differs there depends on the path.
    pub(super) twin: &'a AbsPath,
}

impl Review<'_> {
    /// `queue` was made of the `nodes` of `former`, which is the old commit.
    pub(super) fn of(&self, queue: &Queue, former: &Discovery, nodes: &[usize]) -> Result<(), Diagnostics> {
        let is_queued = |&node: &usize| queue.units().iter().any(|unit| unit.file == former[node].file);
        let (doomed, spared): (Vec<usize>, Vec<usize>) = nodes.iter().copied().partition(is_queued);
        let mut places = Vec::new();
        for &node in &doomed {
            let refuse = |reason: String| refusal(self.workspace, &former[node].dir, &reason);
            places.push(self.lasting_place(former, node)?.map_err(|why| refuse(format!("its state {why}")))?);
            // It would be destroyed with mocks for inputs.
            for link in former.links(node) {
                let name = self.workspace.session.log.name_of(&former[link.node].dir);
                self.lasting_place(former, link.node)?
                    .map_err(|why| refuse(format!("the state of its dependency {name} {why}")))?;
            }
        }

        let words = self.arguments.to_vec();
        let present = self.present(&words)?;
        let here = self.workspace.session.resolved_working_dir();
        let units = present.walked().filter(|&node| present[node].kind == ComponentKind::Unit);
        let remaining = Vec::from_iter(
            units.map(|node| (&present, &here, node)).chain(spared.iter().map(|&node| (former, former.root(), node))),
        );
        let files = Vec::from_iter(remaining.iter().map(|&(tree, _, node)| tree[node].file.clone()));
        let mut errors = Diagnostics::default();
        for ((tree, root, other), taken) in remaining.into_iter().zip(self.runner.state_places(&files, self.arguments))
        {
            let (name, taken) = (tree[other].dir.relative_to(root), taken.map_err(unsure)?);
            for (&node, place) in doomed.iter().zip(&places) {
                let old_path = root.join(&former[node].dir.relative_to(former.root()));
                let reason = if taken == *place {
                    format!("{name} has the same state, as after a rename")
                } else if tree.links(other).iter().any(|link| tree[link.node].dir == old_path) {
                    format!("{name} still depends on it")
                } else if taken == StatePlace::Unknown {
                    format!("the place of the state of {name} cannot be told, and may be the same")
                } else {
                    continue;
                };
                errors.push(refusal(self.workspace, &former[node].dir, &reason));
            }
        }
        errors.or(())
    }

    /// The place of a unit's state if it is the same from every checkout, or else what is wrong with it.
    fn lasting_place(&self, former: &Discovery, node: usize) -> Result<Result<StatePlace, &'static str>, Diagnostics> {
        let file = &former[node].file;
        let twin = self.twin.join(&file.relative_to(former.root()));
        let mut places = self.runner.state_places(&[file.clone(), twin], self.arguments).into_iter();
        Ok(match (places.next().transpose()?, places.next().transpose()?) {
            (Some(place @ StatePlace::At(_)), twin) if twin.as_ref() == Some(&place) => Ok(place),
            (Some(StatePlace::Unknown), _) => Err("is in a place that cannot be told"),
            _ => Err("is local, or its place depends on the path of the checkout"),
        })
    }

    /// Every unit of the user's checkout, with its edges. A unit may have moved anywhere, also into a stack.
    fn present<'d>(&'d self, words: &'d [String]) -> Result<Discovery<'d>, Diagnostics> {
        let search = Search { root: self.top.clone(), ..self.workspace.search() };
        let mut present = self.workspace.discover(self.runner, words, search)?;
        present.link(&Vec::from_iter(present.walked()));
        require_generated_stacks(&mut present);
        present.take_errors().or(present).map_err(unsure)
    }
}

fn unsure(mut errors: Diagnostics) -> Diagnostics {
    errors.extend(failure("Cannot destroy removed units without knowing the state of every unit of this checkout"));
    errors
}
