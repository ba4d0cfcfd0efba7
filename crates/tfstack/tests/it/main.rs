#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod harness;
mod migrate;
mod validate;
