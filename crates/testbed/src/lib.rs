//! Servers on loopback for the tests of the other crates.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod minio;
mod scripted;
mod tls;

pub use minio::Minio;
pub use scripted::{Received, Scripted, answer, binary_answer};
