//! `stack clean`.

use std::fs;

use disk::DirLock;
use paths::AbsPath;
use unit::STACK_DIR;

use super::Contents;
use crate::workdir::copy::clear;
use crate::{Error, Level, Runner};

impl Runner<'_> {
    /// Deletes every `.terragrunt-stack` in or below `top`, but for the local states in it.
    pub fn clean_stacks(&self, top: &AbsPath) -> Result<(), Error> {
        let mut pending = vec![top.clone()];
        while let Some(dir) = pending.pop() {
            self.interrupts.check()?;
            if dir.name() != STACK_DIR {
                let mut below = Contents::of(&dir).subdirectories;
                below.sort_by(|a, b| b.cmp(a));
                pending.extend(below);
                continue;
            }
            let (_lock, name) = (DirLock::acquire(&dir.dir()), dir.relative_to(top));
            clear(&dir)?;
            match fs::remove_dir(&dir) {
                Ok(()) => self.events.message(top, Level::Info, format_args!("Deleted {name}")),
                Err(_) => self.events.message(
                    top,
                    Level::Warn,
                    format_args!("Emptied {name}, but kept the local state in it"),
                ),
            }
        }
        Ok(())
    }
}
