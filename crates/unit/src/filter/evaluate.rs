//! Applies filters, evaluating no more of the units than they ask about.

use std::collections::BTreeSet;

use paths::AbsPath;
use pattern::Glob;

use super::{Filters, GitRange, Query, Term, Test};
use crate::{ComponentKind, Discovery, Read, Unit};

type Nodes = BTreeSet<usize>;

impl Filters {
    /// The selected nodes, in the order of their paths.
    pub fn select(&self, discovery: &mut Discovery) -> Vec<usize> {
        let (narrowing, adding): (Vec<&Query>, Vec<&Query>) =
            self.queries.iter().partition(|query| query[0].is_negated);
        let mut candidates: Nodes = discovery.walked().collect();
        if !adding.is_empty() {
            // A unit that is left out by its name or place need not even parse.
            let is_left_out =
                |node: usize| narrowing.iter().any(|query| query[0].passes_by_place(node, discovery) == Some(true));
            let wanted: Nodes = candidates.iter().copied().filter(|&node| !is_left_out(node)).collect();
            let apply = |query: &&Query| {
                let starts = if query.iter().any(Term::follows_edges) { &candidates } else { &wanted };
                apply(query, starts.clone(), discovery)
            };
            candidates = adding.iter().flat_map(apply).collect();
        }
        let mut selected = candidates.clone();
        for query in narrowing {
            let starts = if query.iter().any(Term::follows_edges) { &candidates } else { &selected };
            selected = &selected & &apply(query, starts.clone(), discovery);
        }
        let mut selected = Vec::from_iter(selected);
        selected.sort_by_key(|&node| &discovery[node].dir);
        selected
    }

    /// Whether the file at `path` is selected, when filters are given files instead of units. `None` when a filter
    /// asks about more than a path.
    pub fn selects_file(&self, path: &AbsPath, root: &AbsPath) -> Option<bool> {
        selects_one(&self.queries, |term| term.test.passes_path(path, root).filter(|_| !term.follows_edges()))
    }

    /// Whether the removed unit in `dir` is selected by a range, and left out by nothing. `None` when that would take
    /// its configuration.
    pub fn selects_removed(&self, dir: &AbsPath, root: &AbsPath) -> Option<bool> {
        let has_say = |query: &&Query| query[0].is_negated || query.iter().any(|term| term.wanted_range().is_some());
        selects_one(self.queries.iter().filter(has_say), |term| match &term.test {
            Test::Changed(range) if !term.is_negated => {
                Some(!term.omits_target && range.removed_units(root).contains(dir))
            }
            _ if term.follows_edges() || term.omits_target => None,
            Test::Kind(kind) => Some(*kind == ComponentKind::Unit),
            Test::External(is_external) => Some(!is_external),
            test => test.passes_path(dir, root),
        })
    }

    /// Whether the stack `file` is to be generated. Only the queries that ask for stacks by their type have a say,
    /// since the others may be meant for units that are yet to appear.
    pub fn selects_stack(&self, file: &Unit, root: &AbsPath) -> bool {
        let asks_for_stacks =
            |term: &Term| matches!(term.test, Test::Kind(kind) if (kind == ComponentKind::Stack) != term.is_negated);
        let queries = self.queries.iter().filter(|query| query.iter().any(asks_for_stacks));
        let passes = |term: &Term| match &term.test {
            Test::Kind(kind) => Some(*kind == ComponentKind::Stack),
            Test::External(is_external) => Some(!is_external),
            Test::Source(_) => Some(false),
            Test::Changed(_) => Some(!term.is_negated),
            Test::Reading(glob) => {
                // What was read before a mistake still counts.
                drop(file.stack());
                Some(file.reads().iter().any(|read| matches!(read, Read::File(path) if names(glob, path, root))))
            }
            test => test.passes_path(&file.dir, root),
        };
        selects_one(queries, passes) != Some(false)
    }
}

/// Applies `queries` to one thing, of which `passes` tells whether it matches a term.
fn selects_one<'q>(
    queries: impl IntoIterator<Item = &'q Query>,
    passes: impl Fn(&Term) -> Option<bool>,
) -> Option<bool> {
    let (mut is_added, mut is_kept) = (None, true);
    for query in queries {
        let mut is_match = true;
        for term in query {
            is_match &= passes(term)? != term.is_negated;
        }
        if query[0].is_negated {
            is_kept &= is_match;
        } else {
            is_added = is_added.max(Some(is_match));
        }
    }
    Some(is_kept && is_added != Some(false))
}

/// Whether `glob` matches `file`, by its whole path or by that from `root`.
fn names(glob: &Glob, file: &AbsPath, root: &AbsPath) -> bool {
    glob.is_match(file.as_str()) || glob.is_match(&file.relative_to(root))
}

fn apply(query: &Query, nodes: Nodes, discovery: &mut Discovery) -> Nodes {
    query.iter().fold(nodes, |nodes, term| {
        let matched = term.matches(&nodes, discovery);
        if term.is_negated { &nodes - &matched } else { matched }
    })
}

impl Term {
    fn follows_edges(&self) -> bool {
        self.dependents.is_some() || self.dependencies.is_some()
    }

    fn passes_by_place(&self, node: usize, discovery: &Discovery) -> Option<bool> {
        self.test.passes_path(&discovery[node].dir, discovery.root()).filter(|_| !self.omits_target)
    }

    /// Following edges can lead beyond `nodes`.
    fn matches(&self, nodes: &Nodes, discovery: &mut Discovery) -> Nodes {
        let targets = self.test.passing(Vec::from_iter(nodes.iter().copied()), discovery);
        let mut matched = if self.omits_target { Nodes::new() } else { targets.iter().copied().collect() };
        if let Some(reach) = self.dependencies {
            matched.extend(discovery.dependencies_of(&targets, reach));
        }
        if let Some(reach) = self.dependents {
            matched.extend(discovery.dependents_of(&targets, reach));
        }
        matched
    }
}

impl Test {
    fn passing(&self, nodes: Vec<usize>, discovery: &mut Discovery) -> Vec<usize> {
        let root = discovery.root().clone();
        let verdicts: Vec<bool> = match self {
            Self::Kind(kind) => nodes.iter().map(|&node| discovery[node].kind == *kind).collect(),
            Self::External(is_external) => {
                nodes.iter().map(|&node| discovery[node].dir.is_within(&root) != *is_external).collect()
            }
            Self::Reading(glob) => {
                let is_match = |file: &AbsPath| names(glob, file, &root);
                discovery.files_read(&nodes).iter().map(|files| files.iter().any(is_match)).collect()
            }
            Self::Changed(GitRange { changes: Some(changes), .. }) => discovery.affected(&nodes, changes),
            Self::Source(glob) => discovery.ask(&nodes, |found, unit| {
                Ok(found.kind == ComponentKind::Unit
                    && unit.source()?.is_some_and(|source| glob.is_match(&source.address)))
            }),
            _ => nodes.iter().map(|&node| self.passes_path(&discovery[node].dir, &root) == Some(true)).collect(),
        };
        nodes.into_iter().zip(verdicts).filter_map(|(node, passes)| passes.then_some(node)).collect()
    }

    /// `None` for a test that a path does not decide.
    fn passes_path(&self, path: &AbsPath, root: &AbsPath) -> Option<bool> {
        match self {
            Self::Name(glob) => Some(glob.is_match(path.name())),
            Self::RelativePath(glob) => Some(glob.is_match(&path.relative_to(root))),
            Self::AbsolutePath(glob) => Some(glob.is_match(path.as_str())),
            _ => None,
        }
    }
}
