mod picture;

use std::collections::BTreeMap;

use clap::{Args, ValueEnum};

use self::picture::PictureFlags;
use super::listing::{Listing, ListingFlags};
use crate::failure::{Outcome, failure};
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane dag graph | dot -Tsvg > units.svg
  terrane dag graph --format html --highlight '[main]' > units.html")]
pub(crate) struct DagGraph {
    /// The DOT language, a Mermaid diagram, or a page that needs no other file
    #[arg(long, default_value = "dot")]
    format: Format,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    listing: ListingFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Html,
}

impl DagGraph {
    pub(crate) fn run(mut self, session: &Session) -> Outcome {
        self.listing.dependencies = true;
        self.listing.print(session, |listing| match self.format {
            Format::Dot if self.picture.are_given() => Err(failure("Colours need --format html or --format mermaid")),
            Format::Dot => Ok(dot(listing)),
            Format::Mermaid => self.picture.draw(session, listing, export::dag::mermaid),
            Format::Html => self.picture.draw(session, listing, export::dag::page),
        })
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
