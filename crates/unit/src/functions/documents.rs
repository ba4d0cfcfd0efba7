//! The documents that many units may each decode for themselves.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use eval::functions::Standard;
use value::{SmolStr, Value};

use crate::table::Table;

/// In bytes. Past it, no other document is kept.
const MAX_KEPT: usize = 512 << 20;

#[derive(Default)]
pub(crate) struct Documents {
    decoded: Table<DecodedText, Arc<OnceLock<Option<Value>>>>,
    size: AtomicUsize,
}

impl Documents {
    /// `None` unless this call decodes a document that is worth keeping, and succeeds.
    pub(super) fn decode(
        &self,
        function: &Standard,
        args: &[Value],
        decode: impl FnOnce() -> Option<Value>,
    ) -> Option<Value> {
        let key = DecodedText::of(function, args)?;
        if self.size.load(Relaxed) > MAX_KEPT {
            self.decoded.get(&key)?;
        }
        self.decoded.once(&key, || {
            let value = decode();
            self.size.fetch_add(key.text.len() + value.as_ref().map_or(0, Value::unshared_size), Relaxed);
            value
        })
    }
}

#[derive(Clone, PartialEq, Eq)]
struct DecodedText {
    decoder: &'static str,
    text: SmolStr,
}

impl DecodedText {
    /// Below this, decoding costs less than remembering.
    const SHORTEST: usize = 256;
    /// Hashing no more than this keeps the look-up of a huge text cheap. Equal texts mostly share their allocation.
    const HASHED: usize = 64 << 10;

    fn of(function: &Standard, args: &[Value]) -> Option<Self> {
        let (decoder @ ("yamldecode" | "jsondecode" | "csvdecode"), [document]) = (function.signature.name, args)
        else {
            return None;
        };
        let text = document.as_text().filter(|text| text.len() >= Self::SHORTEST && document.marks().is_empty())?;
        Some(Self { decoder, text: text.clone() })
    }
}

impl Hash for DecodedText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bytes = self.text.as_bytes();
        (bytes.len(), &bytes[..bytes.len().min(Self::HASHED)]).hash(state);
    }
}
