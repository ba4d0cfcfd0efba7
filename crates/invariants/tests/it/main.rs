//! Runs each check on its seeds, and on seeds that are cut and spliced. What the fuzzer has found is among the seeds.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn check(name: &str, holds: impl Fn(&[u8])) {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name);
    let mut seeds: Vec<_> = fs::read_dir(dir).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    seeds.sort();
    seeds.iter().for_each(|seed| holds(seed));

    let all = seeds.concat();
    let edits = prop::collection::vec((any::<Index>(), 0..4_usize, any::<Index>(), 0..8_usize), 1..4);
    let spliced = (select(seeds), edits).prop_map(|(mut bytes, edits)| {
        for (place, removed, from, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            let piece = all.iter().skip(from.index(all.len())).take(inserted).copied();
            bytes.splice(start..bytes.len().min(start + removed), piece);
        }
        bytes
    });
    let config = Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&spliced, |bytes| {
        holds(&bytes);
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(reason, bytes)) = &outcome {
        panic!("{reason}\nfor {:?}", String::from_utf8_lossy(bytes));
    }
    outcome.unwrap();
}

macro_rules! text_checks {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), |bytes| terrane_invariants::$name(&String::from_utf8_lossy(bytes)));
        }
    )*};
}

text_checks!(constraint, engine_state, filter, glob, hcl, hcl_json, regex, source, template, yaml);

#[test]
fn stack_state() {
    check("stack_state", terrane_invariants::stack_state);
}
