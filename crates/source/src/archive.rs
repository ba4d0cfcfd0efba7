//! Unpacking archives that anyone may have made.
//!
//! As with the engines, an archive gives only directories and regular files: a link becomes a file that leads nowhere.
//! So no entry can be written through another.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek};

use paths::AbsPath;
use ruzstd::decoding::StreamingDecoder;

use crate::{FetchError, Url};

/// Of a download, and again of what it unpacks to.
pub(crate) const MAX_BYTES: u64 = 2 << 30;
pub(crate) const TOO_MANY_BYTES: FetchError = FetchError::TooLarge("2 GiB");
const MAX_ENTRIES: usize = 200_000;
const TOO_MANY_ENTRIES: FetchError = FetchError::TooLarge("200,000 files");
const MAX_PATH: usize = 4096;
const MAX_LEVELS: usize = 100;
/// Of what comes before a file in a tar, which is read into memory.
const MAX_HEADERS: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Zip,
    Tar,
    TarGzip,
    TarBzip2,
    TarXz,
    TarZstd,
}

/// The first for each format is its name.
const EXTENSIONS: [(&str, Format); 10] = [
    ("zip", Format::Zip),
    ("tar", Format::Tar),
    ("tar.gz", Format::TarGzip),
    ("tgz", Format::TarGzip),
    ("tar.bz2", Format::TarBzip2),
    ("tbz2", Format::TarBzip2),
    ("tar.xz", Format::TarXz),
    ("txz", Format::TarXz),
    ("tar.zst", Format::TarZstd),
    ("tzst", Format::TarZstd),
];

impl Format {
    /// What the `archive` parameter says, or else the extension. `None` for what is no archive.
    pub(crate) fn of(url: &Url) -> Result<Option<Self>, FetchError> {
        let find = |name: &str| {
            let has = |extension| name.strip_suffix(extension).is_some_and(|stem: &str| stem.ends_with('.'));
            EXTENSIONS.into_iter().find(|&(extension, _)| has(extension)).map(|(_, format)| format)
        };
        match url.parameter("archive") {
            None | Some("") => Ok(find(&url.path())),
            Some("false" | "False" | "FALSE" | "f" | "F" | "0") => Ok(None),
            Some(named) => find(&format!(".{named}")).map(Some).ok_or(FetchError::Parameter {
                name: "archive",
                fault: "must be zip, tar, tar.gz, tar.bz2, tar.xz, tar.zst or false",
            }),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        EXTENSIONS.into_iter().find(|&(_, format)| format == self).map_or("", |(name, _)| name)
    }

    pub(crate) fn unpack(self, archive: File, dir: &AbsPath) -> Result<(), FetchError> {
        let (archive, mut output) = (BufReader::new(archive), Unpacked::new(dir));
        let outcome = match self {
            Self::Zip => output.add_zip(archive),
            Self::Tar => output.add_tar(archive),
            Self::TarGzip => output.add_tar(flate2::bufread::MultiGzDecoder::new(archive)),
            Self::TarBzip2 => output.add_tar(bzip2::bufread::MultiBzDecoder::new(archive)),
            Self::TarXz => output.add_tar(lzma_rust2::XzReader::new(archive, true)),
            Self::TarZstd => expand_zstd(archive, dir).and_then(|tar| output.add_tar(BufReader::new(tar))),
        };
        outcome.map_err(|error| match error {
            FetchError::Store(cause) => FetchError::Damaged { kind: self.name(), cause },
            other => other,
        })
    }
}

/// A directory that is filled with files whose names and sizes are not to be trusted.
pub(crate) struct Unpacked<'a> {
    dir: &'a AbsPath,
    bytes: u64,
    entries: usize,
}

impl<'a> Unpacked<'a> {
    pub(crate) fn new(dir: &'a AbsPath) -> Self {
        Self { dir, bytes: 0, entries: 0 }
    }

