#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod calls;
mod config;
mod fixes;
mod formats;
mod harness;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod plugins;
mod reference;
mod rules;
#[cfg(unix)]
mod runner;
