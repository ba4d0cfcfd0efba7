//! A gzip writer whose output is, byte for byte, that of Go's `compress/gzip` at its default level.
//!
//! Any compressor would give the same text back, but `base64gzip` feeds attributes such as `user_data`, where one
//! different byte replaces a machine. zlib and its ports choose other matches and other block boundaries.

mod block;
mod huffman;
mod matcher;

use block::BlockWriter;

/// No name, no time, and an unknown operating system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// Compresses `input` as one `Write`, a `Flush` and a `Close` do.
pub(super) fn compress(input: &[u8]) -> Vec<u8> {
    let mut writer = BlockWriter::default();
    matcher::tokenize(input, |tokens, original| writer.write_smallest(tokens, original));
    writer.write_stored(&[], false);
    writer.write_stored(&[], true);

    let mut checksum = flate2::Crc::new();
    checksum.update(input);
    [&HEADER[..], &writer.into_bytes(), &checksum.sum().to_le_bytes(), &checksum.amount().to_le_bytes()].concat()
}

#[derive(Clone, Copy)]
enum Token {
    Literal(u8),
    Copy { length: usize, distance: usize },
}
