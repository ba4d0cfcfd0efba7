//! Reads a program's two output streams as they come, in whole lines.

use std::io::{self, Read};
use std::process::{ChildStderr, ChildStdout};

use crate::Stream;

pub(super) type Take<'a> = &'a (dyn Fn(Stream, &[u8]) + Sync);

/// A longer line is passed on in pieces.
const MAX_LINE: usize = 8 << 20;

/// Hands what arrives to `take` until both pipes are closed, or they are quiet and `is_over`. Half a line is held
/// back unless the program pauses.
#[cfg(unix)]
pub(super) fn drain(
    stdout: ChildStdout,
    stderr: ChildStderr,
    take: Take<'_>,
    is_over: impl Fn() -> bool,
) -> io::Result<()> {
    use std::fs::File;
    use std::os::fd::OwnedFd;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    let pipes = [(Stream::Stdout, OwnedFd::from(stdout)), (Stream::Stderr, OwnedFd::from(stderr))];
    let mut open = Vec::from(pipes.map(|(stream, pipe)| Lines::new(stream, File::from(pipe))));
    while !open.is_empty() {
        let mut polled: Vec<_> = open.iter().map(|lines| PollFd::new(&lines.pipe, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| poll(&mut polled, Some(&PAUSE)))?;
        let ready: Vec<bool> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();
        if !ready.contains(&true) {
            open.iter_mut().for_each(|lines| lines.flush(take));
            if is_over() {
                break;
            }
        }
        let mut ready = ready.into_iter();
        open.retain_mut(|lines| ready.next() != Some(true) || lines.read(take));
    }
    Ok(())
}

/// Without `poll`, a pause cannot be told from the end of a read.
#[cfg(not(unix))]
pub(super) fn drain(stdout: ChildStdout, stderr: ChildStderr, take: Take<'_>, _: impl Fn() -> bool) -> io::Result<()> {
    fn pump(mut lines: Lines<impl Read>, take: Take<'_>) {
        while lines.read(take) {
            lines.flush(take);
        }
    }
    std::thread::scope(|scope| {
        scope.spawn(|| pump(Lines::new(Stream::Stderr, stderr), take));
        pump(Lines::new(Stream::Stdout, stdout), take);
    });
    Ok(())
}

struct Lines<R> {
    stream: Stream,
    pipe: R,
    /// The start of a line whose end has not come.
    held: Vec<u8>,
}

impl<R: Read> Lines<R> {
    fn new(stream: Stream, pipe: R) -> Self {
        Self { stream, pipe, held: Vec::new() }
    }

    /// Reads once, and tells whether the pipe is still open.
    fn read(&mut self, take: Take<'_>) -> bool {
        let mut buffer = [0; 16 << 10];
        let fresh = match self.pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return true,
            Ok(0) | Err(_) => {
                self.flush(take);
                return false;
            }
            Ok(count) => &buffer[..count],
        };
        let (whole, rest) = fresh.split_at(fresh.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1));
        self.held.extend_from_slice(whole);
        if !whole.is_empty() || self.held.len() > MAX_LINE {
            self.flush(take);
        }
        self.held.extend_from_slice(rest);
        true
    }

    fn flush(&mut self, take: Take<'_>) {
        if !self.held.is_empty() {
            take(self.stream, &self.held);
            self.held.clear();
        }
    }
}
