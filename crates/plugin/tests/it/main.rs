#![allow(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

mod grpc;
#[cfg(unix)]
mod process;
mod wire;
