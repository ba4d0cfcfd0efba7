//! Protocol Buffers without a schema. A field is known by its number, and one that is not understood can be copied.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the message is malformed")]
pub struct Malformed;

/// One level of a message. As in proto3, a field that is absent reads as zero or empty, and the last one counts.
#[derive(Clone, Debug, Default)]
pub struct Message<'a> {
    fields: Vec<Field<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub number: u32,
    content: Content<'a>,
    /// The whole field as it was written.
    encoded: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
enum Content<'a> {
    Integer(u64),
    Bytes(&'a [u8]),
    Fixed,
}

const INTEGER: u64 = 0;
const FIXED_64: u64 = 1;
const BYTES: u64 = 2;
const FIXED_32: u64 = 5;

impl<'a> Message<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut fields = Vec::new();
        while !bytes.is_empty() {
            fields.push(Field::take(&mut bytes).ok_or(Malformed)?);
        }
        Ok(Self { fields })
    }

    pub fn fields(&self) -> &[Field<'a>] {
        &self.fields
    }

    /// The elements of a repeated field, or the entries of a map, each with its key in field 1 and its value in 2.
    pub fn repeated(&self, number: u32) -> impl DoubleEndedIterator<Item = &Field<'a>> {
        self.fields.iter().filter(move |field| field.number == number)
    }

    pub fn get(&self, number: u32) -> Option<&Field<'a>> {
        self.repeated(number).next_back()
    }

    /// Also a `bool` or an enumeration. A negative `int64` is in two's complement.
    pub fn integer(&self, number: u32) -> u64 {
        match self.get(number).map(|field| field.content) {
            Some(Content::Integer(integer)) => integer,
            _ => 0,
        }
    }

    pub fn bytes(&self, number: u32) -> &'a [u8] {
        self.get(number).map_or(&[], Field::bytes)
    }

    pub fn text(&self, number: u32) -> Result<&'a str, Malformed> {
        self.get(number).map_or(Ok(""), Field::text)
    }

    pub fn message(&self, number: u32) -> Result<Self, Malformed> {
        Self::parse(self.bytes(number))
    }
}

impl<'a> Field<'a> {
    pub fn bytes(&self) -> &'a [u8] {
        if let Content::Bytes(bytes) = self.content { bytes } else { &[] }
    }

    pub fn text(&self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.bytes()).map_err(|_| Malformed)
    }

    pub fn message(&self) -> Result<Message<'a>, Malformed> {
        Message::parse(self.bytes())
    }

    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let start = *rest;
        let tag = take_integer(rest)?;
        let content = match tag & 7 {
            INTEGER => Content::Integer(take_integer(rest)?),
            FIXED_64 => rest.split_off(..8).map(|_| Content::Fixed)?,
            FIXED_32 => rest.split_off(..4).map(|_| Content::Fixed)?,
            BYTES => {
                let length = usize::try_from(take_integer(rest)?).ok()?;
                Content::Bytes(rest.split_off(..length)?)
            }
            _ => return None,
        };
        Some(Self { number: (tag >> 3).try_into().ok()?, content, encoded: &start[..start.len() - rest.len()] })
    }
}

fn take_integer(rest: &mut &[u8]) -> Option<u64> {
    let mut integer = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *rest.split_off_first()?;
        integer |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(integer);
        }
    }
    None
}

/// Builds a message. To repeat a field, write it again.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn integer(self, number: u32, integer: u64) -> Self {
        self.put(u64::from(number) << 3 | INTEGER).put(integer)
    }

    /// Bytes, text, or another `Writer` for a nested message.
    pub fn bytes(self, number: u32, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        let mut writer = self.put(u64::from(number) << 3 | BYTES).put(bytes.len() as u64);
        writer.0.extend_from_slice(bytes);
        writer
    }

    /// [`bytes`](Self::bytes) for each of `elements`.
    pub fn repeated(self, number: u32, elements: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        elements.into_iter().fold(self, |writer, element| writer.bytes(number, element))
    }

    pub fn copy(mut self, field: &Field<'_>) -> Self {
        self.0.extend_from_slice(field.encoded);
        self
    }

    pub fn finish(self) -> Vec<u8> {
        self.0
    }

    fn put(mut self, mut integer: u64) -> Self {
        while integer >= 0x80 {
            self.0.push(integer as u8 | 0x80);
            integer >>= 7;
        }
        self.0.push(integer as u8);
        self
    }
}

impl AsRef<[u8]> for Writer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
