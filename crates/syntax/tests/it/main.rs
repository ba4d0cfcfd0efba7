#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod format;
mod json;
mod limits;
mod mistakes;
mod outline;
mod parse;
mod properties;

use std::sync::Arc;

use diag::{Diagnostics, SourceFile, Sources};

fn file(text: &str) -> Arc<SourceFile> {
    Sources::default().add("test.hcl", text)
}

/// Each as `line:column summary`.
fn located(file: &SourceFile, diagnostics: &Diagnostics) -> Vec<String> {
    let describe = |diagnostic: &diag::Diagnostic| {
        let position = file.position(diagnostic.span.unwrap().start);
        format!("{}:{} {}", position.line, position.column, diagnostic.summary)
    };
    diagnostics.iter().map(describe).collect()
}
