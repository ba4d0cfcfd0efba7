//! What is refused because its tree would not fit in memory, or because it is no text.

use diag::{Diagnostic, Diagnostics, SourceFile, Span};

/// In bytes.
const MAX_FILE_SIZE: usize = 64 << 20;

/// Each takes up to 200 bytes in a tree. In JSON, a value counts as two.
pub(crate) const MAX_TOKENS: usize = 4_000_000;

pub(crate) fn within_limits<T>(
    file: &SourceFile,
    empty: impl FnOnce() -> T,
    parse: impl FnOnce() -> (T, Diagnostics),
) -> (T, Diagnostics) {
    if file.text.len() > MAX_FILE_SIZE {
        let error = Diagnostic::error(format!("{} is too large", file.name), None);
        return (empty(), error.help(format!("The limit for HCL is {} MiB.", MAX_FILE_SIZE >> 20)).into());
    }
    let (tree, diagnostics) = parse();
    // A string may hold one, so it is blamed only when the file is broken anyway.
    match diagnostics.has_errors().then(|| file.text.find('\0')).flatten() {
        Some(offset) => {
            let span = Span { file: file.id, start: offset as u32, end: offset as u32 + 1 };
            let help = "It holds a zero byte, as a binary file or one in UTF-16 does. Save it as UTF-8.";
            (tree, Diagnostic::error("This file is not text", span).help(help).into())
        }
        None => (tree, diagnostics),
    }
}

pub(crate) fn too_many_tokens(span: Span) -> Diagnostic {
    Diagnostic::error("The file is too long", span)
        .help(format!("The limit is {MAX_TOKENS} names, values and signs. Keep data in a JSON or YAML file."))
}
