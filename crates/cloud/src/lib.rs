//! HTTP, credentials, and the few calls that Terrane makes to AWS, Google Cloud and Azure. Knows nothing of
//! configuration.
//!
//! Every call blocks, and starts from a [`Client`], which costs nothing until its first request.

mod client;
mod error;
pub mod http;

pub use client::{Client, Environment};
pub use error::Error;
