//! Values and types as JSON, in go-cty's encoding.

mod read;
mod types;
mod write;

pub use read::{ReadError, decode, parse};
pub use types::{parse_type, parse_typed, type_from_value, type_to_value, with_type};
pub use write::{Style, WriteError, to_string, write, write_string};
