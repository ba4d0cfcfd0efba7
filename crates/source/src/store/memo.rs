use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;

/// Answers that threads share. Those who want the same one wait for the first, and try in turn if it fails.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Arc<Mutex<Option<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub(crate) fn get<E>(&self, key: &K, find: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let slot = Arc::clone(self.0.lock().entry(key.clone()).or_default());
        let mut slot = slot.lock();
        match &*slot {
            Some(known) => Ok(known.clone()),
            None => Ok(slot.insert(find()?).clone()),
        }
    }
}
