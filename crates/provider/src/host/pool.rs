//! The processes of one provider. Connections share one until they configure it: the first to do so keeps it.
//!
//! The engine goes over the modules several times, as when an `apply` plans first. It configures its providers anew for
//! each pass, and never says that it is done with those of the last. So they are counted: if no pass can configure more
//! than `n`, all but the latest `n` belong to passes that are over.

use std::collections::{BTreeMap, VecDeque};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use paths::AbsPath;
use plugin::grpc::{Call, Client, Code, Status};
use plugin::{Bytes, Handshake, Plugin, Runtime, Starting};

use crate::Site;

const HANDSHAKE: Handshake = Handshake {
    cookie: ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"),
    protocols: "5,6",
};

pub(super) struct Pool {
    launcher: Launcher,
    /// How many processes one pass can configure, if that is known.
    most_in_use: Option<usize>,
    processes: Mutex<Processes>,
}

#[derive(Default)]
struct Processes {
    spare: Option<Arc<Process>>,
    /// Oldest first.
    taken: VecDeque<Arc<Process>>,
    all: Vec<Arc<Process>>,
    is_closed: bool,
}

/// Starts a provider with the directory and the variables that the engine would give it.
pub(super) struct Launcher {
    program: AbsPath,
    dir: AbsPath,
    environment: BTreeMap<String, String>,
    sockets: AbsPath,
    runtime: Runtime,
}

pub(super) struct Process {
    stage: Mutex<Stage>,
    /// Set once it has been asked for its schema, which some providers need before any other call.
    pub has_schema: OnceLock<()>,
    is_lost: AtomicBool,
}

enum Stage {
    Starting(Starting, Runtime),
    Ready(Plugin),
    Failed(String),
    Ended,
}

impl Launcher {
    pub(super) fn new(program: AbsPath, site: &Site<'_>, sockets: &AbsPath, runtime: &Runtime) -> Self {
        let (dir, environment) = (site.dir.clone(), site.client.environment().clone());
        Self { program, dir, environment, sockets: sockets.clone(), runtime: runtime.clone() }
    }

    fn start(&self) -> Stage {
        let mut command = Command::new(self.program.as_path());
        command.current_dir(&self.dir).envs(&self.environment).env("PWD", self.dir.as_str());
        match Starting::new(command, HANDSHAKE, self.sockets.as_path()) {
            Ok(starting) => Stage::Starting(starting, self.runtime.clone()),
            Err(error) => Stage::Failed(error.to_string()),
        }
    }
}

impl Pool {
    pub(super) fn new(launcher: Launcher, most_in_use: Option<usize>) -> Self {
        Self { launcher, most_in_use, processes: Mutex::default() }
    }

    /// The process that nobody has configured, which is started if there is none.
    pub(super) fn spare(&self) -> Arc<Process> {
        let mut processes = self.processes.lock();
        let process = processes.spare.take().unwrap_or_else(|| self.start(&mut processes));
        Arc::clone(processes.spare.insert(process))
    }

    /// A process for the caller alone to configure. One of an earlier pass ends to make room.
    pub(super) fn take(&self) -> Arc<Process> {
        let mut processes = self.processes.lock();
        let process = processes.spare.take().unwrap_or_else(|| self.start(&mut processes));
        processes.taken.push_back(Arc::clone(&process));
        if self.most_in_use.is_some_and(|most| processes.taken.len() > most)
            && let Some(finished) = processes.taken.pop_front()
        {
            drop(processes);
            finished.end();
        }
        process
    }

    fn start(&self, processes: &mut Processes) -> Arc<Process> {
        let stage = Mutex::new(if processes.is_closed { Stage::Ended } else { self.launcher.start() });
        let process = Arc::new(Process { stage, has_schema: OnceLock::new(), is_lost: AtomicBool::new(false) });
        processes.all.push(Arc::clone(&process));
        process
    }

    /// Each completes "The provider …".
    pub(super) fn failures(&self) -> Vec<String> {
        let all = self.processes.lock().all.clone();
        let lost = all.iter().filter(|process| process.is_lost.load(Ordering::SeqCst));
        let mut failures = Vec::from_iter(lost.filter_map(|process| match &*process.stage.lock() {
            Stage::Ready(plugin) => plugin.crash_trace().map(|trace| format!("crashed:\n\n{}", trace.trim_end())),
            Stage::Failed(cause) => Some(format!("did not start: {cause}")),
            Stage::Starting(..) | Stage::Ended => None,
        }));
        failures.dedup();
        failures
    }

    /// Starts no more processes, and gives those that there are.
    pub(super) fn close(&self) -> Vec<Arc<Process>> {
        let closed = Processes { is_closed: true, ..Processes::default() };
        std::mem::replace(&mut *self.processes.lock(), closed).all
    }
}

impl Process {
    pub(super) fn forward(&self, call: Call) {
        match self.connect() {
            Ok((_, client)) => call.forward(&client, || self.is_lost.store(true, Ordering::SeqCst)),
            Err(status) => call.refuse(&status),
        }
    }

    /// Makes a call of the host's own. Protocols 5 and 6 each have a name for the method.
    pub(super) fn ask(&self, [in_5, in_6]: [&str; 2], request: &[u8]) -> Result<Bytes, Status> {
        let (protocol, client) = self.connect()?;
        let method = format!("/tfplugin{protocol}.Provider/{}", if protocol == 5 { in_5 } else { in_6 });
        client.call(&method, request).inspect_err(|status| {
            self.is_lost.fetch_or(status.code == Code::UNAVAILABLE, Ordering::SeqCst);
        })
    }

    /// Waits until it is ready, and gives its protocol and the connection to it.
    pub(super) fn connect(&self) -> Result<(u32, Client), Status> {
        let mut stage = self.stage.lock();
        *stage = match std::mem::replace(&mut *stage, Stage::Ended) {
            Stage::Starting(starting, runtime) => {
                starting.connect(&runtime).map_or_else(|error| Stage::Failed(error.to_string()), Stage::Ready)
            }
            other => other,
        };
        let cause = match &*stage {
            Stage::Ready(plugin) => return Ok((plugin.protocol(), plugin.client().clone())),
            Stage::Failed(cause) => cause,
            Stage::Starting(..) | Stage::Ended => "the engine has ended",
        };
        self.is_lost.store(true, Ordering::SeqCst);
        Err(Status::new(Code::UNAVAILABLE, format!("the provider did not start: {cause}")))
    }

    pub(super) fn end(&self) {
        *self.stage.lock() = Stage::Ended;
    }
}
