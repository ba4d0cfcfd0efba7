//! Things that are costly to obtain and that expire, such as a role's credentials.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::Error;

/// Long enough that the callers who waited for an attempt do not each repeat it.
const REMEMBER_FAILURE: SignedDuration = SignedDuration::from_secs(2);

pub(crate) struct Leases<T>(Mutex<HashMap<Vec<u8>, Slot<T>>>);

/// The latest answer, and when to replace it.
type Slot<T> = Arc<Mutex<Option<(Result<T, Error>, Timestamp)>>>;

pub(crate) struct Lease<T> {
    pub(crate) value: T,
    pub(crate) expires: Timestamp,
}

impl<T> Default for Leases<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Leases<T> {
    /// Callers with the same key share one call of `obtain`. Its value is renewed after a quarter of its life,
    /// because an engine that is handed it cannot renew it, and may need the rest for a long apply.
    pub(crate) fn get(&self, key: impl Hash, obtain: impl FnOnce() -> Result<Lease<T>, Error>) -> Result<T, Error> {
        let mut bytes = Transcript(Vec::new());
        key.hash(&mut bytes);
        let slot = Arc::clone(self.0.lock().entry(bytes.0).or_default());
        let mut slot = slot.lock();
        if let Some((answer, _)) = slot.as_ref().filter(|(_, renewal)| Timestamp::now() < *renewal) {
            return answer.clone();
        }
        let (lease, now) = (obtain(), Timestamp::now());
        let kept_for = lease.as_ref().map_or(REMEMBER_FAILURE, |lease| lease.expires.duration_since(now) / 4);
        slot.insert((lease.map(|lease| lease.value), now + kept_for)).0.clone()
    }
}

impl<T> Lease<T> {
    pub(crate) fn lasting(value: T) -> Self {
        Self { value, expires: Timestamp::MAX }
    }

    pub(crate) fn for_seconds(value: T, seconds: u32) -> Self {
        Self { value, expires: Timestamp::now() + SignedDuration::from_secs(seconds.into()) }
    }
}

/// All that a key feeds to a hasher, so that two identities can never be taken for each other.
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}
