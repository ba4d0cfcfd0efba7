//! HCL as text: tokens, trees and formatting. Knows nothing of values and opens no files.
//!
//! Every parser gives a tree even for broken text, with [`ExprKind::Error`] where an expression did not parse.

mod ast;
mod format;
mod json;
mod lexer;
mod limits;
mod parser;
mod text;
mod token;

pub use ast::*;
pub use format::format;
pub use json::{JsonBlock, JsonSchema, JsonStrings, parse_json};
pub use lexer::{is_identifier, tokenize};
pub use parser::{parse, parse_expression, parse_template};
pub use token::{Token, TokenKind};
