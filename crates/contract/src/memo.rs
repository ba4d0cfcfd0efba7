use std::hash::Hash;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

/// A table that threads share. Nobody waits for another's result, since computing one may start parallel work, which
/// the waiting thread may be part of. Of those who compute at the same time, all go on with the first result.
pub(crate) struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub(crate) fn get(&self, key: K, compute: impl FnOnce(&K) -> V) -> V {
        if let Some(known) = self.0.read().get(&key) {
            return known.clone();
        }
        let value = compute(&key);
        self.0.write().entry(key).or_insert(value).clone()
    }
}
