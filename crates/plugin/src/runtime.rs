use std::io;
use std::sync::{Arc, OnceLock};

use tokio::runtime::{Builder, Handle};

/// The thread that moves bytes for all connections. It starts on first use, and clones share it.
#[derive(Clone, Default)]
pub struct Runtime(Arc<Threads>);

#[derive(Default)]
struct Threads(OnceLock<io::Result<tokio::runtime::Runtime>>);

/// A call that is being served holds a thread, and may wait for one that has not begun, such as a request to stop.
const MAX_CALLS: usize = 1 << 16;

impl Runtime {
    pub(crate) fn handle(&self) -> io::Result<&Handle> {
        let start = || {
            let mut builder = Builder::new_multi_thread();
            builder.worker_threads(1).max_blocking_threads(MAX_CALLS).thread_name("plugins").enable_io().build()
        };
        match self.0.0.get_or_init(start) {
            Ok(runtime) => Ok(runtime.handle()),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }
}

impl Drop for Threads {
    /// The last owner may be a service, on one of these threads, and cannot wait for itself.
    fn drop(&mut self) {
        if let Some(Ok(runtime)) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
