use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::{Marks, Number, Type, Unknown};

/// The deepest nesting that a value may have.
pub const MAX_DEPTH: usize = 256;
/// The largest [`Value::size`] that a computed value may have.
pub const MAX_SIZE: usize = 256 << 20;
/// The most bytes that a computed string may have. Making one takes several times as many.
pub const MAX_TEXT: usize = 128 << 20;

/// An immutable value. A clone costs a counter at most.
///
/// The accessors see through marks, and a member that they give does not carry its container's: add those with
/// [`Value::with_marks`] when the member goes on to become a result. `==` is [`Value::is_identical`]; the
/// language's own comparison is [`Value::equals`].
#[derive(Clone)]
pub struct Value {
    pub(crate) kind: Kind,
    pub(crate) marks: Marks,
}

#[derive(Clone)]
pub enum Kind {
    Null(Type),
    Unknown(Arc<Unknown>),
    Bool(bool),
    Number(Number),
    String(SmolStr),
    List(Elements),
    /// Distinct, in set order, and with no marks on the elements.
    Set(Elements),
    Tuple(Elements),
    Map(Entries),
    Object(Entries),
}

pub type Entry = (SmolStr, Value);

/// The elements of a list, set or tuple.
#[derive(Clone)]
pub struct Elements(pub(crate) Arc<Members<Value>>);

/// The entries of a map or an object, sorted by key.
#[derive(Clone)]
pub struct Entries(pub(crate) Arc<Members<Entry>>);

pub(crate) struct Members<T> {
    /// `Dynamic` in a tuple or an object, whose type is worked out only when someone asks.
    pub(crate) element: Type,
    pub(crate) summary: Summary,
    pub(crate) items: Box<[T]>,
}

/// What holds for a value at any depth, kept so that asking never walks the value.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub(crate) marks: Marks,
    pub(crate) has_unknown: bool,
    /// Whether there is a list, set, map or typed null, which [`Value::plain`] would change.
    pub(crate) has_declared_type: bool,
    pub(crate) depth: u32,
    pub(crate) size: usize,
}

impl Summary {
    pub(crate) const SCALAR: Self =
        Self { marks: Marks::NONE, has_unknown: false, has_declared_type: false, depth: 0, size: Value::BASE_SIZE };
    pub(crate) const EMPTY: Self = Self { depth: 1, ..Self::SCALAR };

    /// A null, an unknown and an empty collection are as large as their types, which could otherwise grow unchecked.
    pub(crate) fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Dynamic | Type::Bool | Type::Number | Type::String => Self::SCALAR,
            _ => ty.members().iter().map(Self::of_type).fold(Self::EMPTY, |all, member| all.with_member(0, member)),
        }
    }

    pub(crate) fn with_member(self, key_length: usize, member: Self) -> Self {
        Self {
            marks: self.marks | member.marks,
            has_unknown: self.has_unknown || member.has_unknown,
            has_declared_type: self.has_declared_type || member.has_declared_type,
            depth: self.depth.max(member.depth + 1),
            size: self.size.saturating_add(key_length).saturating_add(member.size),
        }
    }
}

