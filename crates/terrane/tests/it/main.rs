//! End-to-end tests: each writes a few files, runs the binary, and looks at its status and streams.

// A helper outside a `#[test]` may panic too.
#![allow(clippy::unwrap_used)]

mod changes;
mod check_module;
mod ci;
mod command_line;
mod contracts;
mod eval;
mod explain;
mod filters;
mod get;
mod harness;
mod hcl_fmt;
mod limits;
mod lint;
mod listing;
mod live;
mod logs;
#[cfg(unix)]
mod manual;
mod mishaps;
mod odd_files;
mod odd_places;
mod pictures;
mod plan_summary;
mod providers;
mod queue;
mod render;
mod running;
mod safety;
mod scaffold;
mod spellings;
mod stack_output;
mod stacks;
#[cfg(unix)]
mod state;
mod tfstack;
