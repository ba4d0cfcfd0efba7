//! Ctrl-C and SIGTERM. An engine that gets one signal saves its state and stops; one that gets two drops everything.
//! Each running program must therefore get each of the user's signals exactly once.

use std::fs::File;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::keeper::Keeper;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    Terminate,
}

impl Signal {
    /// The status with which a shell reports a program that this signal ended.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Interrupt => 130,
            Self::Terminate => 143,
        }
    }
}

/// Whether the user has asked this process to stop. It catches nothing until [`Interrupts::listen`] is called.
#[derive(Default)]
pub struct Interrupts {
    /// The number of the last signal, or 0.
    received: Arc<AtomicUsize>,
    relay: Arc<Mutex<super::relay::Relay>>,
    keeper: OnceLock<Arc<Keeper>>,
}

/// A lock that, if this process is killed, lasts until the running programs have ended.
pub(crate) struct KeptLock {
    file: File,
    keeper: Option<Arc<Keeper>>,
}

impl Drop for KeptLock {
    fn drop(&mut self) {
        // Closing it would leave it locked until the keeper has closed it too.
        let _ = self.file.unlock();
        self.keeper.iter().for_each(|keeper| keeper.release_lock(&self.file));
    }
}

impl Interrupts {
    /// From now on a signal does not end the process: running programs get it, and no other starts. Call this once,
    /// after any prompt of Terrane's own.
    pub fn listen(&self) -> io::Result<()> {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, Arc::clone(&self.received), signal as usize)?;
        }
        let keeper = Arc::clone(self.keeper.get_or_init(Arc::default));
        super::relay::start(&self.relay, move || keeper.note_signal())
    }

    pub(crate) fn keep_lock(&self, file: File) -> KeptLock {
        KeptLock { keeper: self.keeper.get().cloned().inspect(|keeper| keeper.hold_lock(&file)), file }
    }

    pub fn received(&self) -> Option<Signal> {
        match self.received.load(Ordering::SeqCst) as i32 {
            SIGINT => Some(Signal::Interrupt),
            SIGTERM => Some(Signal::Terminate),
            _ => None,
        }
    }

    /// Fails once a signal has come.
    pub(crate) fn check(&self) -> Result<(), Signal> {
        self.received().map_or(Ok(()), Err)
    }

    /// Waits for `duration`, or until a signal comes.
    pub(crate) fn sleep(&self, duration: Duration) -> Result<(), Signal> {
        let start = Instant::now();
        while let Some(left) = duration.checked_sub(start.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(Duration::from_millis(50)));
        }
        self.check()
    }

    /// Starts a program that signals are passed on to, unless one has already come.
    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        self.relay.lock().prepare();
        self.check().map_err(|_| io::ErrorKind::Interrupted)?;
        command.spawn().inspect(|child| {
            self.keeper.get().inspect(|keeper| keeper.hold_program(child));
            let mut relay = self.relay.lock();
            let meanwhile = self.received();
            // The program gets it before the relay's thread has told the keeper.
            self.keeper.get().filter(|_| meanwhile.is_some()).inspect(|keeper| keeper.note_signal());
            relay.add(child.id(), meanwhile);
        })
    }

    pub(super) fn wait(&self, child: &mut Child) -> io::Result<ExitStatus> {
        super::relay::remove_once_ended(&self.relay, child);
        self.keeper.get().inspect(|keeper| keeper.release_program(child));
        child.wait()
    }
}
