//! Turning a file's bytes into text. Only UTF-8 is read, and the error says what is there instead.

use std::io;
use std::str::Utf8Error;

pub fn as_text(bytes: &[u8]) -> io::Result<&str> {
    str::from_utf8(bytes).map_err(|error| not_utf8(bytes, error))
}

pub fn into_text(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|error| not_utf8(error.as_bytes(), error.utf8_error()))
}

fn not_utf8(bytes: &[u8], error: Utf8Error) -> io::Error {
    let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
    let cause = match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is saved as UTF-16, and must be UTF-8".to_owned(),
        _ => format!("line {line} is not saved as UTF-8"),
    };
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
