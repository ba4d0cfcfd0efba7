//! A process that one connection has configured.
//!
//! An `apply` that plans first configures every provider twice, and never says that it is done with the first. With many
//! aliases, that would take twice the memory. So an idle process that has only read and planned is ended when the same
//! configuration comes again. Should that have been another alias after all, it is started again at its next call.

use std::sync::Arc;

use parking_lot::Mutex;
use plugin::Bytes;
use plugin::grpc::{Call, Code, Status};
use plugin::wire::Message;

use super::Hosted;
use super::pool::Process;

/// Up to this many are simply left running.
const FEW: usize = 3;
const CONFIGURE: [&str; 2] = ["Configure", "ConfigureProvider"];
/// How the names of the calls begin that leave nothing behind in a process. An ephemeral resource is counted apart.
const SELF_CONTAINED: [&str; 13] = [
    "Call",
    "Close",
    "Configure",
    "Get",
    "Import",
    "Move",
    "OpenEphemeral",
    "Plan",
    "Prepare",
    "Read",
    "Renew",
    "Upgrade",
    "Validate",
];

pub(super) struct Configured {
    request: Bytes,
    state: Mutex<State>,
}

struct State {
    /// `None` after it was ended.
    process: Option<Arc<Process>>,
    /// Calls in flight, and ephemeral resources that are open.
    busy: usize,
    has_worked: bool,
    must_stay: bool,
}

impl Configured {
    /// For the connection on which `request` has come to configure a provider.
    pub(super) fn new(hosted: &Hosted, request: Bytes) -> Arc<Self> {
        let earlier = hosted.configured.lock().clone();
        if hosted.configures_twice && earlier.len() > FEW {
            earlier.iter().filter(|other| other.request == request).find(|other| other.end_if_done());
        }
        let state = State { process: Some(hosted.pool.take()), busy: 0, has_worked: false, must_stay: false };
        let configured = Arc::new(Self { request, state: Mutex::new(state) });
        hosted.configured.lock().push(Arc::clone(&configured));
        configured
    }

    pub(super) fn serve(&self, hosted: &Hosted, method: &str, call: Call) {
        if matches!(method, "Stop" | "StopProvider") && self.state.lock().process.is_none() {
            return call.answer(|_| Ok([]));
        }
        match self.begin(hosted, method) {
            Ok(process) => hosted.forward(call, &process),
            Err(status) => return call.refuse(&status),
        }
        let ended = match method {
            "OpenEphemeralResource" => 0,
            "CloseEphemeralResource" => 2,
            _ => 1,
        };
        let mut state = self.state.lock();
        state.busy = state.busy.saturating_sub(ended);
    }

    fn begin(&self, hosted: &Hosted, method: &str) -> Result<Arc<Process>, Status> {
        let mut state = self.state.lock();
        let process = match state.process.clone() {
            Some(process) => process,
            None => self.start_again(hosted).inspect(|_| state.must_stay = true)?,
        };
        state.must_stay |= !SELF_CONTAINED.iter().any(|start| method.starts_with(start));
        state.has_worked |= !CONFIGURE.contains(&method);
        state.busy += 1;
        Ok(Arc::clone(state.process.insert(process)))
    }

    fn start_again(&self, hosted: &Hosted) -> Result<Arc<Process>, Status> {
        const DIAGNOSTICS: u32 = 1;
        const SEVERITY: u32 = 1;
        const WARNING: u64 = 2;
        let process = hosted.pool.take();
        hosted.schema.prepare(&hosted.pool, &process)?;
        let answer = process.ask(CONFIGURE, &self.request)?;
        for diagnostic in Message::parse(&answer)?.repeated(DIAGNOSTICS) {
            if diagnostic.message()?.integer(SEVERITY) != WARNING {
                process.end();
                return Err(Status::new(Code::UNAVAILABLE, "the provider no longer accepts its configuration"));
            }
        }
        Ok(process)
    }

    fn end_if_done(&self) -> bool {
        let mut state = self.state.lock();
        let is_done = state.has_worked && state.busy == 0 && !state.must_stay;
        state.process.take_if(|_| is_done).inspect(|process| process.end()).is_some()
    }
}
