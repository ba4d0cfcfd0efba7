//! HTTP, credentials, and the few calls that Terrane makes to AWS, Google Cloud and Azure. Knows nothing of
//! configuration.
//!
//! Every call blocks, and starts from a [`Client`], which costs nothing until its first request.

pub mod aws;
pub mod azure;
mod client;
mod error;
pub mod google;
pub mod http;
mod leases;
mod oauth;

pub use client::{Client, Environment};
pub use error::Error;
