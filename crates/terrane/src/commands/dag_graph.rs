use std::collections::BTreeMap;

use clap::Args;

use super::listing::{Listing, ListingFlags};
use crate::failure::Outcome;
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "Example:\n  terrane dag graph | dot -Tsvg > units.svg")]
pub(crate) struct DagGraph {
    #[command(flatten)]
    listing: ListingFlags,
}

impl DagGraph {
    pub(crate) fn run(mut self, session: &Session) -> Outcome {
        self.listing.dependencies = true;
        self.listing.print(session, |listing| Ok(dot(listing)))
    }
}

/// An arrow leads from each unit to its dependency. Excluded units are red.
pub(super) fn dot(listing: &Listing) -> String {
    let quoted = |node| quoted(&listing.path(node));
    let styled =
        listing.nodes.iter().map(|&node| (node, "")).chain(listing.excluded.iter().map(|&node| (node, "[color=red]")));
    let by_path: BTreeMap<_, _> = styled.map(|(node, style)| ((listing.path(node), node), style)).collect();
    let mut text = String::from("digraph {\n");
    for ((_, node), style) in by_path {
        text += &format!("\t{} {style};\n", quoted(node));
        text.extend(
            listing.dependencies(node).into_iter().map(|other| format!("\t{} -> {};\n", quoted(node), quoted(other))),
        );
    }
    text + "}\n"
}

/// A string of the DOT language.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
