//! Passes a signal on to the running programs, unless they got it themselves.
//!
//! Programs stay in Terrane's process group, so that they can use the terminal and are suspended or killed with it.
//! A signal does not say whether it was sent to that group or to Terrane alone. A witness tells: an idle shell in the
//! same group, which survives only a signal that the programs did not get either.

use std::io::{self, IsTerminal, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Pid, WaitId, WaitIdOptions, kill_process, waitid};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Signal;

/// Signals this close together are one: `timeout` and service managers signal a process and then its whole group.
const SAME_REQUEST: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Relay {
    listening: bool,
    witness: Option<Witness>,
    running: Vec<u32>,
    /// The programs that got the first signal as they started, before it was passed on to the others.
    served: Vec<u32>,
    has_passed_on: bool,
}

/// `notify` is called as soon as a signal comes.
pub(super) fn start(relay: &Arc<Mutex<Relay>>, notify: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    relay.lock().listening = true;
    let relay = Arc::clone(relay);
    std::thread::Builder::new().name("signals".to_owned()).spawn(move || {
        while let Some(number) = signals.forever().next() {
            notify();
            std::thread::sleep(SAME_REQUEST);
            signals.pending().for_each(drop);
            relay.lock().pass_on(if number == SIGINT { Signal::Interrupt } else { Signal::Terminate });
        }
    })?;
    Ok(())
}

impl Relay {
    /// Called before a program starts.
    pub(super) fn prepare(&mut self) {
        if self.listening && self.witness.is_none() {
            self.witness = Witness::start().ok();
        }
    }

    /// A signal that came `meanwhile`, during the start, may have missed the program, which has done nothing yet.
    pub(super) fn add(&mut self, id: u32, meanwhile: Option<Signal>) {
        self.running.push(id);
        if let Some(signal) = meanwhile {
            send(id, signal);
            self.served.extend((!self.has_passed_on).then_some(id));
        }
    }

    fn pass_on(&mut self, signal: Signal) {
        let reached_the_group = match self.witness.take() {
            Some(witness) => !witness.answers(),
            None => signal == Signal::Interrupt && io::stdin().is_terminal(),
        };
        self.prepare();
        let owed = self.take_owed();
        if !reached_the_group {
            owed.into_iter().for_each(|id| send(id, signal));
        }
    }

    /// The programs that have yet to get the signal that is being passed on.
    fn take_owed(&mut self) -> Vec<u32> {
        self.has_passed_on = true;
        let served = std::mem::take(&mut self.served);
        self.running.iter().copied().filter(|id| !served.contains(id)).collect()
    }
}

fn send(id: u32, signal: Signal) {
    let signal = match signal {
        Signal::Interrupt => rustix::process::Signal::INT,
        Signal::Terminate => rustix::process::Signal::TERM,
    };
    if let Some(pid) = Pid::from_raw(id.cast_signed()) {
        // A program that has just ended needs no signal.
        let _ = kill_process(pid, signal);
    }
}

pub(super) fn has_ended(child: &Child) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT | WaitIdOptions::NOHANG;
    !matches!(waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(None))
}

/// Leaves the child unreaped, so that its id cannot go to another process while it is still listed.
pub(super) fn remove_once_ended(relay: &Mutex<Relay>, child: &Child) {
    let ended = || waitid(WaitId::Pid(Pid::from_child(child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
    let _ = rustix::io::retry_on_intr(ended);
    relay.lock().running.retain(|&id| id != child.id());
}

/// Answers one question, and ends by itself when Terrane does.
struct Witness(Child);

impl Witness {
    fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r question && echo"]).env_clear().current_dir("/");
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map(Self)
    }

    /// A process with a fatal signal pending runs no more of its code, so the answer does not depend on timing.
    fn answers(mut self) -> bool {
        let answered = self.0.stdin.take().is_some_and(|mut pipe| pipe.write_all(b"\n").is_ok())
            && self.0.stdout.take().is_some_and(|mut pipe| pipe.read_exact(&mut [0]).is_ok());
        let _ = self.0.wait();
        answered
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_was_signalled_at_its_start_is_owed_only_the_next_signal() {
        let (mut relay, mut child) = (Relay::default(), Command::new("sleep").arg("60").spawn().unwrap());
        relay.add(child.id(), Some(Signal::Terminate));
        assert!(!child.wait().unwrap().success());
        assert_eq!([relay.take_owed(), relay.take_owed()], [vec![], vec![child.id()]]);
    }
}
