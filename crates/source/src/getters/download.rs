//! Packages that arrive as one file, from wherever. An entry is named after the file's hash.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use paths::AbsPath;

use super::Fetch;
use crate::archive::{Format, MAX_BYTES, TOO_MANY_BYTES, Unpacked};
use crate::checksum::Checksum;
use crate::store::{Bucket, Shelf};
use crate::{FetchError, Progress, Url};

/// The parameters that are about the file, and are not sent.
pub(super) const FILE_PARAMETERS: [&str; 2] = ["archive", "checksum"];

pub(super) struct Download<'a> {
    pub url: &'a Url,
    /// Without one, the package holds the file itself.
    pub format: Option<Format>,
    /// With one, a file that the store has is not downloaded again.
    pub checksum: Option<Checksum>,
}

impl Download<'_> {
    fn entry_name(&self, checksum: &Checksum) -> String {
        format!("{}.{}", checksum.hex(), self.format.map_or("file", Format::name))
    }
}

impl Fetch<'_> {
    pub(super) fn download_of<'u>(&self, url: &'u Url) -> Result<Download<'u>, FetchError> {
        let fault = "must be md5, sha1, sha256 or sha512, a colon, and all of the hash's digits";
        let read = |text: &str| match text.strip_prefix("file:") {
            Some(list) => self.listed_checksum(list, url),
            None => Checksum::parse(text).ok_or(FetchError::Parameter { name: "checksum", fault }),
        };
        let checksum = url.parameter("checksum").filter(|text| !text.is_empty()).map(read).transpose()?;
        Ok(Download { url, format: Format::of(url)?, checksum })
    }

    /// A directory is used where it is, and an archive is unpacked.
    pub(super) fn local(&self, path: &AbsPath, url: &Url) -> Result<AbsPath, FetchError> {
        if path.as_path().is_dir() {
            return Ok(path.clone());
        }
        match (self.download_of(url)?, File::open(path)) {
            (download @ Download { format: Some(_), .. }, Ok(file)) => self.download(&download, || Ok(file)),
            _ => Err(FetchError::Location("there is no such directory")),
        }
    }

    pub(super) fn download<R: Read>(
        &self,
        download: &Download<'_>,
        open: impl FnOnce() -> Result<R, FetchError>,
    ) -> Result<AbsPath, FetchError> {
        let shelf = self.downloads(download.url)?;
        let _lock = shelf.lock()?;
        if let Some(entry) = download.checksum.as_ref().and_then(|it| shelf.find(&download.entry_name(it))) {
            return Ok(entry);
        }
        let mut file = self.receive(open()?, &shelf)?;
        let name = match &download.checksum {
            Some(expected) => expected.verify(&file).map(|()| download.entry_name(expected))?,
            None => download.entry_name(&Checksum::of(&file)?),
        };
        file.rewind()?;
        shelf.build(&name, |dir| match download.format {
            Some(format) => format.unpack(file, dir),
            None => Unpacked::new(dir).add_file(download.url.path().rsplit('/').next().unwrap_or_default(), 0, file),
        })
    }

    pub(super) fn downloads(&self, url: &Url) -> io::Result<Shelf> {
        self.store.shelf(Bucket::Downloads, &url.origin())
    }

    /// All of `body`, in a file that has no name and so cannot be left behind.
    pub(super) fn receive(&self, mut body: impl Read, shelf: &Shelf) -> Result<File, FetchError> {
        let (mut file, mut chunk, mut total) = (tempfile::tempfile_in(&shelf.dir)?, vec![0; 1 << 16], 0);
        loop {
            let length = match body.read(&mut chunk) {
                Ok(0) => return Ok(file.rewind().map(|()| file)?),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
                read => read.map_err(FetchError::Download)?,
            };
            total += length as u64;
            if total > MAX_BYTES {
                return Err(TOO_MANY_BYTES);
            }
            self.caller.report(&self.name, Progress::Received(length as u64)).map_err(FetchError::Download)?;
            file.write_all(&chunk[..length])?;
        }
    }
}
