//! Servers on loopback for the tests of the other crates.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod emulators;
mod minio;
mod scripted;
mod tls;

pub use emulators::Emulator;
pub use minio::Minio;
pub use scripted::{Received, Scripted, answer, binary_answer};
