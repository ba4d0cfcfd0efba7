//! Google Cloud Storage, with credentials as Google's library for Go finds them.

mod credentials;
mod key_file;
mod storage;

pub use credentials::Login;
pub use storage::{Bucket, NewBucket};