    fn add_zip(&mut self, archive: impl Read + Seek) -> Result<(), FetchError> {
        let mut archive = zip::ZipArchive::new(archive).map_err(io::Error::from)?;
        if archive.len() > MAX_ENTRIES {
            return Err(TOO_MANY_ENTRIES);
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(io::Error::from)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if entry.is_dir() {
                fs::create_dir_all(self.admit(&name)?)?;
            } else {
                self.expect(entry.size())?;
                self.add_file(&name, entry.unix_mode().unwrap_or(0), entry)?;
            }
        }
        Ok(())
    }

    fn add_tar(&mut self, archive: impl Read) -> Result<(), FetchError> {
        // Headers count too: they can be of any length, and no file shows for them.
        let ration = Cell::new(MAX_HEADERS);
        let mut archive = tar::Archive::new(Rationed { reader: archive.take(MAX_BYTES), ration: &ration });
        for entry in archive.entries()? {
            let mut entry = entry?;
            ration.set(u64::MAX);
            let (name, kind) = (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.header().entry_type());
            if kind.is_dir() || name.ends_with('/') {
                fs::create_dir_all(self.admit(&name)?)?;
            } else if !kind.is_pax_global_extensions() {
                self.expect(entry.size())?;
                self.add_file(&name, entry.header().mode().unwrap_or(0), &mut entry)?;
            }
            ration.set(MAX_HEADERS);
        }
        // The compressor's own checksum comes last.
        let mut rest = archive.into_inner().reader;
        io::copy(&mut rest, &mut io::sink())?;
        match (rest.limit(), self.entries) {
            (0, _) => Err(TOO_MANY_BYTES),
            (_, 0) => Err(io::Error::other("it is empty").into()),
            _ => Ok(()),
        }
    }

    /// Of `mode`, only whether the file is executable is kept.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub(crate) fn add_file(&mut self, name: &str, mode: u32, contents: impl Read) -> Result<(), FetchError> {
        let path = self.admit(name)?;
        fs::create_dir_all(path.dir())?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if mode & 0o111 == 0 { 0o666 } else { 0o777 });
        let mut file = options.write(true).create(true).truncate(true).open(path)?;
        self.bytes += io::copy(&mut contents.take(MAX_BYTES - self.bytes + 1), &mut file)?;
        self.expect(0)
    }

    /// Refuses a size that is declared before anything is written.
    fn expect(&self, size: u64) -> Result<(), FetchError> {
        if self.bytes.saturating_add(size) > MAX_BYTES { Err(TOO_MANY_BYTES) } else { Ok(()) }
    }

    /// Counts an entry, and gives its place.
    fn admit(&mut self, name: &str) -> Result<AbsPath, FetchError> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(TOO_MANY_ENTRIES);
        } else if name.len() > MAX_PATH {
            return Err(FetchError::TooLarge("4,096 bytes in a file's name"));
        } else if name.matches('/').count() > MAX_LEVELS {
            return Err(FetchError::TooLarge("100 levels of directories"));
        }
        let path = self.dir.join(name.trim_start_matches('/'));
        if name.split(['/', '\\']).any(|part| part == "..") || !path.is_within(self.dir) {
            return Err(FetchError::Escapes(name.to_owned()));
        }
        // The directories that a name implies count too.
        self.entries += path.ancestors().skip(1).take_while(|dir| !dir.as_path().exists()).count();
        Ok(path)
    }
}

/// Fails once its ration is used up, which can be renewed while another holds the reader.
struct Rationed<'a, R> {
    reader: R,
    ration: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let left = self.ration.get().checked_sub(count as u64);
        self.ration.set(left.ok_or_else(|| io::Error::other("a file's header is larger than the limit of 1 MiB"))?);
        Ok(count)
    }
}

/// The decoder reads one frame, and a file may have many.
fn expand_zstd(mut archive: impl BufRead, dir: &AbsPath) -> Result<File, FetchError> {
    let (mut tar, mut room) = (tempfile::tempfile_in(dir)?, MAX_BYTES);
    while room > 0 && !archive.fill_buf()?.is_empty() {
        let frame = StreamingDecoder::new(&mut archive).map_err(io::Error::other)?;
        room -= io::copy(&mut frame.take(room), &mut tar)?;
    }
    tar.rewind()?;
    Ok(tar)
}
