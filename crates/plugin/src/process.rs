//! A plugin's life: it is started with a cookie, prints where it listens, and serves until it is told to stop.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::grpc::{Client, Server, Status, Stream};
use crate::wire::Writer;
use crate::{Address, Runtime};

/// The limits of go-plugin's own client.
const TIME_TO_START: Duration = Duration::from_secs(60);
const TIME_TO_STOP: Duration = Duration::from_secs(2);
/// How much is kept of a line, and of a crash's trace.
const KEPT: usize = 64 << 10;

/// What tells a program that it is started as a plugin, and of which kind.
#[derive(Clone, Copy)]
pub struct Handshake {
    /// The name and the value of a variable.
    pub cookie: (&'static str, &'static str),
    /// The versions of the protocol that the host speaks, such as `5,6`.
    pub protocols: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it ended before it was ready{}{last_words}", if last_words.is_empty() { "" } else { ": " })]
    Ended { last_words: String },
    #[error("it was not ready after a minute")]
    Silent,
    #[error("it is not a plugin of a kind and version that Terrane knows, since it began with {line:?}")]
    Foreign { line: String },
}

/// A plugin that may not listen yet. Dropping it kills the process.
pub struct Starting {
    process: Process,
    handshake: Handshake,
    first_line: mpsc::Receiver<String>,
}

/// A plugin that is ready for calls. Dropping it asks the process to end, and kills it if it does not.
pub struct Plugin {
    process: Process,
    protocol: u32,
    client: Client,
}

/// Tells a plugin where it can call back. The offers stand as long as this does.
pub struct Broker(Stream);

struct Process {
    child: Child,
    log: Arc<Log>,
}

impl Starting {
    /// Returns at once. `sockets` is a private directory with a short path, which outlasts the plugin.
    pub fn new(mut command: Command, handshake: Handshake, sockets: &Path) -> io::Result<Self> {
        command.env(handshake.cookie.0, handshake.cookie.1).env("PLUGIN_PROTOCOL_VERSIONS", handshake.protocols);
        command.env("PLUGIN_UNIX_SOCKET_DIR", sockets).env("PLUGIN_MIN_PORT", "10000").env("PLUGIN_MAX_PORT", "25000");
        command.env_remove("PLUGIN_CLIENT_CERT").env_remove("PLUGIN_MULTIPLEX_GRPC");
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(target_os = "linux")]
        end_with_this_thread(&mut command);
        let (log, (started, child), (announce, first_line)) = (Arc::<Log>::default(), mpsc::channel(), mpsc::channel());
        let written = Arc::clone(&log);
        thread::Builder::new().name("plugin log".to_owned()).spawn(move || {
            let mut child = command.spawn();
            let stderr = child.as_mut().ok().and_then(|child| child.stderr.take());
            let _ = started.send(child);
            written.record(stderr);
            // The process may have closed its log and still be at work.
            written.wait_until(|state| state.is_reaped, None);
        })?;
        let mut process = Process { child: child.recv().map_err(io::Error::other)??, log };
        let stdout = process.child.stdout.take();
        thread::Builder::new().name("plugin output".to_owned()).spawn(move || read_output(stdout, announce))?;
        Ok(Self { process, handshake, first_line })
    }

    /// Waits until the plugin listens, and connects to it.
    pub fn connect(self, runtime: &Runtime) -> Result<Plugin, StartError> {
        let line = self.first_line.recv_timeout(TIME_TO_START).map_err(|error| match error {
            mpsc::RecvTimeoutError::Timeout => StartError::Silent,
            mpsc::RecvTimeoutError::Disconnected => StartError::Ended { last_words: self.process.log.last_words() },
        })?;
        let Some((protocol, address)) = self.handshake.read(&line) else { return Err(StartError::Foreign { line }) };
        let client = Client::connect(runtime, &address)?;
        // A plugin that prints blocks until this is read.
        client.discard("/plugin.GRPCStdio/StreamStdio");
        Ok(Plugin { process: self.process, protocol, client })
    }
}

