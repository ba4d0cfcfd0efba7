//! Terragrunt's lists of the files that it copied. Terrane keeps the same lists, so that either tool removes a stale
//! file whichever copied it.
//!
//! A manifest is a stream in Go's gob encoding: a description of the type `{Path string; IsDir bool}`, then one
//! message for each absolute path. A directory's entry points to a manifest of the same name inside it.

use std::collections::BTreeSet;

use paths::AbsPath;

use crate::Error;
use crate::files;

const TYPE_DESCRIPTION: &[u8] =
    b"\x31\x7f\x03\x01\x01\x11fileManifestEntry\x01\xff\x80\x00\x01\x02\x01\x04Path\x01\x0c\x00\x01\x05IsDir\x01\x02\x00\x00\x00";
/// The number that the description gives the type, doubled as gob doubles a positive integer.
const TYPE_NUMBER: usize = 128;

pub(crate) struct Manifest {
    path: AbsPath,
    /// The manifests of subdirectories. Terrane lists everything in the top one.
    nested: Vec<AbsPath>,
    pub files: BTreeSet<AbsPath>,
}

impl Manifest {
    /// A missing or damaged manifest lists nothing, and no entry can name a file outside its directory.
    pub(crate) fn read(path: AbsPath) -> Result<Self, Error> {
        let mut manifest = Self { path: path.clone(), nested: Vec::new(), files: BTreeSet::new() };
        let mut pending = vec![path];
        while let Some(path) = pending.pop() {
            let (bytes, dir) = (files::read(&path)?.unwrap_or_default(), path.dir());
            for (entry, is_dir) in entries(&bytes).filter(|(entry, _)| *entry != dir && entry.is_within(&dir)) {
                if is_dir {
                    manifest.nested.push(entry.join(path.name()));
                    pending.push(entry.join(path.name()));
                } else {
                    manifest.files.insert(entry);
                }
            }
        }
        Ok(manifest)
    }

    pub(crate) fn replace(&mut self, files: BTreeSet<AbsPath>) -> Result<(), Error> {
        if files == self.files {
            return Ok(());
        }
        let mut stream = TYPE_DESCRIPTION.to_vec();
        for file in &files {
            let mut message = Vec::new();
            put_number(TYPE_NUMBER, &mut message);
            message.push(1);
            put_counted(file.as_str().as_bytes(), &mut message);
            message.push(0);
            put_counted(&message, &mut stream);
        }
        files::write(&self.path, &stream)?;
        self.files = files;
        self.nested.drain(..).try_for_each(|nested| files::remove(&nested))
    }
}

fn entries(mut stream: &[u8]) -> impl Iterator<Item = (AbsPath, bool)> {
    std::iter::from_fn(move || take_counted(&mut stream)).filter_map(|mut message| {
        // An odd number introduces the description of a type. Each field is then preceded by a step in field numbers.
        let is_entry = take_number(&mut message)? % 2 == 0 && take_number(&mut message)? == 1;
        let path = take_counted(&mut message).filter(|_| is_entry)?;
        Some((AbsPath::new(str::from_utf8(path).ok()?).ok()?, message.starts_with(&[1, 1])))
    })
}

/// A small number is one byte. Another is its negated length in bytes, then those bytes, the highest first.
fn put_number(number: usize, out: &mut Vec<u8>) {
    let bytes = number.to_be_bytes();
    let bytes = &bytes[(number.leading_zeros() as usize / 8).min(bytes.len() - 1)..];
    out.extend((number >= 128).then_some((bytes.len() as u8).wrapping_neg()));
    out.extend(bytes);
}

fn take_number(input: &mut &[u8]) -> Option<usize> {
    let first = *input.split_off_first()?;
    if first < 128 {
        return Some(first.into());
    }
    let bytes = input.split_off(..usize::from(first.wrapping_neg()))?;
    Some(bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

fn put_counted(bytes: &[u8], out: &mut Vec<u8>) {
    put_number(bytes.len(), out);
    out.extend(bytes);
}

fn take_counted<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_number(input)?;
    input.split_off(..length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_writes() {
        let stream =
            [TYPE_DESCRIPTION, b"\x0b\xff\x80\x01\x04/w/d\x01\x01\x00\x09\xff\x80\x01\x04/w/f\x00\x09\xff"].concat();
        let read: Vec<_> = entries(&stream).map(|(path, is_dir)| (path.to_string(), is_dir)).collect();
        assert_eq!(read, [("/w/d".to_owned(), true), ("/w/f".to_owned(), false)]);
    }

    #[test]
    fn numbers_are_gobs() {
        for (number, encoded) in [(0, &b"\x00"[..]), (127, b"\x7f"), (128, b"\xff\x80"), (256, b"\xfe\x01\x00")] {
            let mut written = Vec::new();
            put_number(number, &mut written);
            assert_eq!((&*written, take_number(&mut &*written)), (encoded, Some(number)));
        }
    }
}
