//! Finding cycles of `dependency` blocks before any outputs are read, since reading along one would never end.

use diag::{Diagnostic, Diagnostics, Span};
use graph::Graph;
use paths::AbsPath;
use rustc_hash::FxHashMap;

use crate::config::Ordering;
use crate::{Purpose, Repository, Request, Unit};

impl Unit<'_> {
    /// Fails when a cycle can be reached from the unit at `start`.
    pub(crate) fn check_acyclic(&self, start: &AbsPath) -> Result<(), Diagnostics> {
        let repository = self.repository;
        if repository.acyclic.get(start).is_some() {
            return Ok(());
        }
        let mut units = vec![start.clone()];
        let mut indexes = FxHashMap::from_iter([(start.clone(), 0)]);
        let mut edges: Vec<Vec<(usize, Span)>> = Vec::new();
        while let Some(path) = units.get(edges.len()) {
            let unit = repository.unit(path, Request { purpose: Purpose::Survey, ..self.request });
            let unchecked =
                unit.block_targets()?.into_iter().filter(|(target, _)| repository.acyclic.get(target).is_none());
            let number = |(target, span): (AbsPath, Span)| {
                let index = *indexes.entry(target).or_insert_with_key(|target| {
                    units.push(target.clone());
                    units.len() - 1
                });
                (index, span)
            };
            edges.push(unchecked.map(number).collect());
        }

        let graph = Graph::new(edges.iter().map(|targets| targets.iter().map(|&(index, _)| index).collect()).collect());
        let Err(cycles) = graph.order() else {
            units.into_iter().for_each(|unit| repository.acyclic.insert(unit, ()));
            return Ok(());
        };
        let describe = |mut cycle: Vec<usize>| {
            // Whichever unit found the cycle, it starts at the same one, so that it is reported once.
            cycle.pop();
            let first = (0..cycle.len()).min_by_key(|&place| &units[cycle[place]]).unwrap_or(0);
            cycle.rotate_left(first);
            cycle.push(cycle[0]);
            let span = edges[cycle[0]].iter().find(|&&(target, _)| target == cycle[1]).map(|&(_, span)| span);
            let dirs: Vec<AbsPath> = cycle.iter().map(|&index| units[index].dir()).collect();
            Diagnostic::error("Units depend on each other", span).help(repository.describe_cycle(&dirs))
        };
        Err(cycles.into_iter().map(describe).collect())
    }

    /// The configuration files that the enabled `dependency` blocks lead to, where they exist.
    fn block_targets(&self) -> Result<Vec<(AbsPath, Span)>, Diagnostics> {
        let mut targets = Vec::new();
        for path in self.section::<Ordering>()?.iter().flat_map(Ordering::block_paths) {
            targets.extend(self.target(path)?.existing_units().into_iter().map(|unit| (unit, path.span)));
        }
        Ok(targets)
    }
}

impl Repository {
    pub(crate) fn describe_cycle<'p>(&self, paths: impl IntoIterator<Item = &'p AbsPath>) -> String {
        let steps: Vec<_> = paths.into_iter().map(|path| path.relative_to(&self.settings().current_dir)).collect();
        format!("The cycle is {}", steps.join(" -> "))
    }
}
