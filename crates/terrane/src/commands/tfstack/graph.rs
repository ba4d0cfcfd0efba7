use std::collections::BTreeMap;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use diag::Span;
use serde::Serialize;
use tfstack::{Dependencies, Dependency};

use crate::commands::dag_graph::quoted;
use crate::failure::{Outcome, failure};
use crate::flags::UnitFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
pub(crate) struct Graph {
    /// How to print the graph
    #[arg(long, default_value = "text")]
    format: Format,
    /// As --format json
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
}

#[derive(Serialize)]
struct Component {
    dependencies: Vec<Edge>,
    dependents: Vec<Edge>,
}

/// The component at the other end, and the reference that causes the edge.
#[derive(Serialize)]
struct Edge {
    component: String,
    reference: String,
    file: String,
    line: usize,
}

impl Graph {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &UnitFlags::default(), false);
        let Dependencies(all) = super::load_valid(session, &workspace.runner())?.dependencies()?;
        let edges = |ends: BTreeMap<String, Span>| {
            ends.into_iter().filter_map(|(end, span)| Edge::new(end, span, session)).collect()
        };
        let describe = |(address, Dependency { dependencies, dependents })| {
            (address, Component { dependencies: edges(dependencies), dependents: edges(dependents) })
        };
        let components: BTreeMap<String, Component> = all.into_iter().map(describe).collect();
        session.print(match if self.json { Format::Json } else { self.format } {
            Format::Text => components.iter().map(|(address, component)| text(address, component)).collect(),
            Format::Json => serde_json::to_string_pretty(&components).map_err(failure)? + "\n",
            Format::Dot => format!(
                "digraph {{\n{}}}\n",
                components.iter().map(|(address, it)| dot(address, it)).collect::<String>()
            ),
        });
        Ok(ExitCode::SUCCESS)
    }
}

impl Edge {
    fn new(component: String, span: Span, session: &Session) -> Option<Self> {
        let source = session.sources.get(span.file)?;
        let (file, line) = (source.name_from(&session.working_dir), source.position(span.start).line);
        Some(Self { component, reference: source.text.get(span.range())?.to_owned(), file, line })
    }
}

fn text(address: &str, Component { dependencies, dependents }: &Component) -> String {
    let edges =
        dependencies.iter().map(|edge| ("needs", edge)).chain(dependents.iter().map(|edge| ("needed by", edge)));
    let lines = edges.map(|(verb, Edge { component, reference, file, line })| {
        format!("  {verb} {component}, for {reference} at {file}:{line}\n")
    });
    format!("{address}\n{}", lines.collect::<String>())
}

fn dot(address: &str, component: &Component) -> String {
    let arrow = |edge: &Edge| {
        format!("\t{} -> {} [label={}];\n", quoted(address), quoted(&edge.component), quoted(&edge.reference))
    };
    format!("\t{};\n{}", quoted(address), component.dependencies.iter().map(arrow).collect::<String>())
}
