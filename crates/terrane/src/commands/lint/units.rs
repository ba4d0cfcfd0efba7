//! The units of `lint --all`.

use diag::Diagnostics;
use lint::Target;
use paths::AbsPath;
use rayon::prelude::*;
use run::{Preview, Runner};
use unit::ComponentKind;

use crate::flags::{FilterFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::Workspace;

/// A unit that cannot be evaluated leaves its errors in `errors`.
pub(super) fn targets(
    queries: &[String],
    features: &[(String, String)],
    session: &Session,
    errors: &mut Diagnostics,
) -> Result<Vec<Target>, Diagnostics> {
    let workspace = workspace(features, session);
    let runner = workspace.runner();
    let files = select(queries, &workspace, &runner, errors)?;
    let previews: Vec<_> = files.par_iter().map(|file| runner.preview(file)).collect();
    Ok(previews.into_iter().filter_map(|preview| errors.absorb(preview)).map(target).collect())
}

pub(super) fn directories(
    queries: &[String],
    features: &[(String, String)],
    session: &Session,
) -> Result<Vec<AbsPath>, Diagnostics> {
    let (workspace, mut errors) = (workspace(features, session), Diagnostics::default());
    let files = select(queries, &workspace, &workspace.runner(), &mut errors)?;
    errors.or(files.iter().map(AbsPath::dir).collect())
}

fn workspace<'a>(features: &[(String, String)], session: &'a Session) -> Workspace<'a> {
    Workspace::new(session, &UnitFlags { feature: features.to_vec(), ..UnitFlags::default() }, true)
}

/// The files of the units that the queries select.
fn select(
    queries: &[String],
    workspace: &Workspace<'_>,
    runner: &Runner<'_>,
    errors: &mut Diagnostics,
) -> Result<Vec<AbsPath>, Diagnostics> {
    let mut discovery = workspace.discover(runner, &[], workspace.search())?;
    let selected = FilterFlags::of_queries(queries.to_vec()).filters(workspace.session)?.select(&mut discovery);
    errors.extend(discovery.take_errors());
    let units = selected.into_iter().map(|node| &discovery[node]).filter(|found| found.kind == ComponentKind::Unit);
    Ok(units.map(|found| found.file.clone()).collect())
}

fn target(Preview { config, module_dir, is_fetched, working_dir, own_files, generated, arguments }: Preview) -> Target {
    let input =
        |(name, value): &value::Entry| Some((name.clone(), value.clone(), config.inputs.place_of(name, value)?));
    Target::Unit(lint::Unit {
        dir: config.dir(),
        module_dir,
        is_fetched,
        working_dir,
        own_files,
        generated,
        inputs: config.inputs.entries().iter().filter_map(input).collect(),
        arguments,
    })
}
