//! On Windows every program on the console gets Ctrl-C by itself, and there is nothing to pass on.

use std::io;
use std::process::Child;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Signal;

#[derive(Default)]
pub(super) struct Relay;

impl Relay {
    pub(super) fn prepare(&mut self) {}

    pub(super) fn add(&mut self, _: u32, _: Option<Signal>) {}
}

pub(super) fn start(_: &Arc<Mutex<Relay>>, _: impl Fn()) -> io::Result<()> {
    Ok(())
}

pub(super) fn has_ended(_: &Child) -> bool {
    false
}

pub(super) fn remove_once_ended(_: &Mutex<Relay>, _: &Child) {}
