//! A backend's settings. Whatever is set and is never asked for, or has the wrong type, is not understood.

use std::cell::RefCell;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use cloud::Client;
use value::{Type, Value};

use crate::Unreadable;

/// A name may lead into an object, as `endpoints.s3` does.
pub(crate) struct Settings<'a> {
    object: &'a Value,
    pub(crate) client: &'a Client,
    asked: RefCell<Vec<String>>,
    distrusted: RefCell<Vec<String>>,
}

impl<'a> Settings<'a> {
    pub(crate) fn new(object: &'a Value, client: &'a Client) -> Self {
        Self { object, client, asked: RefCell::default(), distrusted: RefCell::default() }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.object.get(name).is_some_and(|value| !value.is_null())
    }

    /// An empty string counts as unset.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.exact_text(name).filter(|text| !text.is_empty())
    }

    pub(crate) fn exact_text(&self, name: &str) -> Option<String> {
        self.typed(name, as_text)
    }

    /// The variables count only when the setting is absent.
    pub(crate) fn text_or(&self, name: &str, variables: &[&str]) -> Option<String> {
        let text = self.exact_text(name).or_else(|| self.client.variable(variables).map(str::to_owned));
        text.filter(|text| !text.is_empty())
    }

    pub(crate) fn required(&self, name: &'static str) -> Result<String, Unreadable> {
        self.text(name).ok_or(Unreadable::Missing(name))
    }

    pub(crate) fn switch_or(&self, name: &str, variables: &[&str]) -> Option<bool> {
        match self.text_or(name, variables)?.as_str() {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
            _ => self.distrust(name),
        }
    }

    pub(crate) fn is_on(&self, name: &str) -> bool {
        self.switch_or(name, &[]) == Some(true)
    }

    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        self.typed(name, |list| list.elements()?.iter().map(as_text).collect()).unwrap_or_default()
    }

    pub(crate) fn map(&self, name: &str) -> BTreeMap<String, String> {
        let entry = |(key, value): &value::Entry| Some((key.to_string(), as_text(value)?));
        self.typed(name, |map| map.entries()?.iter().map(entry).collect()).unwrap_or_default()
    }

    /// The bytes of the key that the setting `name` gave in Base64.
    pub(crate) fn decode_key(&self, name: &str, encoded: &str) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(encoded.trim()).ok().or_else(|| self.distrust(name))
    }

    /// For settings that cannot change what a read gives.
    pub(crate) fn ignore(&self, names: &[&str]) {
        self.asked.borrow_mut().extend(names.iter().map(|&name| name.to_owned()));
    }

    /// Leaves the state to the engine, on account of this setting.
    pub(crate) fn distrust<T>(&self, name: &str) -> Option<T> {
        self.distrusted.borrow_mut().push(name.to_owned());
        None
    }

    /// The first setting that has not been understood.
    pub(crate) fn doubt(&self) -> Option<Unreadable> {
        self.fault_except(&[]).or_else(|| self.unasked("", self.object).map(Unreadable::Setting))
    }

    /// The first of those that were asked for.
    pub(crate) fn fault_except(&self, harmless: &[&str]) -> Option<Unreadable> {
        self.distrusted
            .borrow()
            .iter()
            .find(|name| !harmless.contains(&name.as_str()))
            .cloned()
            .map(Unreadable::Setting)
    }

    fn unasked(&self, prefix: &str, object: &Value) -> Option<String> {
        object.entries()?.iter().filter(|(_, value)| !value.is_null()).find_map(|(name, value)| {
            let (name, asked) = (format!("{prefix}{name}"), self.asked.borrow());
            let within = format!("{name}.");
            match value.entries() {
                _ if asked.contains(&name) => None,
                Some(_) if asked.iter().any(|it| it.starts_with(&within)) => self.unasked(&within, value),
                _ => Some(name),
            }
        })
    }

    fn typed<T>(&self, name: &str, convert: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.ignore(&[name]);
        let value = name.split('.').try_fold(self.object, Value::get).filter(|value| !value.is_null())?;
        convert(value).or_else(|| self.distrust(name))
    }
}

fn as_text(value: &Value) -> Option<String> {
    value.convert(&Type::String).ok()?.as_str().map(str::to_owned)
}
