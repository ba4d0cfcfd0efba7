//! Reading a whole file, whatever stands at its path.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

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

/// For a file that the command line may name, so that `/dev/stdin` and the shell's `<(…)` do too.
pub fn read_file_or_stream(path: &Path) -> io::Result<Vec<u8>> {
    let is_stream = ["/dev/stdin", "/dev/fd", "/proc/self/fd"].iter().any(|streams| path.starts_with(streams));
    if is_stream { read_up_to_limit(path, 0) } else { Ok(read_file(path)?.0) }
}

fn read_up_to_limit(path: &Path, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= MAX_FILE_SIZE {
        bytes.reserve_exact(expected as usize + 1);
        File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    }
    if expected.max(bytes.len() as u64) > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(bytes)
}
