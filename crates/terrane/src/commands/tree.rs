use std::process::ExitCode;

use clap::Args;
use module::{Child, Target, Tree};
use paths::AbsPath;
use run::Missing;
use serde_json::json;

use super::outline::{Outline, ROOT};
use super::roots::Roots;
use crate::failure::Outcome;
use crate::session::Session;

/// Modules that share their local modules can have far more ways through them than files.
const MAX_CALLS: usize = 100_000;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane tree
  terrane tree --all --json | jq -r '.modules[].source' | sort -u")]
pub(crate) struct ShowTree {
    /// Print one line of JSON for each root module or unit
    #[arg(long)]
    json: bool,

    /// Do not fetch the modules that are not installed
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    roots: Roots,
}

impl ShowTree {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let (missing, mut status) = (if self.offline { Missing::Skip } else { Missing::Fetch }, ExitCode::SUCCESS);
        self.roots.for_each(session, missing, |dir, modules| {
            let (name, tree, base) = (session.log.name_of(dir), &modules.tree, session.resolved_working_dir());
            if tree.walk().nth(MAX_CALLS).is_some() {
                session.log.error(&format!("The tree of {name} has more than the limit of {MAX_CALLS} calls"));
                status = ExitCode::FAILURE;
            } else {
                session.print(if self.json { as_json(name, tree, &base) } else { as_outline(name, tree, &base) });
            }
        })?;
        Ok(status)
    }
}

fn as_outline(name: String, tree: &Tree, base: &AbsPath) -> String {
    let (mut outline, mut parents) = (Outline::new(name), vec![ROOT]);
    for (key, call, child) in tree.walk() {
        let place = match &child.target {
            Target::Loaded(node) => shown(&node.module.dir, base),
            Target::NotLoaded => "not installed".to_owned(),
            Target::Undecided(_) | Target::Failed(_) => "failed".to_owned(),
        };
        let depth = key[..key.len() - call.name.len()].matches('.').count().min(parents.len() - 1);
        parents.truncate(depth + 1);
        parents.push(outline.add(parents[depth], format!("{}  {}  ({place})", call.name, origin(child))));
    }
    outline.render()
}

fn as_json(name: String, tree: &Tree, base: &AbsPath) -> String {
    let modules = tree.walk().map(|(key, _, child)| {
        json!({
            "key": key,
            "source": child.source.as_ref().map(ToString::to_string),
            "constraint": child.constraint.as_ref().map(ToString::to_string),
            "version": child.version.as_ref().map(ToString::to_string),
            "dir": child.node().map(|node| shown(&node.module.dir, base)),
        })
    });
    format!("{}\n", json!({ "format_version": "1.0", "root": name, "modules": modules.collect::<Vec<_>>() }))
}

/// The call's source without credentials, and the version that was chosen or else asked for.
pub(super) fn origin(child: &Child) -> String {
    let source = child.source.as_ref().map_or_else(|| "?".to_owned(), ToString::to_string);
    let version =
        child.version.as_ref().map(ToString::to_string).or(child.constraint.as_ref().map(ToString::to_string));
    version.map_or(source.clone(), |version| format!("{source} {version}"))
}

/// Whichever is shorter: a directory in the store is far from the working directory.
fn shown(dir: &AbsPath, base: &AbsPath) -> String {
    std::cmp::min_by_key(dir.relative_to(base), dir.to_string(), |path| path.matches('/').count())
}
