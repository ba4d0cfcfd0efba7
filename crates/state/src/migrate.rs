//! Moving and deleting a state in a bucket, under the locks that the engine would take.

use cloud::Error;
use cloud::http::Response;
use serde_json::json;

use crate::store::all_of;
use crate::{Location, StateError, Store};

pub struct BucketState<'a> {
    store: &'a Store,
    object: &'a dyn Writable,
}

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("there is no state at {0}")]
    Absent(Location),
    #[error("both keep their state at {0}")]
    Same(Location),
    #[error("there is already another state at {0}")]
    Occupied(Location),
    #[error("{0} already holds this very state. It may be the original under another name, so nothing was deleted")]
    Twin(Location),
    #[error("the state at {0} is locked")]
    Locked(Location),
    #[error("the copy at {0} differs from the original, which stays where it was")]
    Differs(Location),
    #[error(transparent)]
    Cloud(#[from] Error),
    #[error(transparent)]
    State(#[from] StateError),
}

pub(crate) trait Writable {
    fn is_versioned(&self) -> Result<bool, Error>;
    fn locks(&self) -> Vec<Lock<'_>>;
    fn get(&self) -> Result<Option<Response>, Error>;
    /// False when there is a state already.
    fn create(&self, state: &[u8]) -> Result<bool, Error>;
    fn record_digest(&self, _state: &[u8]) -> Result<(), Error> {
        Ok(())
    }
    fn delete(&self) -> Result<(), Error>;
}

pub(crate) struct Lock<'a> {
    pub(crate) take: Box<Take<'a>>,
    pub(crate) release: Box<dyn Fn() -> Result<(), Error> + 'a>,
}

/// Is given the lock's description. False when another holds the lock.
type Take<'a> = dyn Fn(&str) -> Result<bool, Error> + 'a;

impl<'a> BucketState<'a> {
    pub(crate) fn new(store: &'a Store, object: &'a dyn Writable) -> Self {
        Self { store, object }
    }

    /// Whether the bucket keeps what is deleted.
    pub fn is_versioned(&self) -> Result<bool, Error> {
        self.object.is_versioned()
    }

    /// The original goes only once a copy that this move has made is read back.
    pub fn move_to(&self, target: &Self) -> Result<(), MoveError> {
        let (from, to) = (self.store.location(), target.store.location());
        if from == to {
            return Err(MoveError::Same(to));
        }
        self.locked(|| {
            target.locked(|| {
                let state = self.store.contents()?.ok_or(MoveError::Absent(from))?;
                match target.contents()? {
                    // One object has many names: other endpoints, an access point's alias, GCS through the S3 API.
                    Some(found) if found == state => return Err(MoveError::Twin(to)),
                    None if target.object.create(&state)? => {}
                    _ => return Err(MoveError::Occupied(to)),
                }
                if target.contents()?.as_ref() != Some(&state) {
                    return Err(MoveError::Differs(to));
                }
                target.object.record_digest(&state)?;
                Ok(self.object.delete()?)
            })
        })
    }

    /// Tells whether there was a state.
    pub fn delete(&self) -> Result<bool, MoveError> {
        self.locked(|| {
            let exists = self.object.get()?.is_some();
            match self.object.delete() {
                Err(error) if exists || error.status() != Some(404) => Err(error.into()),
                _ => Ok(exists),
            }
        })
    }

    /// Whatever its digest may be.
    fn contents(&self) -> Result<Option<Vec<u8>>, StateError> {
        self.object.get()?.map(|mut response| all_of(&mut response)).transpose()
    }

    fn locked<T>(&self, work: impl FnOnce() -> Result<T, MoveError>) -> Result<T, MoveError> {
        let (id, now) = (uuid::Uuid::new_v4().to_string(), jiff::Timestamp::now().to_string());
        let info = json!({ "ID": id, "Operation": "terrane backend", "Who": "terrane", "Created": now }).to_string();
        let (locks, mut held) = (self.object.locks(), 0);
        let taken = locks.iter().try_for_each(|lock| {
            if !(lock.take)(&info)? {
                return Err(MoveError::Locked(self.store.location()));
            }
            held += 1;
            Ok(())
        });
        let result = taken.and_then(|()| work());
        let released: Vec<_> = locks[..held].iter().map(|lock| (lock.release)()).collect();
        let value = result?;
        released.into_iter().collect::<Result<(), _>>()?;
        Ok(value)
    }
}
