//! A configuration as a value: what `render` prints, `read_terragrunt_config` gives and an `include` exposes.

mod hcl;
mod metadata;

use diag::Diagnostics;
use value::Value;

pub use self::hcl::to_hcl;
use crate::config::Catalog;
use crate::fields::Fields;
use crate::scope::Stage;
use crate::unit::Frame;
use crate::{
    Dependency, DependencyPath, EnginePlugin, Errors, Exclude, Feature, Generate, Inputs, Options, RemoteState,
    Terraform, Unit,
};

/// What can be rendered on its own.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Options,
    Locals,
    Terraform,
    RemoteState,
    Dependency,
    Dependencies,
    Generate,
    Feature,
    Exclude,
    Errors,
    Engine,
    Catalog,
    Inputs,
}

impl Part {
    pub(crate) const ALL: [Self; 13] = [
        Self::Options,
        Self::Locals,
        Self::Terraform,
        Self::RemoteState,
        Self::Dependency,
        Self::Dependencies,
        Self::Generate,
        Self::Feature,
        Self::Exclude,
        Self::Errors,
        Self::Engine,
        Self::Catalog,
        Self::Inputs,
    ];

    /// The part that gives the entry `name`.
    pub(crate) fn holding(name: &str) -> Option<Self> {
        if Options::NAMES.contains(&name) {
            return Some(Self::Options);
        }
        Self::ALL.into_iter().find(|part| part.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Options => "",
            Self::Locals => "locals",
            Self::Terraform => "terraform",
            Self::RemoteState => "remote_state",
            Self::Dependency => "dependency",
            Self::Dependencies => "dependencies",
            Self::Generate => "generate",
            Self::Feature => "feature",
            Self::Exclude => "exclude",
            Self::Errors => "errors",
            Self::Engine => "engine",
            Self::Catalog => "catalog",
            Self::Inputs => "inputs",
        }
    }
}

impl Unit<'_> {
    /// The whole configuration as an object, in the shape of Terragrunt's `render --json`.
    pub fn render(&self) -> Result<Value, Diagnostics> {
        let mut errors = Diagnostics::default();
        let (layers, own) = (self.prepare(&mut errors)?, self.own()?);
        let rendered =
            Value::object(Part::ALL.into_iter().flat_map(|part| self.render_part(part, own, &layers, &mut errors)));
        self.conclude(errors, rendered)
    }

    /// What `read_terragrunt_config` gives for this file.
    pub(crate) fn value_when_read(&self) -> Result<Value, Diagnostics> {
        if self.is_stack() { Ok(self.stack()?.render()) } else { self.render() }
    }

    /// The entries of one part, merged from `layers`, of which `frame` is the one whose locals count.
    pub(crate) fn render_part(
        &self,
        part: Part,
        frame: &Frame,
        layers: &[&Frame],
        errors: &mut Diagnostics,
    ) -> Vec<(&'static str, Value)> {
        let value = match part {
            Part::Options => return self.merge::<Options>(layers, errors).unwrap_or_default().render().collect(),
            Part::Locals => errors.absorb(self.scope(frame).all_locals()).map(|locals| match locals.entries() {
                Some([]) => Value::NULL,
                _ => locals.plain(),
            }),
            Part::Terraform => self.merge(layers, errors).as_ref().map(Terraform::render),
            Part::RemoteState => self.merge(layers, errors).as_ref().map(RemoteState::render),
            Part::Dependency => self.render_dependencies(frame, errors),
            Part::Dependencies => Some(DependencyPath::render_all(self.ordering(layers, errors).as_deref())),
            Part::Generate => self.merge::<Vec<_>>(layers, errors).as_deref().map(Generate::render_all),
            Part::Feature => self.merge::<Vec<_>>(layers, errors).as_deref().map(Feature::render_all),
            Part::Exclude => self.merge(layers, errors).as_ref().map(Exclude::render),
            Part::Errors => self.merge(layers, errors).as_ref().map(Errors::render),
            Part::Engine => self.merge(layers, errors).as_ref().map(EnginePlugin::render),
            Part::Catalog => self.merge::<Catalog>(layers, errors).and(None),
            Part::Inputs => Some(self.merge::<Inputs>(layers, errors).unwrap_or_default().render()),
        };
        value.map(|value| (part.name(), value)).into_iter().collect()
    }

    /// Only a file that is read shows the outputs.
    fn render_dependencies(&self, frame: &Frame, errors: &mut Diagnostics) -> Option<Value> {
        if frame.include.is_none() {
            let blocks = errors.absorb(self.dependency_blocks())?;
            return Some(Dependency::render_all(&blocks, |block| {
                self.reader.filter(|_| !self.root().denies_outputs).and_then(|_| self.outputs_of(&block.name))
            }));
        }
        let own = Fields::of_file(self.scope(frame).at(Stage::Locals), errors).blocks("dependency", Dependency::decode);
        Some(Dependency::render_all(&own.into_iter().flatten().collect::<Vec<_>>(), |_| None))
    }
}
