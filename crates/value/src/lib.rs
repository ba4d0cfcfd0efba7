//! The values of the configuration language and their types, behaving as go-cty's do.

mod build;
mod convert;
mod equality;
pub mod hcl;
pub mod json;
mod marks;
pub mod msgpack;
mod number;
mod set;
mod text;
mod types;
mod unify;
mod unknown;
mod value;

pub use convert::{ConvertError, of_one_type};
pub use marks::Marks;
pub use number::{Notation, Number, NumberError};
pub use smol_str::SmolStr;
pub use text::normalize;
pub use types::{Attribute, Attributes, Type};
pub use unify::unify;
pub use unknown::Unknown;
pub use value::{Elements, Entries, Entry, Kind, MAX_DEPTH, MAX_SIZE, MAX_TEXT, Value};
