//! Decrypting files with the `sops` program.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use paths::AbsPath;
use unit::Environment;
use value::Value;

use crate::process::{Process, Wiring};
use crate::{Error, Origin, Role, Runner};

/// By path and encrypted contents. A failure is not kept, since the next unit may have other keys.
#[derive(Default)]
pub(crate) struct Decrypted(Mutex<HashMap<(AbsPath, Vec<u8>), Slot>>);

type Slot = Arc<Mutex<Option<Value>>>;

impl Runner<'_> {
    pub(crate) fn decrypt_once(
        &self,
        file: &AbsPath,
        contents: &[u8],
        environment: &Environment,
    ) -> Result<Value, String> {
        let slot = Arc::clone(self.decrypted.0.lock().entry((file.clone(), contents.to_vec())).or_default());
        let mut slot = slot.lock();
        if let Some(text) = &*slot {
            return Ok(text.clone());
        }
        let (dir, arguments) = (file.dir(), ["--decrypt".to_owned(), file.to_string()]);
        let origin = Origin { unit: &dir, program: "sops", arguments: &arguments, role: Role::Other };
        let process = Process { origin, dir: self.current_dir(), environment, wiring: Wiring::Silent };
        let ended = process.run(self).map_err(|error| match error {
            Error::Start { cause, .. } if cause.kind() == io::ErrorKind::NotFound => {
                "it needs the `sops` program on PATH, which Terragrunt has built in. \
                 Get it from https://github.com/getsops/sops/releases, or with `brew install sops`"
                    .to_owned()
            }
            other => other.to_string(),
        })?;
        if !ended.status.success() {
            return Err(format!("sops cannot decrypt {file}\n{}", String::from_utf8_lossy(&ended.stderr).trim_end()));
        }
        let text = diag::as_text(&ended.stdout).map_err(|error| format!("cannot read what {file} holds: {error}"))?;
        Ok(slot.insert(text.into()).clone())
    }
}
