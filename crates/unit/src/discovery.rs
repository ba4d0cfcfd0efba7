//! The units and stacks of a tree, and the edges between them as far as anyone has asked.

mod affected;
mod footprint;
pub(crate) mod out_of_sight;
mod walk;

use std::ops::{Index, Range};

use diag::{Diagnostic, Diagnostics, Span};
use graph::Graph;
use paths::AbsPath;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::affected::{Because, Cause};
pub use self::footprint::Footprint;
use crate::{ComponentKind, Environment, Purpose, Reach, Read, Repository, Request, STACK_FILE, Unit};

/// Where and how to look.
pub struct Search {
    pub root: AbsPath,
    /// The name of units' files besides `terragrunt.hcl`, from `--config`.
    pub config_name: Option<String>,
    pub skips_hidden: bool,
    pub follows_links: bool,
    /// Where to look for dependents. By default, the top of the git checkout that holds `root`, or else `root`.
    pub dependents_root: Option<AbsPath>,
}

/// How units are evaluated for what they say about themselves.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub repository: &'a Repository,
    pub request: Request<'a>,
    pub credentials: Option<&'a dyn Credentials>,
}

pub trait Credentials: Sync {
    /// The variables that the unit with this configuration file needs in order to be evaluated.
    fn of_unit(&self, unit: &AbsPath) -> Result<Environment, Diagnostics>;
}

/// A unit or a stack. One that is known only as a dependency may not exist.
#[derive(Clone, Debug)]
pub struct Found {
    pub kind: ComponentKind,
    pub dir: AbsPath,
    /// Its configuration file.
    pub file: AbsPath,
}

/// An edge to a dependency.
#[derive(Clone, Debug)]
pub struct Link {
    pub node: usize,
    /// The dependency's directory, or its file if that is what the configuration names.
    pub path: AbsPath,
    pub span: Span,
}

/// A node is an index into this. A unit's mistakes stop nothing here: they are kept for [`Self::take_errors`].
pub struct Discovery<'a> {
    survey: Survey<'a>,
    search: Search,
    nodes: Vec<Node>,
    /// Each node by its directory, and by any other path that has led to it.
    by_path: FxHashMap<AbsPath, usize>,
    /// How many nodes lie below the root. They come first.
    walked: usize,
    has_all_dependents: bool,
    causes: FxHashMap<usize, Cause>,
    errors: Diagnostics,
}

struct Node {
    found: Found,
    links: Option<Vec<Link>>,
}

impl<'a> Discovery<'a> {
    /// Walks the tree, and reads no file.
    pub fn new(survey: Survey<'a>, search: Search) -> Result<Self, Diagnostics> {
        let (found, errors) = walk::walk(&search.root, &search)?;
        let (nodes, by_path, causes) = Default::default();
        let mut discovery =
            Self { survey, search, nodes, by_path, walked: found.len(), has_all_dependents: false, causes, errors };
        for found in found {
            discovery.add(found.dir.clone(), found);
        }
        Ok(discovery)
    }

    pub fn root(&self) -> &AbsPath {
        &self.search.root
    }

    /// The way from the root to `path`, which may have had its links resolved.
    pub fn name_of(&self, path: &AbsPath) -> String {
        let real = self.root().as_path().canonicalize().and_then(AbsPath::new).ok();
        path.relative_to(real.as_ref().filter(|_| !path.is_within(self.root())).unwrap_or(self.root()))
    }

