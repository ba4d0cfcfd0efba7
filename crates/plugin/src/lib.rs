//! Starting a go-plugin program and speaking gRPC to it. Knows nothing of what the plugin is for.
//!
//! Every call blocks. Messages are bytes, which [`wire`] reads and writes. The connections are driven by a
//! [`Runtime`], which costs nothing until its first use.

pub mod grpc;
mod process;
mod runtime;
mod socket;
pub mod wire;

pub use bytes::Bytes;
pub use process::{Broker, Handshake, Plugin, StartError, Starting};
pub use runtime::Runtime;
pub use socket::Address;
