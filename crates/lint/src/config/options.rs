//! The contents of one block of the config.

use diag::{Diagnostic, Diagnostics, Span};
use eval::{Constant, evaluate, sentence};
use syntax::{Block, Body};
use value::{Type, Value};

use crate::blocks;

/// An option that is absent or null reads as `None`.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) body: Body,
    /// `None` when there is no block.
    pub(crate) header: Option<Span>,
    pub(crate) is_json: bool,
}

impl Options {
    pub(super) fn new(block: &Block, is_json: bool) -> Self {
        Self { body: block.body.clone(), header: Some(block.header_span()), is_json }
    }

    pub(crate) fn value(&self, name: &str, ty: &Type) -> Result<Option<Value>, Diagnostics> {
        let Some(attribute) = self.body.attribute(name) else { return Ok(None) };
        let value = evaluate(&attribute.value, &Constant)?.convert(ty);
        Ok(Some(value.map_err(|error| self.invalid(name, sentence(error)))?).filter(|value| !value.is_null()))
    }

    pub(crate) fn flag(&self, name: &str) -> Result<Option<bool>, Diagnostics> {
        Ok(self.value(name, &Type::Bool)?.and_then(|value| value.as_bool()))
    }

    pub(crate) fn text(&self, name: &str) -> Result<Option<String>, Diagnostics> {
        Ok(self.value(name, &Type::String)?.and_then(|value| value.as_str().map(str::to_owned)))
    }

    pub(crate) fn texts(&self, name: &str) -> Result<Option<Vec<String>>, Diagnostics> {
        let list = self.value(name, &Type::list(Type::String))?;
        Ok(list.map(|list| list.members().filter_map(Value::as_str).map(str::to_owned).collect()))
    }

    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, Diagnostics> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let chosen = choices.iter().find(|(word, _)| *word == text).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            self.invalid(name, format!("Write one of `{}`.", words.join("`, `")))
        })?;
        Ok(Some(chosen.1))
    }

    /// The nested block of this kind, which may hold the `known` options.
    pub(crate) fn block(&self, kind: &str, known: &[&str]) -> Result<Option<Self>, Diagnostics> {
        let block = match self.body.attribute(kind) {
            Some(attribute) if self.is_json => blocks::from_json(attribute, 0).pop(),
            Some(_) => return Err(self.invalid(kind, "It is a block: leave out the `=`.")),
            None => self.body.blocks_of(kind).last().cloned(),
        };
        let options = block.map(|block| Self::new(&block, self.is_json));
        options.iter().try_for_each(|options| options.refuse_all_but(known))?;
        Ok(options)
    }

    pub(crate) fn refuse_all_but(&self, known: &[&str]) -> Result<(), Diagnostics> {
        let names = self.body.attributes.iter().map(|it| &it.name).chain(self.body.blocks.iter().map(|it| &it.kind));
        let errors = names.filter(|name| !known.contains(&name.text.as_str())).map(|name| {
            Diagnostic::error(format!("Unknown option `{}`", name.text), name.span)
                .suggest(&name.text, known.iter().copied())
        });
        errors.collect::<Diagnostics>().or(())
    }

    pub(crate) fn span(&self, name: &str) -> Span {
        self.body.attribute(name).map_or(self.header.unwrap_or_default(), |attribute| attribute.value.span)
    }

    pub(crate) fn invalid(&self, name: &str, help: impl Into<String>) -> Diagnostics {
        Diagnostic::error(format!("Invalid `{name}`"), self.span(name)).help(help).into()
    }

    /// Reads `enabled`, which is the host's business and not the rule's or the plugin's.
    pub(super) fn take_enabled(&mut self) -> Result<bool, Diagnostics> {
        let enabled =
            self.flag("enabled")?.ok_or_else(|| Diagnostic::error("The block lacks `enabled`", self.header))?;
        self.remove(&["enabled"]);
        Ok(enabled)
    }

    pub(super) fn remove(&mut self, names: &[&str]) {
        self.body.attributes.retain(|attribute| !names.contains(&attribute.name.text.as_str()));
    }
}