    /// How its units are evaluated.
    pub fn request(&self) -> Request<'a> {
        self.survey.request
    }

    /// The nodes below the root, in the order of their paths.
    pub fn walked(&self) -> Range<usize> {
        0..self.walked
    }

    /// The mistakes met so far, each once, in an order that does not depend on timing.
    pub fn take_errors(&mut self) -> Diagnostics {
        std::mem::take(&mut self.errors).distinct()
    }

    /// Puts a question to each node, in parallel. One that fails answers with the default.
    pub fn ask<T: Default + Send>(
        &mut self,
        nodes: &[usize],
        question: impl Fn(&Found, &Unit) -> Result<T, Diagnostics> + Sync,
    ) -> Vec<T> {
        let Survey { repository, request, credentials } = self.survey;
        let answer = |&node: &usize| {
            let found = &self[node];
            let environment = credentials.map(|it| it.of_unit(&found.file)).transpose()?.unwrap_or_default();
            question(found, &repository.unit(&found.file, Request { environment: &environment, ..request }))
        };
        let answers: Vec<_> = nodes.par_iter().map(answer).collect();
        answers.into_iter().map(|answer| self.errors.absorb(answer).unwrap_or_default()).collect()
    }

    /// The files that each node includes or reads, sorted, without its own.
    pub fn files_read(&mut self, nodes: &[usize]) -> Vec<Vec<AbsPath>> {
        self.link(nodes);
        self.ask(nodes, |found, unit| {
            let file = |read| match read {
                Read::File(path) if path != found.file => Some(path),
                _ => None,
            };
            Ok(unit.for_its_reads().reads().into_iter().filter_map(file).collect())
        })
    }

    /// Works out the [`links`](Self::links) of `nodes`.
    pub fn link(&mut self, nodes: &[usize]) {
        let is_new = |&node: &usize| self.nodes[node].links.is_none() && self[node].kind == ComponentKind::Unit;
        let new: Vec<usize> = nodes.iter().copied().filter(is_new).collect();
        let answers = self.ask(&new, |_, unit| Ok(unit.edges()));
        for (node, edges) in new.into_iter().zip(answers) {
            self.errors.extend(edges.errors);
            let links = edges.edges.into_iter().map(|edge| self.link_to(edge.path, edge.span)).collect();
            self.nodes[node].links = Some(links);
        }
    }

    /// Empty until [`link`](Self::link) has been called for `node`.
    pub fn links(&self, node: usize) -> &[Link] {
        self.nodes[node].links.as_deref().unwrap_or_default()
    }

    /// What `starts` depend on, in at most `limit` steps.
    pub fn dependencies_of(&mut self, starts: &[usize], limit: Option<usize>) -> Vec<usize> {
        let (mut frontier, mut reached, mut seen) = (starts.to_vec(), Vec::new(), FxHashSet::default());
        for _ in 0..limit.unwrap_or(usize::MAX) {
            self.link(&frontier);
            let next = frontier.iter().flat_map(|&node| self.links(node)).map(|link| link.node);
            frontier = next.filter(|&node| seen.insert(node)).collect();
            if frontier.is_empty() {
                break;
            }
            reached.extend(&frontier);
        }
        reached
    }

    /// What depends on `starts`, in at most `limit` steps. This needs the edges of every unit.
    pub fn dependents_of(&mut self, starts: &[usize], limit: Option<usize>) -> Vec<usize> {
        if !starts.is_empty() && !std::mem::replace(&mut self.has_all_dependents, true) {
            let root = self
                .search
                .dependents_root
                .clone()
                .or_else(|| checkout_root(self.root()))
                .filter(|root| root != self.root());
            let walked = root.and_then(|root| self.errors.absorb(walk::walk(&root, &self.search)));
            let (beyond, unreadable) = walked.unwrap_or_default();
            self.errors.extend(unreadable);
            let beyond: Vec<usize> = beyond.into_iter().map(|found| self.add(found.dir.clone(), found)).collect();
            self.link(&Vec::from_iter(self.walked()));
            self.link(&beyond);
        }
        self.graph_of(&Vec::from_iter(0..self.nodes.len())).reversed().reachable(starts.iter().copied(), limit)
    }

    /// The known edges among `nodes`, which the graph knows by their places in that list.
    pub fn graph_of(&self, nodes: &[usize]) -> Graph {
        let places: FxHashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let edges = |&node| self.links(node).iter().filter_map(|link| places.get(&link.node).copied()).collect();
        Graph::new(nodes.iter().map(edges).collect())
    }

    /// An error with the path of each cycle among `nodes`.
    pub fn cycles(&self, nodes: &[usize]) -> Diagnostics {
        let describe = |cycle: Vec<usize>| {
            let first_step = self.links(nodes[cycle[0]]).iter().find(|link| link.node == nodes[cycle[1]]);
            let path = self.survey.repository.describe_cycle(cycle.iter().map(|&place| &self[nodes[place]].dir));
            Diagnostic::error("Units depend on each other", first_step.map(|link| link.span)).help(path)
        };
        self.graph_of(nodes).order().err().into_iter().flatten().map(describe).collect()
    }

    fn link_to(&mut self, written: AbsPath, span: Span) -> Link {
        let path = if self.by_path.contains_key(&written) { written } else { self.without_links(written) };
        let node = self.by_path.get(&path).copied().unwrap_or_else(|| self.node_at(&path));
        Link { node, path, span }
    }

    /// A unit that is named through a symbolic link is still the unit that the walk found.
    fn without_links(&self, path: AbsPath) -> AbsPath {
        let real = |path: &AbsPath| AbsPath::new(path.as_path().canonicalize().ok()?).ok();
        match (real(&path), real(self.root())) {
            (Some(path), Some(root)) if path.is_within(&root) => self.root().join(&path.relative_to(&root)),
            (Some(path), Some(root)) if root == *self.root() => path,
            _ => path,
        }
    }

    /// For a directory or file that no walk has given.
    fn node_at(&mut self, path: &AbsPath) -> usize {
        let stack_file = path.join(STACK_FILE);
        let file = match path.as_path() {
            plain if plain.is_file() => path.clone(),
            _ if stack_file.as_path().is_file() => stack_file,
            plain if plain.is_dir() => self.survey.repository.config_file(path),
            _ => path.join(crate::UNIT_FILE),
        };
        let kind = if file.name() == STACK_FILE { ComponentKind::Stack } else { ComponentKind::Unit };
        let found = Found { kind, dir: file.dir(), file };
        match self.by_path.get(&found.dir) {
            Some(&node) if self[node].file == found.file => node,
            None if found.file.name() == crate::UNIT_FILE => self.add(found.dir.clone(), found),
            _ => self.add(path.clone(), found),
        }
    }

    fn add(&mut self, key: AbsPath, found: Found) -> usize {
        *self.by_path.entry(key).or_insert_with(|| {
            self.nodes.push(Node { found, links: None });
            self.nodes.len() - 1
        })
    }
}

impl Unit<'_> {
    /// The same unit evaluated whole, with the features of a run. What was read before a mistake still counts, and a
    /// run of the unit reports the mistake. It needs no credentials.
    fn for_its_reads(&self) -> Self {
        let reach = self.request.reach.min(Reach::Programs);
        let unit = self.repository.unit(&self.path, Request { purpose: Purpose::Locate, reach, ..self.request });
        if unit.is_stack() {
            drop(unit.stack());
        } else {
            drop(unit.config());
        }
        unit
    }
}

/// The top of the git checkout that holds `dir`, by the same way as `dir` is written.
pub fn checkout_root(dir: &AbsPath) -> Option<AbsPath> {
    dir.ancestors().find(|dir| dir.join(".git").as_path().exists())
}

impl Index<usize> for Discovery<'_> {
    type Output = Found;

    fn index(&self, node: usize) -> &Found {
        &self.nodes[node].found
    }
}
