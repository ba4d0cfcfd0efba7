//! How many threads there is room for, and parallel work for a caller that holds a lock. A thread of rayon's takes up
//! other work while it waits, which may need the same lock, so that work gets threads of its own.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use parking_lot::Mutex;

/// For each thread that parses or evaluates. Only the pages that are used take memory.
pub const STACK_SIZE: usize = 16 << 20;

/// The allocators reserve addresses for each thread too, and the threads of several pools may be there at once.
#[cfg(unix)]
const ADDRESSES_PER_THREAD: u64 = 512 << 20;

/// How many files one thread takes in a row. Threads that write to the same directory wait for each other.
const FILES_IN_A_ROW: usize = 256;

/// `wanted`, or as many of them as `ulimit -v` leaves room for.
pub fn affordable(wanted: usize) -> usize {
    #[cfg(unix)]
    if let Some(addresses) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return usize::try_from(addresses / ADDRESSES_PER_THREAD).map_or(wanted, |room| wanted.min(room.max(1)));
    }
    wanted
}

pub fn processors() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// What `work` gives for each item, in order. It runs on at most so many new `threads`, and on this one only if none
/// can be started.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
    let take_turns = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let own = Vec::from_iter(indexes.map_while(|index| Some((index, work(items.get(index)?)))));
        done.lock().extend(own);
    };
    thread::scope(|scope| {
        for _ in 0..affordable(threads).min(items.len()) {
            let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, take_turns);
        }
    });
    take_turns();
    let mut done = done.into_inner();
    done.sort_unstable_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// As [`map`], on as many threads as pay when the `work` on each item is that of copying a file. None does for a few.
pub fn map_files<T: Sync, R: Send, E: Send>(
    files: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let in_a_row = |files: &&[T]| files.iter().map(&work).collect::<Result<Vec<R>, E>>();
    if files.len() <= FILES_IN_A_ROW {
        return in_a_row(&files);
    }
    let rows = map(&Vec::from_iter(files.chunks(FILES_IN_A_ROW)), processors(), in_a_row);
    Ok(rows.into_iter().collect::<Result<Vec<_>, E>>()?.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn the_threads_work_at_once_and_are_no_more_than_asked_for() {
        let all_three = Barrier::new(3);
        let results = map(&Vec::from_iter(0..30), 3, |&item| (all_three.wait(), item, thread::current().id()));
        assert!(results.iter().map(|(_, item, _)| *item).eq(0..30));
        assert_eq!(results.iter().map(|(.., id)| id).collect::<HashSet<_>>().len(), 3);
    }

    #[test]
    fn many_files_keep_their_order_and_the_first_failure_is_told() {
        let files = Vec::from_iter(0..2000);
        assert_eq!(map_files(&files, |&file| Ok::<_, ()>(file)), Ok(files.clone()));
        assert_eq!(map_files(&files, |&file| if file % 700 == 699 { Err(file) } else { Ok(()) }), Err(699));
    }
}
