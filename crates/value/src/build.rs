//! Making values.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::value::{Members, Summary};
use crate::{Elements, Entries, Entry, Kind, Marks, Number, Type, Unknown, Value, normalize, set};

impl Value {
    /// A null of no particular type.
    pub const NULL: Self = Self::null(Type::Dynamic);

    pub const fn null(ty: Type) -> Self {
        Self::new(Kind::Null(ty))
    }

    /// An unknown that may turn out null. [`Unknown`] can say more.
    pub fn unknown(ty: Type) -> Self {
        Unknown::new(ty).into()
    }

    pub fn tuple(elements: impl IntoIterator<Item = Value>) -> Self {
        Self::new(Kind::Tuple(Elements::new(Type::Dynamic, elements.into_iter().collect())))
    }

    /// Every element must be of type `element`. To have that checked, [`convert`](Value::convert) a tuple.
    pub fn list(element: Type, elements: impl IntoIterator<Item = Value>) -> Self {
        Self::new(Kind::List(Elements::new(element, elements.into_iter().collect())))
    }

    /// Every element must be of type `element`. Repeats are dropped, and the elements' marks move to the set.
    pub fn set(element: Type, elements: impl IntoIterator<Item = Value>) -> Self {
        let mut marks = Marks::NONE;
        let unmark = |element: Value| {
            marks |= element.deep_marks();
            element.unmarked()
        };
        let elements = set::arrange(elements.into_iter().map(unmark).collect());
        Self::new(Kind::Set(Elements::new(element, elements))).with_marks(marks)
    }

    /// The entries may come in any order. Of those with one key, the last wins.
    pub fn object<K: Into<SmolStr>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::new(Kind::Object(Entries::new(Type::Dynamic, sorted(entries))))
    }

    /// Like [`Value::object`], but every value must be of type `element`.
    pub fn map<K: Into<SmolStr>>(element: Type, entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::new(Kind::Map(Entries::new(element, sorted(entries))))
    }

    pub fn empty_object() -> Self {
        Self::object::<SmolStr>([])
    }

    pub fn string_list<S: Into<SmolStr>>(texts: impl IntoIterator<Item = S>) -> Self {
        Self::list(Type::String, texts.into_iter().map(|text| Self::from(text.into())))
    }

    /// The same container, marks included, with `change` applied to each member; any other value as it is.
    /// In a list, set or map `change` must keep the type.
    pub fn map_members(&self, mut change: impl FnMut(&Value) -> Value) -> Self {
        let mut changed = |entries: &Entries| {
            let items = entries.iter().map(|(key, value)| (key.clone(), change(value))).collect();
            Entries::new(entries.element_type().clone(), items)
        };
        let value = match &self.kind {
            Kind::Map(entries) => Self::new(Kind::Map(changed(entries))),
            Kind::Object(entries) => Self::new(Kind::Object(changed(entries))),
            Kind::List(elements) => Self::list(elements.element_type().clone(), elements.iter().map(change)),
            Kind::Set(elements) => Self::set(elements.element_type().clone(), elements.iter().map(change)),
            Kind::Tuple(elements) => Self::tuple(elements.iter().map(change)),
            _ => self.clone(),
        };
        value.with_marks(self.marks)
    }

    /// The value as it would come back from JSON: with tuples for lists and sets, objects for maps, and nulls of no
    /// type. Marks and unknowns stay, and so does the sharing of whatever needs no change.
    pub fn plain(&self) -> Self {
        let value = match &self.kind {
            _ if !self.summary().has_declared_type => return self.clone(),
            Kind::Map(entries) | Kind::Object(entries) => {
                Self::object(entries.iter().map(|(key, value)| (key.clone(), value.plain())))
            }
            Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => {
                Self::tuple(elements.iter().map(Self::plain))
            }
            _ => Self::NULL,
        };
        value.with_marks(self.marks)
    }

    pub(crate) const fn new(kind: Kind) -> Self {
        Self { kind, marks: Marks::NONE }
    }
}

fn sorted<K: Into<SmolStr>>(entries: impl IntoIterator<Item = (K, Value)>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = entries.into_iter().map(|(key, value)| (normalize(key.into()), value)).collect();
    if !entries.is_sorted_by(|a, b| a.0 < b.0) {
        // The sort is stable, and merges runs that are already in order.
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, kept| {
            let repeats = later.0 == kept.0;
            if repeats {
                std::mem::swap(later, kept);
            }
            repeats
        });
    }
    entries
}

impl Elements {
    fn new(element: Type, items: Vec<Value>) -> Self {
        let summary = summarize(&element, items.iter().map(|value| (0, value)));
        Self(Arc::new(Members { element, summary, items: items.into() }))
    }
}

impl Entries {
    fn new(element: Type, items: Vec<Entry>) -> Self {
        let summary = summarize(&element, items.iter().map(|(key, value)| (key.len(), value)));
        Self(Arc::new(Members { element, summary, items: items.into() }))
    }
}

/// Each member comes with the length of its key.
fn summarize<'a>(element: &Type, members: impl ExactSizeIterator<Item = (usize, &'a Value)>) -> Summary {
    if members.len() == 0 && *element != Type::Dynamic {
        return Summary::EMPTY.with_member(0, Summary::of_type(element));
    }
    members.fold(Summary::EMPTY, |all, (key_length, member)| all.with_member(key_length, member.summary()))
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::new(Kind::Bool(value))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::new(Kind::Number(number))
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Number::from(number).into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Number::from(count).into()
    }
}

impl From<SmolStr> for Value {
    fn from(text: SmolStr) -> Self {
        Self::new(Kind::String(normalize(text)))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        SmolStr::new(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        SmolStr::from(text).into()
    }
}

/// Shares the text.
impl From<Arc<str>> for Value {
    fn from(text: Arc<str>) -> Self {
        SmolStr::from(text).into()
    }
}

/// `None` is a null of no particular type.
impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}
