//! Reading a file, whatever stands at its path.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The largest file that is read into memory.
const MAX_FILE_SIZE: u64 = 256 << 20;

/// The bytes, and what the file was like before they were read.
pub fn read_file(path: &Path) -> io::Result<(Vec<u8>, Metadata)> {
    let metadata = fs::metadata(path)?;
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
        return Err(io::Error::other("it is a pipe, which may never end and can be read only once"));
    }
    Ok((read_up_to_limit(path, metadata.len())?, metadata))
}

/// As [`read_file`], for one that is read in pieces. Only a device has a limit, since it may never end.
pub fn open_file(path: &Path) -> io::Result<(Box<dyn Read>, Metadata)> {
    match fs::metadata(path)? {
        metadata if metadata.is_file() => Ok((Box::new(File::open(path)?), metadata)),
        _ => read_file(path).map(|(bytes, metadata)| (Box::new(Cursor::new(bytes)) as _, metadata)),
    }
}

/// Whether this is `/dev/stdin` or the shell's `<(…)`. What is read of one is gone for any other program.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdin", "/dev/fd", "/proc/self/fd"].iter().any(|streams| path.starts_with(streams))
}

/// For a file that the command line may name. A stream belongs to the process, and gives each reader the same.
pub fn read_file_or_stream(path: &Path) -> io::Result<Vec<u8>> {
    static STREAMS: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());
    if !is_stream(path) {
        return Ok(read_file(path)?.0);
    }
    let mut streams = STREAMS.lock().unwrap_or_else(PoisonError::into_inner);
    if !streams.contains_key(path) {
        streams.insert(path.to_owned(), read_up_to_limit(path, 0)?);
    }
    Ok(streams[path].clone())
}

fn read_up_to_limit(path: &Path, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= MAX_FILE_SIZE {
        bytes.reserve_exact(expected as usize + 1);
        File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    }
    if expected.max(bytes.len() as u64) > MAX_FILE_SIZE {
        let fault = format!("it is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, fault));
    }
    Ok(bytes)
}
