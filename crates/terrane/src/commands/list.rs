mod tree;

use clap::{Args, ValueEnum};

use super::dag_graph::dot;
use super::listing::{Listing, ListingFlags};
use super::outline::Outline;
use crate::failure::Outcome;
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane list --long --dependencies    A table with each unit's dependencies
  terrane list --tree --dag             Each unit under those that it depends on
  terrane list --as destroy             The order in which `run --all -- destroy` would go")]
pub(crate) struct List {
    /// Columns, a table, a tree, or the DOT language
    #[arg(long, default_value = "text")]
    format: Format,
    /// As --format long
    #[arg(long, short = 'l')]
    long: bool,
    /// As --format tree
    #[arg(long, short = 'T')]
    tree: bool,
    #[command(flatten)]
    listing: ListingFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Long,
    Tree,
    Dot,
}

impl List {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let format = self.long.then_some(Format::Long).or(self.tree.then_some(Format::Tree)).unwrap_or(self.format);
        self.listing.print(session, |listing| {
            Ok(match format {
                Format::Text => columns(listing),
                Format::Long => table(listing, self.listing.dependencies),
                Format::Tree if self.listing.is_ordered() => Outline::of_dependents(listing).render(),
                Format::Tree => Outline::of_directories(listing).render(),
                Format::Dot => dot(listing),
            })
        })
    }
}

fn columns(listing: &Listing) -> String {
    let width = column_width(listing);
    let screen = terminal_size::terminal_size_of(std::io::stdout()).map_or(80, |(width, _)| width.0.into());
    let rows = listing.nodes.chunks((screen / width).max(1));
    rows.map(|row| row.iter().map(|&node| padded(listing, node, width)).collect::<String>() + "\n").collect()
}

fn table(listing: &Listing, shows_dependencies: bool) -> String {
    let width = column_width(listing);
    let mut text =
        if shows_dependencies { format!("Type  {:width$}Dependencies\n", "Path") } else { "Type  Path\n".to_owned() };
    for &node in &listing.nodes {
        let kind = listing.discovery[node].kind;
        let dependencies = if shows_dependencies { listing.dependencies(node) } else { Vec::new() };
        let dependencies: Vec<String> = dependencies.into_iter().map(|other| listing.painted(other)).collect();
        let kind = listing.paint(kind, &format!("{:5}", kind.block_name()));
        text += format!("{kind} {}{}", padded(listing, node, width), dependencies.join(", ")).trim_end();
        text.push('\n');
    }
    text
}

fn column_width(listing: &Listing) -> usize {
    listing.nodes.iter().map(|&node| listing.path(node).chars().count()).max().unwrap_or(0) + 2
}

fn padded(listing: &Listing, node: usize, width: usize) -> String {
    listing.painted(node) + &" ".repeat(width - listing.path(node).chars().count())
}
