//! The files that configurations read. Each is read once, until some program may have changed it.

use std::fs::{self, Metadata};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use eval::{FileKind, Hash, Listing};
use parking_lot::Mutex;
use paths::AbsPath;
use value::SmolStr;

use crate::table::Table;

/// File systems keep times coarsely, so a file this young may change again and keep its stamp.
const TOO_YOUNG_TO_TRUST: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Disk {
    /// Counts the times that a program ran. What was seen in an earlier epoch is looked at again before use.
    epoch: AtomicU64,
    kinds: Table<AbsPath, (u64, Option<FileKind>)>,
    listings: Table<AbsPath, (u64, Listing)>,
    contents: Table<AbsPath, Slot<Arc<[u8]>>>,
    /// By the function that makes them. The bytes of a file that is only hashed are not kept.
    digests: Table<(&'static str, AbsPath), Slot<SmolStr>>,
}

type Slot<T> = Arc<Mutex<Option<Seen<T>>>>;

struct Seen<T> {
    result: T,
    epoch: u64,
    stamp: Option<Stamp>,
}

impl Disk {
    pub(crate) fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::Acquire)
    }

    pub(crate) fn may_have_changed(&self) {
        self.epoch.fetch_add(1, Ordering::AcqRel);
    }

    /// What is at `path`, with symbolic links followed. What cannot be looked at counts as absent.
    pub(crate) fn kind(&self, path: &AbsPath) -> Option<FileKind> {
        self.kind_or_error(path).ok()?
    }

    pub(crate) fn kind_or_error(&self, path: &AbsPath) -> io::Result<Option<FileKind>> {
        self.once_an_epoch(&self.kinds, path, FileKind::at)
    }

    pub(crate) fn list(&self, dir: &AbsPath) -> io::Result<Listing> {
        self.once_an_epoch(&self.listings, dir, |dir| FileKind::within(dir).map(Listing::from))
    }

    fn once_an_epoch<T: Clone>(
        &self,
        known: &Table<AbsPath, (u64, T)>,
        path: &AbsPath,
        look: impl FnOnce(&AbsPath) -> io::Result<T>,
    ) -> io::Result<T> {
        let epoch = self.epoch();
        if let Some((_, seen)) = known.get(path).filter(|&(then, _)| then == epoch) {
            return Ok(seen);
        }
        look(path).inspect(|seen| known.insert(path.clone(), (epoch, seen.clone())))
    }

    /// The same allocation comes back for as long as the file stays the same, so it can key what is derived from it.
    pub(crate) fn read(&self, path: &AbsPath) -> io::Result<Arc<[u8]>> {
        self.while_unchanged(&self.contents.entry(path), path, |old| {
            let (read, metadata) = ::disk::read_file(path.as_path())?;
            Ok((old.filter(|old| **old == *read).unwrap_or_else(|| read.into()), metadata))
        })
    }

    pub(crate) fn digest(&self, function: &'static str, path: &AbsPath, hash: Hash<'_>) -> io::Result<SmolStr> {
        self.while_unchanged(&self.digests.entry(&(function, path.clone())), path, |_| {
            let (mut file, metadata) = ::disk::open_file(path.as_path())?;
            Ok((hash(&mut file)?, metadata))
        })
    }

    /// `look` gets the result that may be out of date, and gives what the file was like before it was read.
    fn while_unchanged<T: Clone>(
        &self,
        slot: &Slot<T>,
        path: &AbsPath,
        look: impl FnOnce(Option<T>) -> io::Result<(T, Metadata)>,
    ) -> io::Result<T> {
        let (mut known, epoch) = (slot.lock(), self.epoch());
        if let Some(seen) = known.as_mut()
            && (seen.epoch == epoch || seen.stamp.is_some() && seen.stamp == Stamp::of(&fs::metadata(path)?))
        {
            seen.epoch = epoch;
            return Ok(seen.result.clone());
        }
        refuse_loop_of_links(path)?;
        let (result, metadata) = look(known.take().map(|old| old.result))?;
        Ok(known.insert(Seen { result, epoch, stamp: Stamp::of(&metadata) }).result.clone())
    }
}

/// Something computed from a file's contents, again only when they change.
pub(crate) struct Derived<T>(Table<AbsPath, Arc<Mutex<Option<Derivation<T>>>>>);

struct Derivation<T> {
    from: Arc<[u8]>,
    result: T,
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self(Table::default())
    }
}

impl<T: Clone> Derived<T> {
    /// `bytes` is what [`Disk::read`] gave for `path`. Other threads wait for `derive`.
    pub(crate) fn get(&self, path: &AbsPath, bytes: &Arc<[u8]>, derive: impl FnOnce() -> T) -> T {
        let entry = self.0.entry(path);
        let mut known = entry.lock();
        match &*known {
            Some(Derivation { from, result }) if Arc::ptr_eq(from, bytes) => result.clone(),
            _ => known.insert(Derivation { from: bytes.clone(), result: derive() }).result.clone(),
        }
    }
}

/// Through a link to a directory above it, one file has paths without number, and a cycle would not show.
fn refuse_loop_of_links(path: &AbsPath) -> io::Result<()> {
    const TURNS: usize = 4;
    let names = || path.as_str().split('/');
    // Only a path that repeats a name is worth asking the disk about.
    if names().all(|name| names().filter(|other| *other == name).count() < TURNS) {
        return Ok(());
    }
    let mut real: Vec<_> = path.ancestors().filter_map(|dir| dir.as_path().canonicalize().ok()).collect();
    real.sort();
    match real.windows(TURNS).any(|dirs| dirs[0] == dirs[TURNS - 1]) {
        true => Err(io::Error::other("its path goes round a loop of symbolic links")),
        false => Ok(()),
    }
}

#[derive(PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: SystemTime,
    /// The inode and when it changed, which a program that restores the modification time cannot restore.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    /// `None` when an equal stamp would not prove equal contents.
    fn of(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let modified = metadata.modified().ok()?;
        modified.elapsed().is_ok_and(|age| age > TOO_YOUNG_TO_TRUST).then_some(Self {
            size: metadata.len(),
            modified,
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}
