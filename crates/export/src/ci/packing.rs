//! Which units share a job.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use graph::Graph;

pub(super) struct Job {
    /// Its wave and its place in that, from 1, such as `2-1`.
    pub(super) name: String,
    /// Never empty, since no filter at all would select every unit.
    pub(super) units: Vec<usize>,
    /// The names of the jobs that have its units' dependencies.
    pub(super) needs: BTreeSet<String>,
}

/// For applying. A unit is planned only when its dependencies have been applied, so that its saved plan holds their
/// new outputs. Neighbours by path share a job, since they tend to share their dependencies too.
pub(super) fn in_waves(graph: &Graph, jobs: usize) -> Vec<Vec<Job>> {
    let mut by_depth: Vec<Vec<usize>> = Vec::new();
    for (unit, depth) in graph.depths().into_iter().enumerate() {
        let depth = depth.expect("the caller has refused cycles");
        by_depth.resize(by_depth.len().max(depth + 1), Vec::new());
        by_depth[depth].push(unit);
    }
    let mut job_of = vec![String::new(); graph.len()];
    let pack = |(wave, units): (usize, &Vec<usize>)| {
        let count = jobs.min(units.len());
        let job = |place: usize| {
            let (name, share) = (format!("{}-{}", wave + 1, place + 1), |place| place * units.len() / count);
            let units = units[share(place)..share(place + 1)].to_vec();
            let needs = units.iter().flat_map(|&unit| graph.dependencies(unit)).map(|&it| job_of[it].clone()).collect();
            units.iter().for_each(|&unit| job_of[unit].clone_from(&name));
            Job { name, units, needs }
        };
        (0..count).map(job).collect()
    };
    by_depth.iter().enumerate().map(pack).collect()
}

/// For planning, which needs no order. Units that are linked stay together unless they exceed a job's share, since
/// only a job that plans both can tell that one's plan makes the other's provisional.
pub(super) fn in_one_wave(graph: &Graph, jobs: usize) -> Vec<Vec<Job>> {
    let reversed = graph.reversed();
    let both_ways = (0..graph.len()).map(|unit| [graph.dependencies(unit), reversed.dependencies(unit)].concat());
    let (both_ways, mut is_placed, mut pieces) =
        (Graph::new(both_ways.collect()), vec![false; graph.len()], Vec::new());
    for unit in 0..graph.len() {
        if !is_placed[unit] {
            let linked =
                Vec::from_iter(BTreeSet::from_iter(both_ways.reachable([unit], None).into_iter().chain([unit])));
            linked.iter().for_each(|&unit| is_placed[unit] = true);
            pieces.extend(linked.chunks(graph.len().div_ceil(jobs)).map(<[_]>::to_vec));
        }
    }
    pieces.sort_by_key(|piece| Reverse(piece.len()));
    let job = |place| Job { name: format!("1-{place}"), units: Vec::new(), needs: BTreeSet::new() };
    let mut wave: Vec<Job> = (1..=jobs.min(pieces.len())).map(job).collect();
    for piece in pieces {
        if let Some(lightest) = wave.iter_mut().min_by_key(|job| job.units.len()) {
            lightest.units.extend(piece);
        }
    }
    Vec::from_iter((!wave.is_empty()).then_some(wave))
}
