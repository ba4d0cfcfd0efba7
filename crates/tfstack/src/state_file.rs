//! The `*.tfstackstate` file, format version 1: one protobuf message of raw records, which Terraform reads back, and
//! descriptions, which HCP Terraform displays.

mod attributes;
mod read;
mod write;

pub use self::read::{Detail, NotAStackState, describe};

const VERSION: u64 = 1;
const COMPONENT_PREFIX: &str = "CMPT";
const RESOURCE_PREFIX: &str = "RSRC";
/// In a key, in place of a deposed object's eight digits.
const CURRENT: &str = "cur";

const READY: u64 = 1;
const TAINTED: u64 = 2;

// The field numbers of each message. A map's entry, an `Any` and a description all start with a key, then a value.

const KEY: u32 = 1;
const VALUE: u32 = 2;

mod file {
    pub(super) const VERSION: u32 = 1;
    pub(super) const RAW: u32 = 2;
    pub(super) const DESCRIPTIONS: u32 = 3;
}

mod component {
    pub(super) const OUTPUTS: u32 = 1;
    pub(super) const INPUTS: u32 = 2;
    pub(super) const DEPENDENCIES: u32 = 3;
    pub(super) const DEPENDENTS: u32 = 4;
}

mod resource {
    pub(super) const ATTRIBUTES: u32 = 1;
    pub(super) const SENSITIVE: u32 = 2;
    pub(super) const SCHEMA_VERSION: u32 = 3;
    pub(super) const STATUS: u32 = 4;
    pub(super) const DEPENDENCIES: u32 = 5;
    pub(super) const CREATE_BEFORE_DESTROY: u32 = 6;
    pub(super) const PROVIDER: u32 = 7;
    pub(super) const PRIVATE: u32 = 8;
}

/// A value in MessagePack, with the paths of its sensitive parts.
mod packed {
    pub(super) const BYTES: u32 = 1;
    pub(super) const SENSITIVE: u32 = 2;
}

mod path {
    pub(super) const STEPS: u32 = 1;
    pub(super) const ATTRIBUTE: u32 = 1;
    /// Packed in a raw record, and text in a description.
    pub(super) const KEY: u32 = 2;
    /// Only in a description.
    pub(super) const INDEX: u32 = 3;
}

mod description {
    pub(super) const OF_RESOURCE: u32 = 2;
    pub(super) const OF_COMPONENT: u32 = 5;

    pub(super) const ADDRESS: u32 = 1;
    pub(super) const VALUE: u32 = 2;
    pub(super) const MODE: u32 = 4;
    pub(super) const TYPE: u32 = 5;
    pub(super) const PROVIDER: u32 = 6;

    pub(super) const INSTANCE: u32 = 1;
    pub(super) const OUTPUTS: u32 = 2;
    pub(super) const COMPONENT: u32 = 3;
}
