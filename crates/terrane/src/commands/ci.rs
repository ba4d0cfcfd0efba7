use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use diag::Diagnostics;
use export::ci::atlantis::Watched;
use export::ci::{Pipeline, Settings, atlantis, github, gitlab};
use paths::AbsPath;
use run::{Arguments, StackSelection};
use unit::{ComponentKind, Discovery};

use crate::failure::{Outcome, failure};
use crate::flags::{FilterFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Ci {
    /// Print a workflow for GitHub Actions
    Github(Github),
    /// Print a pipeline for GitLab CI
    Gitlab(PipelineFlags),
    /// Print an atlantis.yaml, with a project for each unit
    Atlantis(Atlantis),
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane ci github --apply --environment production > .github/workflows/terrane.yml
  terrane ci github --matrix --filter-affected")]
pub(crate) struct Github {
    /// Print only the jobs that plan, as JSON for the matrix of your own workflow
    #[arg(long, conflicts_with_all = ["apply", "setup"])]
    matrix: bool,
    #[command(flatten)]
    pipeline: PipelineFlags,
}

#[derive(Args)]
pub(crate) struct PipelineFlags {
    /// The most jobs side by side
    #[arg(long, value_name = "N", default_value = "4")]
    jobs: NonZeroUsize,
    /// Apply the plans too, in waves, each planned when its dependencies have been applied
    #[arg(long)]
    apply: bool,
    /// The CI system's environment for the jobs that apply, which can require an approval
    #[arg(long, value_name = "NAME", requires = "apply")]
    environment: Option<String>,
    /// What prepares each job. GitHub: an action [default: ./.github/actions/setup-terrane]. GitLab: a file that defines `.terrane`
    #[arg(long, value_name = "PATH")]
    setup: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Args)]
pub(crate) struct Atlantis {
    /// The server's workflow that runs Terrane
    #[arg(long, value_name = "NAME", default_value = "terrane")]
    workflow: String,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Args)]
struct Selection {
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    unit: UnitFlags,
}

impl Ci {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let top = unit::checkout_root(&session.working_dir).unwrap_or_else(|| session.working_dir.clone());
        session.print(match self {
            Self::Github(Github { matrix: true, pipeline }) => pipeline.write(session, &top, github::matrix),
            Self::Github(Github { pipeline, .. }) => pipeline.write(session, &top, github::workflow),
            Self::Gitlab(pipeline) => pipeline.write(session, &top, |pipeline| Ok(gitlab::pipeline(pipeline))),
            Self::Atlantis(atlantis) => atlantis.write(session, &top),
        }?);
        Ok(ExitCode::SUCCESS)
    }
}

type Written = Result<String, export::ci::Error>;

impl PipelineFlags {
    fn write(&self, session: &Session, top: &AbsPath, format: fn(&Pipeline) -> Written) -> Result<String, Diagnostics> {
        let commands: &[&str] = if self.apply { &["plan", "apply"] } else { &["plan"] };
        self.selection.write(session, commands, |discovery, nodes| {
            let (dir, environment) = (&session.working_dir.relative_to(top), self.environment.as_deref());
            let settings =
                Settings { dir, jobs: self.jobs, applies: self.apply, environment, setup: self.setup.as_deref() };
            format(&Pipeline::new(&super::listing::units(discovery, nodes, &session.working_dir), settings)?)
        })
    }
}

impl Atlantis {
    fn write(&self, session: &Session, top: &AbsPath) -> Result<String, Diagnostics> {
        self.selection.write(session, &["plan", "apply"], |discovery, nodes| {
            let units = super::listing::units(discovery, nodes, top);
            let watched = discovery.footprints(nodes, top).into_iter().zip(nodes).map(|(footprint, &node)| {
                let named = |paths: Vec<AbsPath>| {
                    paths.iter().filter(|it| it.is_within(top)).map(|it| it.relative_to(&discovery[node].dir)).collect()
                };
                Watched { files: named(footprint.files), dirs: named(footprint.dirs) }
            });
            atlantis::config(&units, &Vec::from_iter(watched), &self.workflow)
        })
    }
}

impl Selection {
    /// Gives `format` the units that every one of `commands` would run, in the order of their paths. Unlike a listing, a
    /// pipeline is not written in spite of a mistake, which might hide a dependency.
    fn write(
        &self,
        session: &Session,
        commands: &[&str],
        format: impl FnOnce(&mut Discovery, &[usize]) -> Written,
    ) -> Result<String, Diagnostics> {
        let workspace = Workspace::new(session, &self.unit, true);
        let (runner, arguments, filters) = (workspace.runner(), ["plan".to_owned()], self.filter.filters(session)?);
        session.use_all_cores();
        let stacks =
            StackSelection { top: &session.working_dir, is_selected: &|_| true, validate: true, arguments: &arguments };
        runner.generate_stacks(&stacks).map_err(run::Error::into_diagnostics)?;
        self.filter.mention_removed(&filters, session)?;
        let mut discovery = workspace.discover(&runner, &arguments, workspace.search())?;
        let mut nodes = filters.select(&mut discovery);
        nodes.retain(|&node| discovery[node].kind == ComponentKind::Unit);
        nodes.sort_by(|&a, &b| discovery[a].dir.cmp(&discovery[b].dir));
        discovery.link(&nodes);
        for &command in commands {
            let mut exclusions = run::queue::exclusions(&mut discovery, &nodes, &Arguments::new([command])).into_iter();
            nodes.retain(|_| exclusions.next().flatten().is_none());
        }
        let mut errors = discovery.take_errors();
        errors.extend(discovery.cycles(&nodes));
        errors.or(())?;
        let text = format(&mut discovery, &nodes).map_err(failure)?;
        discovery.take_errors().or(text)
    }
}
