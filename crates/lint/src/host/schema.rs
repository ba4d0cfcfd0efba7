//! Which parts of a body a plugin wants.

use plugin::wire::{Malformed, Message};

const JUST_ATTRIBUTES: u64 = 2;

pub(super) struct Schema {
    /// Each with whether it is required.
    pub(super) attributes: Vec<(String, bool)>,
    pub(super) blocks: Vec<BlockSchema>,
    /// Whether every attribute is wanted, whatever its name.
    pub(super) takes_any_attribute: bool,
}

pub(super) struct BlockSchema {
    pub(super) kind: String,
    pub(super) labels: usize,
    pub(super) body: Schema,
}

impl Schema {
    pub(super) fn read(message: &Message<'_>) -> Result<Self, Malformed> {
        Self::within(message, syntax::MAX_DEPTH)
    }

    pub(super) fn block(&self, kind: &str) -> Option<&BlockSchema> {
        self.blocks.iter().find(|block| block.kind == kind)
    }

    pub(super) fn has_attribute(&self, name: &str) -> bool {
        self.takes_any_attribute || self.attributes.iter().any(|(own, _)| own == name)
    }

    fn within(message: &Message<'_>, depth: usize) -> Result<Self, Malformed> {
        let attributes = message.repeated(1).map(|field| {
            let attribute = field.message()?;
            Ok((attribute.text(1)?.to_owned(), attribute.integer(2) != 0))
        });
        let blocks = message.repeated(2).map(|field| {
            let block = field.message()?;
            let body = Self::within(&block.message(3)?, depth.checked_sub(1).ok_or(Malformed)?)?;
            Ok(BlockSchema { kind: block.text(1)?.to_owned(), labels: block.repeated(2).count(), body })
        });
        Ok(Self {
            attributes: attributes.collect::<Result<_, Malformed>>()?,
            blocks: blocks.collect::<Result<_, Malformed>>()?,
            takes_any_attribute: message.integer(3) == JUST_ATTRIBUTES,
        })
    }
}
