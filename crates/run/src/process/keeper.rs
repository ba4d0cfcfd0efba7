//! What becomes of the running programs when Terrane alone is killed.
//!
//! An engine whose output nobody reads dies at its next line, with its state unsaved and its lock taken. So a second,
//! idle process of this program, the keeper, holds the reading ends too, and the locks of the working directories.
//! When Terrane is gone, it asks the programs to stop, reads what they print, and keeps the locks until they have ended.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};

/// Makes the program a keeper.
const ARGUMENT: &str = "--keep-programs";

/// A message is one of these, a number, and some open files. With no file, it takes back what the number stood for.
const PROGRAM: u8 = b'p';
const LOCK: u8 = b'l';
/// The programs have had a signal, and a second would make an engine drop everything.
const SIGNALLED: u8 = b's';

const ROOM_FOR_FILES: usize = rustix::cmsg_space!(ScmRights(2));

/// Terrane's side. The keeper starts with the first message, and a run goes on without one that cannot.
#[derive(Default)]
pub(super) struct Keeper(OnceLock<Option<Mutex<UnixStream>>>);

impl Keeper {
    pub(super) fn hold_program(&self, child: &Child) {
        if let (Some(stdout), Some(stderr)) = (&child.stdout, &child.stderr) {
            self.send(PROGRAM, child.id().cast_signed(), &[stdout.as_fd(), stderr.as_fd()]);
        }
    }

    pub(super) fn release_program(&self, child: &Child) {
        self.send(PROGRAM, child.id().cast_signed(), &[]);
    }

    pub(super) fn hold_lock(&self, lock: &File) {
        self.send(LOCK, lock.as_raw_fd(), &[lock.as_fd()]);
    }

    pub(super) fn release_lock(&self, lock: &File) {
        self.send(LOCK, lock.as_raw_fd(), &[]);
    }

    pub(super) fn note_signal(&self) {
        self.send(SIGNALLED, 0, &[]);
    }

    fn send(&self, kind: u8, number: i32, files: &[BorrowedFd<'_>]) {
        let socket = if files.is_empty() { self.0.get() } else { Some(self.0.get_or_init(|| start().ok())) };
        let Some(Some(socket)) = socket else { return };
        let mut room = [MaybeUninit::uninit(); ROOM_FOR_FILES];
        let mut attached = SendAncillaryBuffer::new(&mut room);
        if !files.is_empty() {
            attached.push(SendAncillaryMessage::ScmRights(files));
        }
        let (kind, number, socket) = ([kind], number.to_ne_bytes(), socket.lock());
        let parts = [IoSlice::new(&kind), IoSlice::new(&number)];
        let _ = rustix::io::retry_on_intr(|| sendmsg(&*socket, &parts, &mut attached, SendFlags::empty()));
    }
}

/// In a process group of its own, where no Ctrl-C reaches it.
#[allow(clippy::zombie_processes, reason = "the keeper outlives this process")]
fn start() -> io::Result<Mutex<UnixStream>> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut keeper = Command::new(std::env::current_exe()?);
    keeper.arg(ARGUMENT).env_clear().current_dir("/").process_group(0);
    keeper.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(Mutex::new(ours))
}

/// Does the keeper's work if this process was started as one, and tells whether it was. A program that calls
/// [`Interrupts::listen`](super::Interrupts::listen) must call this first of all.
pub fn serve_as_keeper() -> bool {
    if std::env::args_os().nth(1).is_none_or(|first| first != ARGUMENT) {
        return false;
    }
    let (mut held, mut is_signalled) = (HashMap::new(), false);
    while let Some((kind, number, files)) = receive() {
        is_signalled |= kind == SIGNALLED;
        if files.is_empty() {
            held.remove(&(kind, number))
        } else {
            held.insert((kind, number), files)
        };
    }
    let mut programs = Vec::new();
    for ((_, id), pipes) in held.extract_if(|(kind, _), _| *kind == PROGRAM) {
        let Some(id) = Pid::from_raw(id) else { continue };
        let drain = |pipe| thread::spawn(move || io::copy(&mut File::from(pipe), &mut io::sink()));
        programs.push((id, pipes.into_iter().map(drain).collect::<Vec<_>>()));
        if !is_signalled {
            let _ = kill_process(id, Signal::TERM);
        }
    }
    // What a program left in the background may hold its pipes, and one that nobody reaps keeps its id.
    while programs.iter().any(|(id, pipes)| test_kill_process(*id).is_ok() && pipes.iter().any(|it| !it.is_finished()))
    {
        thread::sleep(Duration::from_millis(5));
    }
    true
}

/// `None` once Terrane is gone.
fn receive() -> Option<(u8, i32, Vec<OwnedFd>)> {
    let (mut kind, mut number, mut room) = ([0], [0; 4], [MaybeUninit::uninit(); ROOM_FOR_FILES]);
    let mut attached = RecvAncillaryBuffer::new(&mut room);
    let mut parts = [IoSliceMut::new(&mut kind), IoSliceMut::new(&mut number)];
    let received = rustix::io::retry_on_intr(|| recvmsg(io::stdin(), &mut parts, &mut attached, RecvFlags::WAITALL));
    let files = attached.drain().filter_map(|message| match message {
        RecvAncillaryMessage::ScmRights(files) => Some(files),
        _ => None,
    });
    (received.ok()?.bytes > 0).then(|| (kind[0], i32::from_ne_bytes(number), files.flatten().collect()))
}
