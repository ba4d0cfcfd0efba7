//! The value of `feature.NAME`.
//!
//! Before it runs a unit, Terragrunt turns the merged defaults into text and treats them as `--feature` flags. So in
//! a run `1` is `"1"`, and every file sees the unit's own default. Elsewhere a file sees its own, with its type.

use diag::{Diagnostic, Diagnostics};
use eval::Resolved;
use syntax::Reference;
use value::{Value, json};

use crate::scope::{FileScope, resolved, step};
use crate::{Feature, Purpose, Read, Unit};

impl Unit<'_> {
    pub(crate) fn merged_features(&self) -> Result<&Vec<Feature>, Diagnostics> {
        let merge = || {
            let mut errors = Diagnostics::default();
            let features = self.merge(&self.layers()?, &mut errors);
            errors.or(features.unwrap_or_default())
        };
        self.features.get(merge, needs_itself)
    }
}

fn needs_itself() -> Diagnostic {
    Diagnostic::error("The default of a feature depends on a feature", None)
}

impl<'a> FileScope<'a> {
    pub(crate) fn resolve_feature(self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let names = self.feature_names()?;
        let describe = |name: &str| {
            self.feature(name, reference).map(|value| Value::object([("name", name.into()), ("value", value)]))
        };
        match step(reference, 0) {
            Some(name) if names.contains(&name.as_str()) => resolved(describe(name)?, 1),
            Some(name) => Err(Diagnostic::error(format!("Unknown feature `{name}`"), reference.span())
                .help(format!("Declare it: `feature \"{name}\" {{ default = ... }}`."))
                .suggest(name, names)
                .into()),
            None => {
                let all = names.into_iter().map(|name| Ok((name, describe(name)?)));
                resolved(Value::object(all.collect::<Result<Vec<_>, Diagnostics>>()?), 0)
            }
        }
    }

    fn feature(self, name: &str, reference: &Reference) -> Result<Value, Diagnostics> {
        let default = |features: &'a [Feature]| features.iter().find(|it| it.name == name).map(|it| &it.default);
        let own = default(self.own_features()?);
        let flag = self.unit.repository.settings().features.get(name).map(|text| text.as_str().into());
        let Some(text) = flag.or(default(self.features_of_run()?).map(as_text)) else {
            return Ok(own.or(default(self.unit.merged_features()?)).cloned().into());
        };
        if own.and_then(Value::as_bool).is_none() {
            return Ok(text);
        }
        match text.as_str() {
            Some("1" | "t" | "T" | "true" | "True" | "TRUE") => Ok(true.into()),
            Some("0" | "f" | "F" | "false" | "False" | "FALSE") => Ok(false.into()),
            _ => Err(Diagnostic::error(format!("The feature `{name}` must be `true` or `false`"), reference.span())
                .help("Its default in this file is a bool, and `--feature` or the unit's own block sets it to something else.")
                .into()),
        }
    }

    fn feature_names(self) -> Result<Vec<&'a str>, Diagnostics> {
        let declared = [self.own_features()?, self.unit.merged_features()?, self.features_of_run()?];
        let flags = self.unit.repository.settings().features.keys().map(String::as_str);
        Ok(declared.into_iter().flatten().map(|feature| feature.name.as_str()).chain(flags).collect())
    }

    fn own_features(self) -> Result<&'a [Feature], Diagnostics> {
        let decode = || {
            let mut errors = Diagnostics::default();
            let features = self.unit.merge(&[self.frame], &mut errors);
            errors.or(features.unwrap_or_default())
        };
        self.frame.features.get(decode, needs_itself).map(Vec::as_slice)
    }

    /// Those of the unit that is run, which the files that it reads see too.
    fn features_of_run(self) -> Result<&'a [Feature], Diagnostics> {
        self.unit.record(Read::Request);
        match self.unit.request.purpose {
            Purpose::Survey | Purpose::Preview | Purpose::Render(_) => Ok(&[]),
            Purpose::Locate | Purpose::Rehearsal | Purpose::Check(_) | Purpose::Run(_) => {
                self.unit.root().merged_features().map(Vec::as_slice)
            }
        }
    }
}

fn as_text(default: &Value) -> Value {
    match json::to_string(default) {
        Ok(text) if default.as_str().is_none() => Value::from(text).with_marks(default.deep_marks()),
        _ => default.clone(),
    }
}
