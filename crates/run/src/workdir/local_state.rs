//! The engine empties a local state's file before it writes it again. A full disk or a kill can come between the two.

use diag::Diagnostic;
use paths::AbsPath;
use state::{Snapshot, StateError};
use unit::Environment;

use crate::job::Job;
use crate::module::Module;
use crate::{Error, backend, files};

/// For the state to grow, beyond the room for its backup.
const SPARE_ROOM: u64 = 1 << 20;

impl Job<'_> {
    /// Fails when a `command` that writes the state in `dir` would lose some of it, and warns when `plan` or `output`
    /// would miss some. One in a backend is not looked at.
    pub(crate) fn protect_local_state(
        &self,
        command: &str,
        dir: &AbsPath,
        module: &Module,
        environment: &Environment,
    ) -> Result<(), Error> {
        let writes = matches!(command, "apply" | "destroy" | "import" | "refresh");
        if !writes && !matches!(command, "plan" | "output") {
            return Ok(());
        }
        let Some(backend) = backend::in_effect(module, self.config.remote_state.as_ref()) else { return Ok(()) };
        let workspace = self.workspace(environment, &self.data_dir(environment, dir))?;
        let Ok(state) = backend.local_file(dir, &workspace) else { return Ok(()) };
        if writes {
            require_room(&state)?;
            return self.require_whole(dir, &state);
        }
        let doubts = self.require_whole(dir, &state).err().into_iter().flat_map(Error::into_diagnostics);
        doubts.for_each(|doubt| self.warn(doubt));
        Ok(())
    }

    fn require_whole(&self, dir: &AbsPath, state: &AbsPath) -> Result<(), Error> {
        let contents = files::read(state)?;
        contents.as_deref().map_or(Ok(()), |contents| refuse_cut_short(state, contents))?;
        if state.is_within(dir) { self.refuse_stranded_state(dir, state, contents.as_deref()) } else { Ok(()) }
    }
}

fn require_room(state: &AbsPath) -> Result<(), Diagnostic> {
    let needed = 2 * state.as_path().metadata().map_or(0, |metadata| metadata.len()) + SPARE_ROOM;
    match free_bytes(state) {
        Some(free) if free < needed => {
            let help = format!("{state} needs {} KiB, and {} KiB are free.", needed >> 10, free >> 10);
            Err(Diagnostic::error("The disk has too little space to save this unit's state", None).help(help))
        }
        _ => Ok(()),
    }
}

/// `None` where the file system does not tell.
#[cfg(unix)]
fn free_bytes(path: &AbsPath) -> Option<u64> {
    let disk = path.ancestors().find_map(|it| rustix::fs::statvfs(it.as_path()).ok())?;
    let blocks = if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
    (disk.f_blocks > 0).then(|| blocks.saturating_mul(disk.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_: &AbsPath) -> Option<u64> {
    None
}

/// The engine would take an empty file for no state, and then replace the backup too.
fn refuse_cut_short(state: &AbsPath, contents: &[u8]) -> Result<(), Error> {
    let backup = state.dir().join(&format!("{}.backup", state.name()));
    if matches!(Snapshot::read(contents), Err(StateError::Truncated))
        && files::read(&backup)?.is_some_and(|backup| Snapshot::read(&*backup).is_ok_and(|it| !it.is_empty()))
    {
        let help = format!("Copy {backup} over {state}. To start afresh instead, move both elsewhere.");
        return Err(Diagnostic::error("This unit's state is empty or cut short", None).help(help).into());
    }
    Ok(())
}
