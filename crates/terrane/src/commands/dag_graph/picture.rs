//! The formats of `dag graph` that group and colour units.

use std::collections::{HashMap, HashSet};

use clap::{Args, ValueHint};
use diag::Diagnostics;
use export::Units;
use export::dag::Mark;
use run::queue::Verdict;
use serde::Deserialize;

use crate::commands::listing::{Listing, units};
use crate::failure::failure;
use crate::flags::FilterFlags;
use crate::session::Session;

#[derive(Args)]
pub(super) struct PictureFlags {
    /// Colour the units that this filter selects, such as '[main]' for those that your branch affects
    #[arg(long, value_name = "QUERY")]
    highlight: Vec<String>,
    /// Colour units by a JSON --report-file that was written in this directory
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "highlight")]
    results: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    name: String,
    result: Verdict,
}

impl PictureFlags {
    pub(super) fn are_given(&self) -> bool {
        !self.highlight.is_empty() || self.results.is_some()
    }

    pub(super) fn draw(
        &self,
        session: &Session,
        listing: &mut Listing,
        format: fn(&Units, &[Option<Mark>]) -> String,
    ) -> Result<String, Diagnostics> {
        let mut nodes = [&listing.nodes[..], &listing.excluded].concat();
        nodes.sort_by_cached_key(|&node| listing.path(node));
        let units = units(&listing.discovery, &nodes, &session.working_dir);
        let mut highlighted = HashSet::new();
        if !self.highlight.is_empty() {
            let filters = FilterFlags::of_queries(self.highlight.clone()).without_file().filters(session)?;
            highlighted.extend(filters.select(&mut listing.discovery));
        }
        let (results, excluded) = (self.read_results(session)?, HashSet::<&usize>::from_iter(&listing.excluded));
        let mark = |(node, name): (&usize, &String)| {
            let name = if name == "." { session.working_dir.name() } else { name.as_str() };
            match results.get(name) {
                Some(Verdict::Succeeded) => Some(Mark::Succeeded),
                Some(Verdict::Failed) => Some(Mark::Failed),
                Some(Verdict::EarlyExit) => Some(Mark::EarlyExit),
                Some(Verdict::Excluded) => Some(Mark::Excluded),
                None if excluded.contains(node) => Some(Mark::Excluded),
                None => highlighted.contains(node).then_some(Mark::Highlighted),
            }
        };
        Ok(format(&units, &Vec::from_iter(nodes.iter().zip(&units.names).map(mark))))
    }

    fn read_results(&self, session: &Session) -> Result<HashMap<String, Verdict>, Diagnostics> {
        let Some(name) = &self.results else { return Ok(HashMap::new()) };
        let path = session.working_dir.join(name);
        let records = std::fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice::<Vec<Record>>(&bytes)?));
        let records = records.map_err(|error| failure(format!("Cannot read {path} as a report in JSON: {error}")))?;
        Ok(records.into_iter().map(|record| (record.name, record.result)).collect())
    }
}
