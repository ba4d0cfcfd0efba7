//! What `find`, `list` and `dag graph` share: selecting, ordering and naming units and stacks.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use clap::Args;
use diag::Diagnostics;
use graph::Graph;
use paths::AbsPath;
use run::Arguments;
use unit::{ComponentKind, Discovery, Search};

use crate::failure::Outcome;
use crate::flags::{FilterFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
pub(super) struct ListingFlags {
    /// Put each unit after its dependencies, instead of sorting by path
    #[arg(long)]
    pub(super) dag: bool,
    /// Show each unit's dependencies
    #[arg(long)]
    pub(super) dependencies: bool,
    /// Show the queue of this command of the engine: its order, without the units that it excludes
    #[arg(long, visible_alias = "as", value_name = "COMMAND")]
    pub(super) queue_construct_as: Option<String>,
    /// Do not look in directories whose names start with a dot
    #[arg(long)]
    no_hidden: bool,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    unit: UnitFlags,
}

pub(super) struct Listing<'a> {
    pub(super) discovery: Discovery<'a>,
    /// In the order to show.
    pub(super) nodes: Vec<usize>,
    /// Those that `--as` has taken out of `nodes`.
    pub(super) excluded: Vec<usize>,
    is_reversed: bool,
    colors: bool,
}

impl ListingFlags {
    pub(super) fn is_ordered(&self) -> bool {
        self.dag || self.queue_construct_as.is_some()
    }

    /// Prints what `render` makes of the listing. A unit with a mistake is listed all the same, with a warning.
    pub(super) fn print(
        &self,
        session: &Session,
        render: impl FnOnce(&mut Listing) -> Result<String, Diagnostics>,
    ) -> Outcome {
        let workspace = Workspace::new(session, &self.unit, true);
        let arguments = Arguments::new(self.queue_construct_as.iter().flat_map(|line| line.split_whitespace()));
        let (runner, words, filters) = (workspace.runner(), arguments.to_vec(), self.filter.filters(session)?);
        let mut discovery =
            workspace.discover(&runner, &words, Search { skips_hidden: self.no_hidden, ..workspace.search() })?;
        self.filter.mention_removed(&filters, session)?;
        let nodes = filters.select(&mut discovery);
        if self.dependencies || self.is_ordered() {
            discovery.link(&nodes);
        }
        let (is_reversed, colors) = (arguments.is_destroy(), session.log.colors_stdout());
        let mut listing = Listing { discovery, nodes, excluded: Vec::new(), is_reversed, colors };
        if self.queue_construct_as.is_some() {
            listing.exclude(&arguments);
        }
        let cycles = listing.discovery.cycles(&listing.nodes);
        if self.is_ordered() {
            listing.order();
        }
        let text = render(&mut listing)?;
        session.warn_of(listing.discovery.take_errors().into_iter().chain(cycles));
        session.print(text);
        Ok(ExitCode::SUCCESS)
    }
}

impl Listing<'_> {
    fn exclude(&mut self, arguments: &Arguments) {
        let mut exclusions = run::queue::exclusions(&mut self.discovery, &self.nodes, arguments).into_iter();
        (self.excluded, self.nodes) = self.nodes.iter().partition(|_| exclusions.next().flatten().is_some());
    }

    /// What cannot be ordered, for a cycle, comes last.
    fn order(&mut self) {
        let mut ordered: Vec<_> = self.waits_for().depths().into_iter().zip(self.nodes.iter().copied()).collect();
        ordered.sort_by_key(|(depth, _)| depth.unwrap_or(usize::MAX));
        self.nodes = ordered.into_iter().map(|(_, node)| node).collect();
    }

    /// By places in `nodes`.
    pub(super) fn waits_for(&self) -> Graph {
        let graph = self.discovery.graph_of(&self.nodes);
        if self.is_reversed { graph.reversed() } else { graph }
    }

    /// From the working directory.
    pub(super) fn path(&self, node: usize) -> String {
        self.discovery[node].dir.relative_to(self.discovery.root())
    }

    /// In the order of their paths.
    pub(super) fn dependencies(&self, node: usize) -> Vec<usize> {
        let mut dependencies: Vec<usize> = self.discovery.links(node).iter().map(|link| link.node).collect();
        dependencies.sort_by_cached_key(|&dependency| self.path(dependency));
        dependencies.dedup();
        dependencies
    }

    /// The path, with its last name in the colour of its kind.
    pub(super) fn painted(&self, node: usize) -> String {
        let path = self.path(node);
        let (dir, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        dir.to_owned() + &self.paint(self.discovery[node].kind, name)
    }

    pub(super) fn paint(&self, kind: ComponentKind, text: &str) -> String {
        let style = match kind {
            _ if !self.colors => Style::new(),
            ComponentKind::Unit => AnsiColor::BrightBlue.on_default().bold(),
            ComponentKind::Stack => AnsiColor::BrightGreen.on_default().bold(),
        };
        format!("{style}{text}{style:#}")
    }
}

/// `nodes` with their names from `base`, and each edge among them once.
pub(super) fn units(discovery: &Discovery, nodes: &[usize], base: &AbsPath) -> export::Units {
    let graph = discovery.graph_of(nodes);
    let edges = |place| Vec::from_iter(BTreeSet::from_iter(graph.dependencies(place).iter().copied()));
    let names = nodes.iter().map(|&node| discovery[node].dir.relative_to(base)).collect();
    export::Units { names, graph: Graph::new((0..nodes.len()).map(edges).collect()) }
}
