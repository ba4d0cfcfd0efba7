use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::Regex;
use crate::PatternError;

/// A repository has a few dozen patterns, unless it computes them.
const CAPACITY: usize = 512;

/// Compiled expressions by their patterns, for any number of threads. When it is full, it starts again.
#[derive(Default)]
pub struct RegexCache(RwLock<FxHashMap<Box<str>, Arc<Regex>>>);

impl RegexCache {
    pub fn get(&self, pattern: &str) -> Result<Arc<Regex>, PatternError> {
        if let Some(regex) = self.0.read().get(pattern) {
            return Ok(Arc::clone(regex));
        }
        let regex = Arc::new(Regex::new(pattern)?);
        let mut compiled = self.0.write();
        if compiled.len() >= CAPACITY {
            compiled.clear();
        }
        compiled.insert(pattern.into(), Arc::clone(&regex));
        Ok(regex)
    }
}
