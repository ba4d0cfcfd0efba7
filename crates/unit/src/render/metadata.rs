//! `render --with-metadata`: each value with the file that it came from.

use diag::{Diagnostics, Span};
use value::{Type, Value};

use crate::config::Ordering;
use crate::merge::entries;
use crate::unit::Frame;
use crate::{Config, Options, Unit};

impl Unit<'_> {
    /// In the shape of Terragrunt's `render --json --with-metadata`, which leaves out some blocks.
    pub fn render_with_metadata(&self) -> Result<Value, Diagnostics> {
        let config = self.config()?;
        let layers = self.layers()?;
        let setter = |name: &str| {
            let sets = |frame: &&&Frame| {
                frame.file.body.attribute(name).is_some() || frame.file.body.blocks_of(name).next().is_some()
            };
            layers.iter().find(sets).map(|frame| frame.file.body.span)
        };

        let options = config
            .options
            .render()
            .filter(|(name, _)| *name != "iam_web_identity_token" && !Options::DROPPED.contains(name));
        let blocks = [
            ("terraform", config.terraform.as_ref().map(crate::Terraform::render)),
            ("remote_state", config.remote_state.as_ref().map(crate::RemoteState::render)),
        ];
        let wholes = options.chain(blocks.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let mut rendered: Vec<_> = wholes.map(|(name, value)| (name, self.found(value, setter(name)))).collect();
        rendered.extend(self.members_with_metadata(&config, self.own()?));

        if let Some(paths) = &config.ordering {
            // A path that several files list is credited to the one that wins.
            let own_paths = |frame: &&Frame| self.merge::<Ordering>(&[frame], &mut Diagnostics::default())?.paths;
            let listed: Vec<_> = layers.iter().filter_map(own_paths).flatten().collect();
            let found = paths.iter().map(|path| {
                let first = listed.iter().find(|other| other.text == path.text);
                self.found(path.text.as_str().into(), first.map(|path| path.span))
            });
            rendered.push(("dependencies", Value::tuple(found)));
        }
        Ok(Value::object(rendered))
    }

    /// The parts whose members each have a file of their own.
    fn members_with_metadata(&self, config: &Config, own: &Frame) -> impl Iterator<Item = (&'static str, Value)> {
        let each = |whole: Value, place: &dyn Fn(&str) -> Option<Span>| {
            Value::object(entries(&whole).map(|(name, value)| (name.clone(), self.found(value, place(&name)))))
        };
        let dependency = |name: &str| config.dependencies.iter().find(|it| it.name == name).map(|it| it.origin.span);
        let generate = |name: &str| config.generate.iter().find(|it| it.name == name).map(|it| it.origin.span);
        let parts = [
            ("inputs", each(config.inputs.render(), &|name| config.inputs.set_by(name))),
            ("locals", each(config.locals.clone(), &|_| Some(own.file.body.span))),
            ("dependency", each(crate::Dependency::render_all(&config.dependencies, |_| None), &dependency)),
            ("generate", each(crate::Generate::render_all(&config.generate), &generate)),
        ];
        parts.into_iter().filter(|(_, members)| members.members().next().is_some())
    }

    fn found(&self, value: Value, place: Option<Span>) -> Value {
        let file = place.and_then(|span| self.repository.sources().get(span.file));
        let metadata = file.map(|file| Value::map(Type::String, [("found_in_file", file.name.as_str().into())]));
        Value::object([("value", value), ("metadata", metadata.into())])
    }
}
