use std::io::{Cursor, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use tar::{EntryType, Header};

use crate::world::World;

/// Made by `tar -cJ`.
const TAR_XZ: &str = "\
    /Td6WFoAAATm1rRGAgAhARYAAAB0L+Wj4Cf/AGpdADMaSda2OCGvAe5uBXM7wPyAzzewPOPWyN6HLVLVSnVPSo/lDvCqTnd3+wIoKGAbjjy7YX3z\
    339jxdjcndaIKJ6dnv5XCuzDboBHT8lsgQiRHIDJaYLDRudWSEq/ymH+ohDCO96SmMN0bAAAAACufYcEsyuWmwABhgGAUAAAI5I5t7HEZ/sCAAAA\
    AARZWg==";

/// An entry as it is given, however wrong.
fn entry(name: &str, kind: EntryType, size: u64, contents: &str) -> Vec<u8> {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_mode(0o4755);
    if kind.is_symlink() {
        header.set_link_name(contents).unwrap();
    }
    header.set_cksum();
    let mut bytes = [&header.as_bytes()[..], if kind.is_symlink() { &[][..] } else { contents.as_bytes() }].concat();
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

fn file(name: &str) -> Vec<u8> {
    entry(name, EntryType::Regular, 6, "packed")
}

pub(crate) fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    all(flate2::read::GzEncoder::new(bytes, Default::default()))
}

/// `source` starts with the archive's name. Whatever happens, the store is all that is written to.
#[track_caller]
fn check(source: &str, archive: &[u8], expected: &str) {
    let world = World::new();
    world.write(&format!("in/{}", source.split(['?', '/']).next().unwrap()), archive);
    let found = world.read(&format!("in/{source}"));
    assert!(found.starts_with(expected), "{source}: {found}");
    assert_eq!(world.shell("find . -name '.tmp*' -o -name escaped -o -type l -o -type f -perm -4000"), "");
}

#[test]
fn formats() {
    let tar = file("./file");
    let zstd = |bytes| ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest);
    for (source, archive) in [
        ("m.zip", zip(&[("file", "packed")])),
        ("m.tar", tar.clone()),
        ("m.tar.gz", gzip(&tar)),
        ("m?archive=tgz", gzip(&tar)),
        ("m.tar.bz2", all(bzip2::read::BzEncoder::new(&tar[..], Default::default()))),
        ("m.txz", BASE64_STANDARD.decode(TAR_XZ).unwrap()),
        ("m.tar.zst", [zstd(&tar[..512]), zstd(&tar[512..])].concat()),
    ] {
        check(source, &archive, "packed");
    }
    check("m?archive=rar", &tar, "the `archive` parameter must be zip, tar,");
}

#[test]
fn damage_is_an_error() {
    let whole = gzip(&[file("file"), vec![0; 1024]].concat());
    check("m.tgz", &whole[..whole.len() - 4], "it cannot be unpacked as tar.gz");
    check("m.zip", b"<html>Please sign in</html>", "it cannot be unpacked as zip");
    check("m.tar", b"", "it cannot be unpacked as tar: it is empty");
}

#[test]
fn nothing_is_written_outside() {
    check("m.tar", &file("../escaped"), r#"it holds "../escaped", which would lie outside its directory"#);
    check("m.zip", &zip(&[("a/../../../../escaped", "")]), "it holds");
    check("m.zip", &zip(&[("..\\escaped", "")]), "it holds");
    check("m.tar", &file("/file"), "packed");
    let through_link = [entry("link", EntryType::Symlink, 0, ".."), file("link/escaped")].concat();
    check("m.tar", &through_link, "it cannot be unpacked");
}

#[test]
fn a_size_past_the_limit_is_refused_before_it_is_written() {
    check("m.tgz", &gzip(&entry("file", EntryType::Regular, 3 << 30, "")), "it exceeds the limit of 2 GiB");
}

#[test]
fn huge_and_deep_names_are_refused() {
    let name = entry("name", EntryType::GNULongName, 1 << 30, &"a".repeat(2 << 20));
    check("m.tar", &name, "it cannot be unpacked as tar: a file's header is larger than the limit");
    check("m.zip", &zip(&[(&"a/".repeat(101), "")]), "it exceeds the limit of 100 levels");
    let large = entry("large", EntryType::Regular, 2 << 20, &"a".repeat(2 << 20));
    check("m.tar", &[large, file("file")].concat(), "packed");
}

#[test]
fn subdirectories_and_globs() {
    let archive = zip(&[("m-1.0/a/file", "a"), ("m-1.0/b/file", "b"), ("README", "")]);
    check("m.zip//*/a", &archive, "a");
    check("m.zip//m-*/[b]", &archive, "b");
    check("m.zip//*/*", &archive, "`*/*` must match one directory of the package, and matches m-1.0/a, m-1.0/b");
    check("m.zip//c", &archive, "the package has no directory `c`");
}
