use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::time::Duration;

use paths::AbsPath;

use crate::files::{self, At};
use crate::job::Job;
use crate::process::KeptLock;
use crate::{Error, Level};

/// Lists, a line each, the locks that the processes above this one hold. A hook may run Terrane in its own unit, and
/// must not wait for the run that waits for it.
const HELD_LOCKS: &str = "TERRANE_HELD_LOCKS";

/// Keeps other runs, in this process or another, out of one working directory until it is dropped.
pub(crate) struct Lock(Option<KeptLock>);

impl Lock {
    /// The lock file lies beside `root`, which may be emptied, and is never deleted.
    pub(super) fn acquire(root: &AbsPath, job: &mut Job<'_>) -> Result<Self, Error> {
        let path = root.dir().join(&format!("{}.lock", root.name()));
        let held = job.variable(&job.environment, HELD_LOCKS).unwrap_or_default();
        if held.lines().any(|line| line == path.as_str()) {
            return Ok(Self(None));
        }
        let held = format!("{held}{path}\n");
        // Windows cannot lock a file that is open only for appending.
        let open = || File::options().create(true).append(true).read(true).open(&path);
        let file = match files::if_present(open()).at("create", &path)? {
            Some(file) => file,
            None => files::create_private_dir(root).and_then(|()| open().at("create", &path))?,
        };
        job.wait_for_lock(&path, "the working directory", || file.try_lock())?;
        job.environment.insert(HELD_LOCKS.to_owned(), held);
        Ok(Self(Some(job.runner.interrupts.keep_lock(file))))
    }

    /// Whether a run that started this one is using the directory too.
    pub(crate) fn is_borrowed(&self) -> bool {
        self.0.is_none()
    }
}

impl Job<'_> {
    /// Tries again and again rather than blocking, so that a signal ends the wait.
    pub(crate) fn wait_for_lock(
        &self,
        path: &AbsPath,
        guarded: &str,
        try_lock: impl Fn() -> Result<(), TryLockError>,
    ) -> Result<(), Error> {
        for attempt in 0.. {
            match try_lock() {
                Ok(()) => break,
                // Some network file systems have no locks, and Terragrunt runs on them without.
                Err(TryLockError::Error(cause)) if cause.kind() == ErrorKind::Unsupported => break,
                Err(TryLockError::Error(cause)) => return Err(cause).at("lock", path),
                Err(TryLockError::WouldBlock) => self.runner.interrupts.sleep(Duration::from_millis(10))?,
            }
            if attempt == 100 {
                self.say(Level::Info, format_args!("Waiting for another run to leave {guarded}"));
            }
        }
        Ok(())
    }
}