impl Value {
    /// What every value adds to [`Value::size`].
    pub const BASE_SIZE: usize = 32;

    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// The type. For a tuple or an object this walks the value; [`Value::shape`] does not.
    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Null(ty) => ty.clone(),
            Kind::Unknown(unknown) => unknown.ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) => Type::String,
            Kind::List(elements) => Type::list(elements.element_type().clone()),
            Kind::Set(elements) => Type::set(elements.element_type().clone()),
            Kind::Map(entries) => Type::map(entries.element_type().clone()),
            Kind::Tuple(elements) => Type::tuple(elements.iter().map(Value::ty)),
            Kind::Object(entries) => Type::object(entries.iter().map(|(key, value)| (key.clone(), value.ty()))),
        }
    }

    /// The type, except that a known tuple or object is given as an empty one: enough to tell what sort of value
    /// this is, whether it is known, null or neither.
    pub fn shape(&self) -> Type {
        match &self.kind {
            Kind::Tuple(_) => Type::Tuple(Arc::default()),
            Kind::Object(_) => Type::Object(Arc::default()),
            _ => self.ty(),
        }
    }

    /// A phrase for a message, such as "a list of strings" or "null". It gives away nothing of the content.
    pub fn describe(&self) -> String {
        if self.is_null() { "null".to_owned() } else { self.shape().describe() }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    /// Whether the value itself is known. Its members may not be.
    pub fn is_known(&self) -> bool {
        !matches!(self.kind, Kind::Unknown(_))
    }

    /// Whether nothing at any depth is unknown. No member is visited.
    pub fn is_wholly_known(&self) -> bool {
        !self.summary().has_unknown
    }

    /// Whether this is a bare `null`, or an unknown of unknown type.
    pub fn is_untyped(&self) -> bool {
        match &self.kind {
            Kind::Null(ty) => *ty == Type::Dynamic,
            Kind::Unknown(unknown) => unknown.ty == Type::Dynamic,
            _ => false,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Kind::Number(number) = &self.kind { Some(number) } else { None }
    }

    /// A whole number that fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.to_i64()
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(SmolStr::as_str)
    }

    /// A string in the form that clones without copying.
    pub fn as_text(&self) -> Option<&SmolStr> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Kind::Unknown(unknown) = &self.kind { Some(unknown) } else { None }
    }

    /// The elements of a known list, set or tuple.
    pub fn elements(&self) -> Option<&[Value]> {
        match &self.kind {
            Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => Some(elements),
            _ => None,
        }
    }

    /// The entries of a known map or object, sorted by key.
    pub fn entries(&self) -> Option<&[Entry]> {
        match &self.kind {
            Kind::Map(entries) | Kind::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// The elements of a sequence or the values of a mapping; nothing for any other value.
    pub fn members(&self) -> impl Iterator<Item = &Value> + Clone {
        let values = self.entries().unwrap_or_default().iter().map(|(_, value)| value);
        self.elements().unwrap_or_default().iter().chain(values)
    }

    /// A member of a known map or object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let entries = self.entries()?;
        entries.binary_search_by(|(name, _)| name.as_str().cmp(key)).ok().map(|index| &entries[index].1)
    }

    /// About how many bytes the value would take if nothing in it were shared. No member is visited.
    pub fn size(&self) -> usize {
        self.summary().size
    }

    /// The part of [`Value::size`] that would be freed with this value. Only that part is visited.
    pub fn unshared_size(&self) -> usize {
        let members = || self.members().map(Self::unshared_size).sum::<usize>();
        Self::BASE_SIZE
            + match &self.kind {
                Kind::String(text) => unshared_length(text),
                Kind::List(all) | Kind::Set(all) | Kind::Tuple(all) if Arc::strong_count(&all.0) == 1 => members(),
                Kind::Map(all) | Kind::Object(all) if Arc::strong_count(&all.0) == 1 => {
                    members() + all.iter().map(|(key, _)| unshared_length(key)).sum::<usize>()
                }
                _ => 0,
            }
    }

    /// How many containers deep the value is. No member is visited.
    pub fn depth(&self) -> usize {
        self.summary().depth as usize
    }

    pub(crate) fn summary(&self) -> Summary {
        let inner = match &self.kind {
            Kind::Bool(_) => Summary::SCALAR,
            Kind::Number(number) => Summary { size: Self::BASE_SIZE + number.zeros(), ..Summary::SCALAR },
            Kind::Null(ty) => Summary::of_type(ty),
            Kind::Unknown(unknown) => Summary { has_unknown: true, ..Summary::of_type(&unknown.ty) },
            Kind::String(text) => Summary { size: Self::BASE_SIZE + text.len(), ..Summary::SCALAR },
            Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => elements.0.summary,
            Kind::Map(entries) | Kind::Object(entries) => entries.0.summary,
        };
        let declares_type =
            matches!(self.kind, Kind::List(_) | Kind::Set(_) | Kind::Map(_)) || self.is_null() && !self.is_untyped();
        Summary {
            marks: inner.marks | self.marks,
            has_declared_type: inner.has_declared_type || declares_type,
            ..inner
        }
    }
}

fn unshared_length(text: &SmolStr) -> usize {
    let is_alone = || Arc::strong_count(&Arc::<str>::from(text.clone())) == 2;
    if text.is_heap_allocated() && is_alone() { text.len() } else { 0 }
}

impl Elements {
    /// Of a list or set. A tuple gives `Dynamic`.
    pub fn element_type(&self) -> &Type {
        &self.0.element
    }
}

impl Entries {
    /// Of a map. An object gives `Dynamic`.
    pub fn element_type(&self) -> &Type {
        &self.0.element
    }
}

impl Deref for Elements {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0.items
    }
}

impl Deref for Entries {
    type Target = [Entry];

    fn deref(&self) -> &[Entry] {
        &self.0.items
    }
}

/// One line that shows types and marks, and hides what is sensitive.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.marks.contains(Marks::SENSITIVE) {
            return f.write_str("(sensitive)");
        }
        if self.marks.contains(Marks::MOCK) {
            f.write_str("mock ")?;
        }
        if matches!(self.kind, Kind::List(_) | Kind::Set(_) | Kind::Map(_)) {
            write!(f, "{}", self.ty())?;
        }
        match &self.kind {
            Kind::Null(Type::Dynamic) => f.write_str("null"),
            Kind::Null(ty) => write!(f, "null({ty})"),
            Kind::Unknown(unknown) => write!(f, "unknown({})", unknown.ty),
            Kind::Bool(value) => write!(f, "{value}"),
            Kind::Number(number) => write!(f, "{number}"),
            Kind::String(text) => write!(f, "{text:?}"),
            Kind::List(_) | Kind::Set(_) | Kind::Tuple(_) => f.debug_list().entries(self.members()).finish(),
            Kind::Map(entries) | Kind::Object(entries) => {
                f.debug_map().entries(entries.iter().map(|(key, value)| (key, value))).finish()
            }
        }
    }
}
