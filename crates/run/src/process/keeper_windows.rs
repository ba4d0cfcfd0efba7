//! On Windows a program outlives the reader of its output, and needs no keeper.

use std::fs::File;
use std::process::Child;

#[derive(Default)]
pub(super) struct Keeper;

impl Keeper {
    pub(super) fn hold_program(&self, _: &Child) {}

    pub(super) fn release_program(&self, _: &Child) {}

    pub(super) fn hold_lock(&self, _: &File) {}

    pub(super) fn release_lock(&self, _: &File) {}

    pub(super) fn note_signal(&self) {}
}

/// There is no keeper to serve as.
pub fn serve_as_keeper() -> bool {
    false
}
