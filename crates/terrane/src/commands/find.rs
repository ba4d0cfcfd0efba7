use std::collections::BTreeMap;

use clap::{Args, ValueEnum};
use diag::Diagnostics;
use paths::AbsPath;
use serde::Serialize;
use serde_json::json;
use unit::{Because, Cause, ComponentKind, Exclude};

use super::listing::{Listing, ListingFlags};
use crate::failure::{Outcome, failure};
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane find --dag                            Every unit after its dependencies
  terrane find --json --dependencies            The same graph for a script
  terrane find --filter 'reading=common.yaml'   The units that read a file
  terrane find --filter-affected --why          The units that this branch touches, and how")]
pub(crate) struct Find {
    /// A path on each line, or an array of objects
    #[arg(long, default_value = "text")]
    format: Format,
    /// As --format json
    #[arg(long, short = 'j')]
    json: bool,
    /// In JSON, show each unit's `exclude` block
    #[arg(long)]
    exclude: bool,
    /// In JSON, show the files that each unit includes
    #[arg(long)]
    include: bool,
    /// In JSON, show the files that each unit reads
    #[arg(long)]
    reading: bool,
    /// With --filter-affected or a range of commits, show how a changed file reaches each unit
    #[arg(long)]
    why: bool,
    /// What `output-module-groups` printed: the units by their depth
    #[arg(long, hide = true)]
    groups: bool,
    #[arg(hide = true, requires = "groups", value_parser = ["apply", "destroy"])]
    groups_for: Option<String>,
    #[command(flatten)]
    listing: ListingFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Record {
    r#type: &'static str,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    exclude: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    include: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dependencies: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reading: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
}

impl Find {
    pub(crate) fn run(mut self, session: &Session) -> Outcome {
        if self.groups {
            self.listing.queue_construct_as = Some(self.groups_for.take().unwrap_or_else(|| "apply".to_owned()));
        }
        self.listing.print(session, |listing| match self.format {
            _ if self.groups => groups(listing),
            Format::Text if !self.json => Ok(listing.nodes.iter().map(|&node| self.line(listing, node)).collect()),
            _ => pretty(&self.records(listing)),
        })
    }

    fn line(&self, listing: &Listing, node: usize) -> String {
        listing.painted(node) + &self.why(listing, node).map(|why| format!(": {why}")).unwrap_or_default() + "\n"
    }

    fn why(&self, listing: &Listing, node: usize) -> Option<String> {
        let Cause { file, chain } = self.why.then(|| listing.discovery.cause(node))??;
        let name = |path: &AbsPath| listing.discovery.name_of(path);
        let steps = chain.iter().map(|because| match because {
            Because::Own => "in its directory".to_owned(),
            Because::Read => "read".to_owned(),
            Because::Sought => "looked for".to_owned(),
            Because::MayBeRead => "may be read".to_owned(),
            Because::Module(dir) => format!("module {}", name(dir)),
            Because::Copied(dir) => format!("source {}", name(dir)),
            Because::Stack(dir) => format!("stack {}", name(dir)),
            Because::Dependency(dir) => format!("dependency {}", name(dir)),
        });
        Some(std::iter::once(name(&file)).chain(steps).collect::<Vec<_>>().join(" -> "))
    }

    fn records(&self, listing: &mut Listing) -> Vec<Record> {
        let (nodes, root) = (listing.nodes.clone(), listing.discovery.root().clone());
        let from_root = |path: &AbsPath| path.relative_to(&root);
        let asked = if self.exclude || self.include { &nodes[..] } else { &[] };
        let blocks = listing.discovery.ask(asked, |found, unit| {
            let exclude = if self.exclude && found.kind == ComponentKind::Unit { unit.exclude()? } else { None };
            Ok((exclude, if self.include { unit.includes()? } else { Vec::new() }))
        });
        let files_read = listing.discovery.files_read(if self.reading { &nodes } else { &[] });
        let (mut blocks, mut files_read) = (blocks.into_iter(), files_read.into_iter());
        let record = |node: usize| {
            let (exclude, includes) = blocks.next().unwrap_or_default();
            let links = if self.listing.dependencies { listing.discovery.links(node) } else { &[] };
            Record {
                r#type: listing.discovery[node].kind.block_name(),
                path: listing.path(node),
                exclude: exclude.map(|Exclude { condition, actions, exclude_dependencies, no_run, .. }| {
                    json!({ "if": condition, "actions": actions, "exclude_dependencies": exclude_dependencies, "no_run": no_run })
                }),
                include: includes.into_iter().map(|(label, file)| (label, from_root(&file))).collect(),
                dependencies: links.iter().map(|link| from_root(&link.path)).collect(),
                reading: files_read.next().unwrap_or_default().iter().map(from_root).collect(),
                why: self.why(listing, node),
            }
        };
        nodes.iter().copied().map(record).collect()
    }
}

fn groups(listing: &Listing) -> Result<String, Diagnostics> {
    listing.discovery.cycles(&listing.nodes).or(())?;
    let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (&node, depth) in listing.nodes.iter().zip(listing.waits_for().depths().into_iter().flatten()) {
        if listing.discovery[node].kind == ComponentKind::Unit {
            groups.entry(format!("Group {}", depth + 1)).or_default().push(listing.discovery[node].dir.as_str());
        }
    }
    pretty(&groups)
}

fn pretty(data: &impl Serialize) -> Result<String, Diagnostics> {
    Ok(serde_json::to_string_pretty(data).map_err(failure)? + "\n")
}
