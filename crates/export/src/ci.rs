//! Pipelines that spread a run over the machines of a CI system, which does the scheduling.

pub mod atlantis;
pub mod github;
pub mod gitlab;
mod packing;

use std::num::NonZeroUsize;

use pattern::Glob;

use self::packing::Job;
use crate::Units;

/// Where a job leaves its plans, from the top of the checkout.
const PLANS: &str = "terrane-plans";

/// A job's list of units must fit an environment variable, which Linux limits to 128 KiB.
const MAX_LIST: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{name:?} cannot be named in a pipeline, because {reason}")]
    Name { name: String, reason: &'static str },
    #[error("GitHub allows 256 jobs in a matrix, and this one would have {0}. Lower --jobs")]
    TooManyJobs(usize),
    #[error("A job would have {0} units, whose names are too long together. Raise --jobs")]
    TooManyUnits(usize),
}

pub struct Settings<'a> {
    /// Where the units' names start, from the top of the checkout.
    pub dir: &'a str,
    /// The most jobs in a wave.
    pub jobs: NonZeroUsize,
    pub applies: bool,
    /// The CI system's environment for the jobs that apply.
    pub environment: Option<&'a str>,
    /// The file or action that prepares each job.
    pub setup: Option<&'a str>,
}

/// Each wave of jobs needs only earlier ones.
pub struct Pipeline<'a> {
    units: &'a Units,
    settings: Settings<'a>,
    waves: Vec<Vec<Job>>,
}

impl<'a> Pipeline<'a> {
    /// `units` must have no cycle.
    pub fn new(units: &'a Units, settings: Settings<'a>) -> Result<Self, Error> {
        units.names.iter().map(String::as_str).chain([settings.dir]).try_for_each(check_name)?;
        let pack = if settings.applies { packing::in_waves } else { packing::in_one_wave };
        let pipeline = Self { units, waves: pack(&units.graph, settings.jobs.get()), settings };
        let is_too_long = |job: &&Job| pipeline.filters(job).join("\n").len() > MAX_LIST;
        match pipeline.waves.iter().flatten().find(is_too_long).map(|job| job.units.len()) {
            Some(count) => Err(Error::TooManyUnits(count)),
            None => Ok(pipeline),
        }
    }

    /// Queries that select the job's units and no others.
    fn filters(&self, job: &Job) -> Vec<String> {
        job.units.iter().map(|&unit| format!("{{./{}}}", Glob::escape(&self.units.names[unit]))).collect()
    }

    /// A shell command for the top of the checkout. `list` and `summary` are shell words that name files.
    fn command(&self, command: &str, list: &str, summary: &str) -> String {
        let plans = if self.settings.applies { format!(" --out-dir \"$PWD/{PLANS}\"") } else { String::new() };
        let dir = word(&format!("./{}", self.settings.dir));
        format!(
            "terrane run --all --non-interactive --working-dir {dir} --filters-file {list} \
             --summary-file {summary}{plans} -- {command}"
        )
    }
}

/// Without braces, a name can neither end its filter early nor start one of GitHub's expressions.
fn check_name(name: &str) -> Result<(), Error> {
    let reason = if name == ".." || name.starts_with("../") {
        "it lies outside the working directory"
    } else if name.contains(|c: char| c.is_control() || "{}\u{2028}\u{2029}".contains(c)) || name.trim_end() != name {
        "it holds a brace or a control character, or ends with a space"
    } else {
        return Ok(());
    };
    Err(Error::Name { name: name.to_owned(), reason })
}

/// A string of YAML, which reads JSON's.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// One word of a shell command.
fn word(text: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into_owned()
}
