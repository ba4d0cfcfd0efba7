//! Reading the attributes of a block, or of an object that stands for one, as Rust values.

mod types;

use diag::{Diagnostic, Diagnostics, Span};
use syntax::{Block, Body};
use value::Value;

pub(crate) use self::types::{Field, Mapping, choice};
use crate::config::Origin;
use crate::scope::FileScope;
use crate::written::Text;

/// Mistakes are collected and a default is given instead, so that one pass finds them all.
pub(crate) struct Fields<'a> {
    pub(crate) scope: FileScope<'a>,
    pub(crate) errors: &'a mut Diagnostics,
    holder: Holder<'a>,
    /// The name of the block or attribute, for messages.
    kind: &'a str,
    label: &'a str,
    asked: Vec<&'static str>,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Body(&'a Body),
    Object(&'a Value),
}

impl<'a> Fields<'a> {
    /// The top level of the file that `scope` belongs to.
    pub(crate) fn of_file(scope: FileScope<'a>, errors: &'a mut Diagnostics) -> Self {
        let body = &scope.file().body;
        let origin = Origin { span: body.span, ..Origin::default() };
        Self { scope, errors, holder: Holder::Body(body), kind: "", label: "", asked: Vec::new(), origin }
    }

    pub(crate) fn label(&self) -> String {
        self.label.to_owned()
    }

    /// `None` when the attribute is absent or null.
    pub(crate) fn optional<T: Field>(&mut self, name: &'static str) -> Option<T> {
        let value = self.value(name).filter(|value| !value.is_null())?;
        self.convert(name, &value)
    }

    /// A string for which `""` means that it is unset.
    pub(crate) fn filled(&mut self, name: &'static str) -> Option<String> {
        self.optional::<String>(name).filter(|text| !text.is_empty())
    }

    pub(crate) fn required<T: Field + Default>(&mut self, name: &'static str) -> T {
        match self.required_value(name) {
            Some(value) if value.is_null() && !T::NULL_IS_EMPTY => self.reject(name, "It cannot be null."),
            Some(value) if !value.is_null() => return self.convert(name, &value).unwrap_or_default(),
            _ => {}
        }
        T::default()
    }

    /// An attribute that an object may leave out where it stands for a block.
    pub(crate) fn required_in_block<T: Field + Default>(&mut self, name: &'static str) -> T {
        match self.holder {
            Holder::Body(_) => self.required(name),
            Holder::Object(_) => self.optional(name).unwrap_or_default(),
        }
    }

    /// The attribute as it is, even when null. `None` when it is absent or has an error.
    pub(crate) fn value(&mut self, name: &'static str) -> Option<Value> {
        self.asked.push(name);
        let value = match self.holder {
            Holder::Body(body) => {
                let attribute = body.attribute(name)?;
                let marks = self.scope.restored_marks(&self.scope.file().provenance, attribute);
                self.errors.absorb(self.scope.evaluate(&attribute.value))?.with_marks(marks)
            }
            Holder::Object(object) => object.get(name)?.clone().with_marks(object.marks()),
        };
        self.origin.marks |= value.deep_marks();
        if !value.is_wholly_known() {
            self.origin.unknown = self.origin.unknown.or(Some(self.span(name)));
        }
        Some(value)
    }

