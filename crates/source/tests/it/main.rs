#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod address;
mod archives;
mod buckets;
mod repositories;
mod servers;
mod store;
mod version;
mod world;