impl Handshake {
    fn read(&self, line: &str) -> Option<(u32, Address)> {
        match line.split('|').collect::<Vec<_>>()[..] {
            ["1", protocol, Address::NETWORK, address, "grpc"]
            | ["1", protocol, Address::NETWORK, address, "grpc", "", ..]
                if self.protocols.split(',').any(|known| known == protocol) =>
            {
                Some((protocol.parse().ok()?, Address(address.to_owned())))
            }
            _ => None,
        }
    }
}

impl Plugin {
    /// The version of the protocol that the plugin chose.
    pub fn protocol(&self) -> u32 {
        self.protocol
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn broker(&self) -> Result<Broker, Status> {
        self.client.open("/plugin.GRPCBroker/StartStream").map(Broker)
    }

    /// What Go printed when the plugin crashed. Ask after a call has failed: this waits a little for the end.
    pub fn crash_trace(&self) -> Option<String> {
        self.process.log.wait_until(|state| state.is_closed, Some(TIME_TO_STOP));
        self.process.log.state.lock().trace.clone()
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        // The answer is not awaited, since a plugin that hangs would never give it.
        self.client.discard("/plugin.GRPCController/Shutdown");
        self.process.log.wait_until(|state| state.is_closed, Some(TIME_TO_STOP));
    }
}

impl Broker {
    /// A plugin that is given `id` in a request finds `server` under it, once, and within five seconds.
    pub fn offer(&mut self, id: u32, server: &Server) -> Result<(), Status> {
        self.0.send(Writer::new().integer(1, id.into()).bytes(2, Address::NETWORK).bytes(3, server.address().as_str()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        self.log.update(|state| state.is_reaped = true);
    }
}

/// A plugin does not notice when its host is killed, so the kernel is asked to kill it too.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "only the child can ask for this, between fork and exec")]
fn end_with_this_thread(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, set_parent_process_death_signal};

    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}

fn read_output(stdout: Option<ChildStdout>, announce: mpsc::Sender<String>) -> Option<()> {
    let mut stdout = BufReader::new(stdout?);
    announce.send(read_line(&mut stdout)?.trim().to_owned()).ok()?;
    io::copy(&mut stdout, &mut io::sink()).ok().map(drop)
}

fn read_line(reader: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    let length = reader.take(KEPT as u64).read_until(b'\n', &mut line).ok()?;
    (length > 0).then(|| String::from_utf8_lossy(&line).into_owned())
}

/// What is kept of standard error, which is mostly a log that nobody asked for.
#[derive(Default)]
struct Log {
    state: Mutex<LogState>,
    changed: Condvar,
}

#[derive(Default)]
struct LogState {
    last_line: String,
    trace: Option<String>,
    is_closed: bool,
    is_reaped: bool,
}

impl Log {
    fn record(&self, stderr: Option<ChildStderr>) {
        let Some(mut stderr) = stderr.map(BufReader::new) else { return self.update(|state| state.is_reaped = true) };
        while let Some(line) = read_line(&mut stderr) {
            let state = &mut *self.state.lock();
            match &mut state.trace {
                Some(trace) if trace.len() < KEPT => trace.push_str(&line),
                None if line.starts_with("panic: ") || line.starts_with("fatal error: ") => state.trace = Some(line),
                _ => state.last_line = line,
            }
        }
        self.update(|state| state.is_closed = true);
    }

    fn last_words(&self) -> String {
        self.wait_until(|state| state.is_closed, Some(TIME_TO_STOP));
        let state = self.state.lock();
        state.trace.as_ref().unwrap_or(&state.last_line).trim().to_owned()
    }

    fn update(&self, change: impl FnOnce(&mut LogState)) {
        change(&mut self.state.lock());
        self.changed.notify_all();
    }

    fn wait_until(&self, is_met: fn(&LogState) -> bool, limit: Option<Duration>) {
        let mut state = self.state.lock();
        match limit {
            Some(limit) => drop(self.changed.wait_while_for(&mut state, |state| !is_met(state), limit)),
            None => self.changed.wait_while(&mut state, |state| !is_met(state)),
        }
    }
}
