//! A map that threads share, and in which each value is computed once.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

const SHARDS: usize = 16;

pub(crate) struct Table<K, V>([RwLock<FxHashMap<K, V>>; SHARDS]);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| RwLock::default()))
    }
}

impl<K: Hash + Eq, V: Clone> Table<K, V> {
    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.shard(key).read().get(key).cloned()
    }

    pub(crate) fn insert(&self, key: K, value: V) {
        self.shard(&key).write().insert(key, value);
    }

    /// The entry for `key`, which starts as the default.
    pub(crate) fn entry(&self, key: &K) -> V
    where
        K: Clone,
        V: Default,
    {
        self.get(key).unwrap_or_else(|| self.shard(key).write().entry(key.clone()).or_default().clone())
    }

    fn shard<Q: Hash + ?Sized>(&self, key: &Q) -> &RwLock<FxHashMap<K, V>> {
        // The map itself goes by the lowest and the highest bits.
        &self.0[(FxBuildHasher.hash_one(key) >> 32) as usize % SHARDS]
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Table<K, Arc<OnceLock<V>>> {
    /// Other threads that want `key` wait for `compute`, which therefore must not evaluate anything.
    pub(crate) fn once(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        self.entry(key).get_or_init(compute).clone()
    }
}
