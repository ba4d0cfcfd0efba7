//! What the user's store remembers about one provider. A note can always be worked out again, so one that cannot be
//! read or written is no failure.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use source::{Bucket, Shelf, Store};

pub(crate) struct Notes {
    pub shelf: Shelf,
}

impl Notes {
    pub(crate) fn about(store: &Store, address: &str) -> io::Result<Self> {
        Ok(Self { shelf: store.shelf(Bucket::Providers, address)? })
    }

    pub(crate) fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.shelf.find(name)?).ok()
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        String::from_utf8(self.read(name)?).ok()
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let _ = self.shelf.write(name, contents.as_ref());
    }

    /// A file to lock.
    pub(crate) fn latch(&self, name: &str) -> io::Result<File> {
        self.shelf.create().and_then(|()| File::create(self.shelf.dir.join(name)))
    }
}

/// The name of the note of this kind about `subject`.
pub(crate) fn name(kind: &str, subject: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    format!("{kind}-{}", digest(subject))
}

pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..20])
}

/// Lets one thread at a time work on a note, so that the others find it done.
#[derive(Default)]
pub(crate) struct Turns<T = ()>(Mutex<HashMap<String, Arc<Mutex<T>>>>);

impl<T: Default> Turns<T> {
    pub(crate) fn take<R>(&self, name: &str, work: impl FnOnce(&mut T) -> R) -> R {
        let slot = Arc::clone(self.0.lock().entry(name.to_owned()).or_default());
        work(&mut slot.lock())
    }
}
