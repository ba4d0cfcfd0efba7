#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod dependencies;
mod diagnostics;
mod functions;
mod harness;
mod merging;
mod properties;
mod reference;
mod sharing;
