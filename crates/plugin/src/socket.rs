//! Plugins use Unix sockets, and on Windows the loopback interface.

use std::io;
use std::path::Path;

#[cfg(not(unix))]
pub(crate) use tokio::net::{TcpListener as Listener, TcpStream as Stream};
#[cfg(unix)]
pub(crate) use tokio::net::{UnixListener as Listener, UnixStream as Stream};

/// Where a plugin or a [`Server`](crate::grpc::Server) listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(pub(crate) String);

impl Address {
    /// The kind of every address, by Go's name for it.
    pub const NETWORK: &str = if cfg!(unix) { "unix" } else { "tcp" };

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Address {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

#[cfg(unix)]
pub(crate) async fn listen(path: &Path) -> io::Result<(Listener, Address)> {
    let text = path.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
    Ok((Listener::bind(path)?, Address(text.to_owned())))
}

#[cfg(not(unix))]
pub(crate) async fn listen(_: &Path) -> io::Result<(Listener, Address)> {
    let listener = Listener::bind("127.0.0.1:0").await?;
    let address = Address(listener.local_addr()?.to_string());
    Ok((listener, address))
}

/// The id of the process at the other end.
#[cfg(unix)]
pub(crate) fn peer(stream: &Stream) -> Option<u32> {
    stream.peer_cred().ok()?.pid()?.try_into().ok()
}

#[cfg(not(unix))]
pub(crate) fn peer(_: &Stream) -> Option<u32> {
    None
}
