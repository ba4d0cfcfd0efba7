//! One workspace's state, wherever it is.

use std::io::Read;

use paths::AbsPath;

use crate::backend::{Azure, Gcs, Http, S3, open};
use crate::migrate::Writable;
use crate::{BucketState, Location, Snapshot, StateError, Unreadable};

pub struct Store {
    pub(crate) holder: Holder,
    /// Why Terrane might read something other than the engine does.
    pub(crate) doubt: Option<Unreadable>,
}

pub(crate) enum Holder {
    File(AbsPath),
    S3(Box<S3>),
    Gcs(Gcs),
    Azure(Azure),
    Http(Http),
}

impl Store {
    pub fn location(&self) -> Location {
        match &self.holder {
            Holder::File(path) => Location::File(path.clone()),
            Holder::S3(s3) => s3.location(),
            Holder::Gcs(gcs) => gcs.location(),
            Holder::Azure(azure) => azure.location(),
            Holder::Http(http) => http.location(),
        }
    }

    /// `None` only when there is definitely no state here.
    pub fn read(&self) -> Result<Option<Snapshot>, StateError> {
        self.stream(|bytes| Snapshot::read(bytes))
    }

    /// The whole file. `None` only when there is definitely no state here.
    pub fn contents(&self) -> Result<Option<Vec<u8>>, StateError> {
        self.stream(all_of)
    }

    /// The state as something that can be moved and deleted, which those in S3 and GCS are.
    pub fn in_bucket(&self) -> Result<BucketState<'_>, Unreadable> {
        match self.understood()? {
            Holder::S3(s3) => Ok(BucketState::new(self, &**s3)),
            Holder::Gcs(gcs) => Ok(BucketState::new(self, gcs)),
            _ => Err(Unreadable::NotInBucket),
        }
    }

    /// `consume` must read to the end.
    fn stream<T>(&self, consume: impl FnOnce(&mut dyn Read) -> Result<T, StateError>) -> Result<Option<T>, StateError> {
        let response = match self.understood()? {
            Holder::File(path) => return open(path)?.map(|mut file| consume(&mut file)).transpose(),
            Holder::S3(s3) => return s3.stream(consume),
            Holder::Gcs(gcs) => gcs.get()?,
            Holder::Azure(azure) => azure.get()?,
            Holder::Http(http) => http.get()?,
        };
        response.map(|mut response| consume(&mut response)).transpose()
    }

    fn understood(&self) -> Result<&Holder, Unreadable> {
        self.doubt.clone().map_or(Ok(&self.holder), Err)
    }
}

pub(crate) fn all_of(reader: &mut dyn Read) -> Result<Vec<u8>, StateError> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}
