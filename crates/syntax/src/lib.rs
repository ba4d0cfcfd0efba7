//! HCL as text: tokens, trees and formatting. Knows nothing of values and opens no files.

mod ast;

pub use ast::*;