    pub(crate) fn required_value(&mut self, name: &'static str) -> Option<Value> {
        if !self.has(name) {
            let error = Diagnostic::error(format!("`{}` needs the attribute `{name}`", self.kind), self.origin.span);
            self.errors.push(error);
        }
        self.value(name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        match self.holder {
            Holder::Body(body) => body.attribute(name).is_some(),
            Holder::Object(object) => object.get(name).is_some(),
        }
    }

    /// The expression of the attribute, or the nearest thing to it.
    pub(crate) fn span(&self, name: &str) -> Span {
        match self.holder {
            Holder::Body(body) => body.attribute(name).map_or(self.origin.span, |attribute| attribute.value.span),
            Holder::Object(_) => self.origin.span,
        }
    }

    /// The attribute as it is written, if it is in a block.
    pub(crate) fn text(&self, name: &str) -> Option<Text> {
        let Holder::Body(body) = self.holder else { return None };
        Some(Text::new(self.scope.frame, body.attribute(name)?))
    }

    pub(crate) fn reject(&mut self, name: &str, reason: impl Into<String>) {
        self.errors.push(Diagnostic::error(format!("Invalid value for `{name}`"), self.span(name)).help(reason));
    }

    /// Whether nothing read so far was unknown or faulty, so that an empty value really is one.
    pub(crate) fn is_sound(&self) -> bool {
        self.origin.unknown.is_none() && !self.errors.has_errors()
    }

    /// The block of a kind that a file may have once.
    pub(crate) fn block<T>(&mut self, kind: &str, decode: impl Fn(&mut Fields) -> T) -> Option<T> {
        let block = self.nested(kind).next()?;
        Some(self.decode_block(block, decode))
    }

    pub(crate) fn blocks<T>(&mut self, kind: &str, decode: impl Fn(&mut Fields) -> T) -> Vec<T> {
        self.nested(kind).map(|block| self.decode_block(block, &decode)).collect()
    }

    pub(crate) fn decode_block<T>(&mut self, block: &Block, decode: impl Fn(&mut Fields) -> T) -> T {
        let label = block.labels.first().map_or("", |label| &label.text);
        decode(&mut self.enter(Holder::Body(&block.body), &block.kind.text, label, block.header_span()))
    }

    /// Decodes `object`, which is the attribute `name` or a member of it, as if it were a block with that label.
    pub(crate) fn decode_object<T>(
        &mut self,
        name: &'static str,
        label: &str,
        object: &Value,
        decode: impl Fn(&mut Fields) -> T,
    ) -> Option<T> {
        if object.entries().is_none() && object.is_known() {
            self.reject(name, format!("It must be an object, not {}.", object.describe()));
        }
        object.entries()?;
        let span = self.span(name);
        Some(decode(&mut self.enter(Holder::Object(object), name, label, span)))
    }

    /// Ends the reading of a block, and reports the attributes that nothing asked for.
    pub(crate) fn finish(&mut self) -> Origin {
        if let Holder::Body(body) = self.holder {
            for name in body.attributes.iter().map(|attribute| &attribute.name) {
                if !self.asked.contains(&name.text.as_str()) {
                    let summary = format!("`{}` has no attribute `{}`", self.kind, name.text);
                    let known = self.asked.iter().copied();
                    self.errors.push(Diagnostic::error(summary, name.span).suggest(&name.text, known));
                }
            }
        }
        self.origin
    }

    /// Ends the reading of a part of a block.
    pub(crate) fn origin(&self) -> Origin {
        self.origin
    }

    fn nested<'k>(&self, kind: &'k str) -> impl Iterator<Item = &'a Block> + use<'a, 'k> {
        let blocks = match self.holder {
            Holder::Body(body) => body.blocks.as_slice(),
            Holder::Object(_) => &[],
        };
        blocks.iter().filter(move |block| block.kind.text == kind)
    }

    fn enter<'b>(&'b mut self, holder: Holder<'b>, kind: &'b str, label: &'b str, span: Span) -> Fields<'b> {
        let origin = Origin { span, ..Origin::default() };
        Fields { scope: self.scope, errors: self.errors, holder, kind, label, asked: Vec::new(), origin }
    }

    /// `value` is the attribute `name`, and is not null. `None` when it is unknown or does not fit.
    pub(crate) fn convert<T: Field>(&mut self, name: &str, value: &Value) -> Option<T> {
        let converted = value.convert(&T::ty()).map_err(|error| format!("It does not fit: {error}."));
        match converted.and_then(|value| if value.is_known() { T::decode(&value).map(Some) } else { Ok(None) }) {
            Ok(field) => field,
            Err(reason) => {
                self.reject(name, reason);
                None
            }
        }
    }
}
