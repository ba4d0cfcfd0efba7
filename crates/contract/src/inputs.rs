//! A unit's inputs, held against its module's variables.

use std::collections::HashSet;

use diag::{Span, Vocabulary, closest};
use module::{Evaluator, Module, Origin, Root, Values, Variable};
use unit::Config;
use value::{Marks, Type, Value};

use crate::delivery::Delivery;
use crate::dependencies::unfit_mock;
use crate::finding::Notes;
use crate::modules::Layout;
use crate::rules::*;
use crate::{Modules, Supply, misspelt_inputs};

/// More missing variables than this have one cause, and make one finding.
const MAX_MISSING: usize = 10;

pub(crate) struct InputCheck<'a> {
    pub(crate) modules: &'a Modules<'a>,
    pub(crate) config: &'a Config,
    pub(crate) layout: &'a Layout,
    pub(crate) supply: Supply,
    /// The place to blame for what the unit lacks.
    pub(crate) home: Option<Span>,
}

impl InputCheck<'_> {
    pub(crate) fn run(&self, notes: &mut Notes) {
        notes.findings.extend(self.supply.errors.iter().cloned().map(|error| INVALID_CONFIGURATION.adopt(error)));
        let open_inputs = self.config.inputs.is_open().then_some("the names of its inputs are not known");
        let doubt = open_inputs.or(self.supply.doubt);
        notes.unchecked.extend(doubt.map(|doubt| format!("Whether every variable is set, because {doubt}")));
        let is_certain = doubt.is_none() && self.layout.doubt.is_none();
        if self.layout.doubt.is_none() {
            self.names(is_certain, notes);
        }
        let values = self.values(is_certain, notes);
        self.validations(values, notes);
    }

    fn module(&self) -> &Module {
        self.layout.assembly.module()
    }

    fn input(&self, name: &str) -> Option<&Value> {
        let entries = self.config.inputs.entries();
        Some(&entries[entries.binary_search_by(|(input, _)| input.as_str().cmp(name)).ok()?].1)
    }

    fn unset(&self) -> impl Iterator<Item = &Variable> {
        self.module().variables.values().filter(|it| self.input(&it.name).is_none() && !self.supply.sets(&it.name))
    }

    /// The inputs that have no variable, and the variables that have no value.
    fn names(&self, is_certain: bool, notes: &mut Notes) {
        let (inputs, module) = (&self.config.inputs, self.module());
        let misspelt = misspelt_inputs(inputs, module, |name| !is_certain || self.supply.sets(name));
        let (told, meant): (HashSet<_>, HashSet<_>) =
            misspelt.iter().map(|(finding, meant)| (finding.diagnostic.span, &meant.name)).unzip();
        let unset = Vocabulary::from_iter(self.unset().map(|variable| variable.name.as_str()));
        for (name, _) in inputs.entries().iter().filter(|(name, _)| !module.variables.contains_key(name)) {
            let Some(written) = inputs.written(&[name]) else { continue };
            let meant = unset.closest(name);
            if told.contains(&Some(written.span)) || written.expr.is_none() && meant.is_none() {
                continue;
            }
            let summary = match written.is_own {
                true => format!("The module has no variable `{name}`"),
                false => format!("No module of the units that inherit `{name}` has such a variable"),
            };
            let finding = UNUSED_INPUT.at(written.span, summary).help("The input is dropped.").suggest(name, meant);
            notes.add(written, name, finding);
        }
        let missing =
            Vec::from_iter(self.unset().filter(|it| is_certain && it.is_required() && !meant.contains(&it.name)));
        if missing.len() > MAX_MISSING {
            let names = Vec::from_iter(missing.iter().map(|variable| variable.name.as_str())).join("`, `");
            let finding = MISSING_INPUT.at(self.home, format!("Nothing sets {} variables", missing.len()));
            notes.findings.push(finding.help(format!("Is a values file missing? They are `{names}`.")));
        } else {
            notes.findings.extend(missing.into_iter().map(|variable| {
                let finding = MISSING_INPUT.at(self.home, format!("Nothing sets the variable `{}`", variable.name));
                let help = format!("Add it to `inputs`, or set `TF_VAR_{}`.", variable.name);
                finding.related(variable.block.header_span(), "it has no default").help(help)
            }));
        }
        notes.findings.extend(misspelt.into_iter().map(|(finding, _)| finding));
    }

    /// The value of each variable, which is unknown where it is wrong or may yet be set.
    fn values(&self, is_certain: bool, notes: &mut Notes) -> Values {
        let (mut values, sources) = (Values::default(), self.modules.loader.sources());
        for variable in self.module().variables.values() {
            let (name, declared) = (&variable.name, variable.block.header_span());
            let (value, span) = match (self.supply.values.get(name), self.input(name)) {
                (Some(given), _) => {
                    let span = if let Origin::Written(span) = given.origin { Some(span) } else { self.home };
                    let value = given.for_variable(variable, sources).unwrap_or_else(|errors| {
                        let placed = errors.into_iter().map(|error| diag::Diagnostic { span, ..error });
                        notes.findings.extend(placed.map(|error| INPUT_TYPE.adopt(error)));
                        variable.unknown()
                    });
                    (value, span)
                }
                (None, Some(input)) => (self.deliver(variable, input, notes), self.config.inputs.set_by(name)),
                (None, None) => (if is_certain { variable.unset() } else { variable.unknown() }, self.home),
            };
            values.set(name.clone(), value, Origin::Written(span.unwrap_or(declared)));
        }
        values
    }

    fn deliver(&self, variable: &Variable, input: &Value, notes: &mut Notes) -> Value {
        let (name, module, sources) = (variable.name.as_str(), self.module(), self.modules.loader.sources());
        let Some(written) = self.config.inputs.written(&[name]) else { return variable.unknown() };
        if input.is_sensitive() && !variable.sensitive && !variable.ephemeral {
            let finding = EXPOSED_SECRET.at(written.span, format!("The variable `{name}` gets a sensitive value"));
            notes.findings.push(finding.related(variable.block.header_span(), "add `sensitive = true` here"));
        }
        self.attributes(input, &variable.constraint.ty, &mut vec![name.to_owned()], notes);
        let delivery = Delivery { module, variable, sources, span: written.span, expr: written.expr };
        let delivered = delivery.of(input);
        notes.findings.extend(delivered.is_ok().then(|| unfit_mock(self.config, &delivery)).flatten());
        delivered.unwrap_or_else(|finding| {
            notes.findings.push(finding);
            variable.unknown()
        })
    }

    /// The attributes inside `value` that conversion to `ty` drops.
    fn attributes(&self, value: &Value, ty: &Type, path: &mut Vec<String>, notes: &mut Notes) {
        if ty.is_primitive() || ty.element().is_some_and(Type::is_primitive) || value.marks().contains(Marks::SENSITIVE)
        {
            return;
        }
        let keys = value.entries().unwrap_or_default().iter().map(|(key, _)| key.to_string());
        let keys = keys.chain((0..value.elements().map_or(0, <[_]>::len)).map(|index| index.to_string()));
        for (key, member) in keys.zip(value.members()) {
            path.push(key.clone());
            match (ty, ty.element()) {
                (Type::Object(attributes), _) if value.entries().is_some() => {
                    let attribute = attributes.get(key.as_str());
                    let unset = attributes.keys().map(|name| name.as_str()).filter(|name| value.get(name).is_none());
                    self.attribute(path, attribute.is_none().then(|| closest(&key, unset)), notes);
                    attribute.into_iter().for_each(|attribute| self.attributes(member, &attribute.ty, path, notes));
                }
                (_, Some(element)) => self.attributes(member, element, path, notes),
                _ => {}
            }
            path.pop();
        }
    }

    /// `dropped` holds the attribute that may have been meant, if this one is not in its type.
    fn attribute(&self, path: &[String], dropped: Option<Option<&str>>, notes: &mut Notes) {
        let steps = Vec::from_iter(path.iter().map(String::as_str));
        let (Some(written), [variable, .., key]) = (self.config.inputs.written(&steps), &steps[..]) else { return };
        match dropped {
            Some(meant) if written.expr.is_some() || meant.is_some() => {
                let summary = format!("The type of the variable `{variable}` has no `{key}` here");
                let finding = DROPPED_ATTRIBUTE.at(written.span, summary).help("The attribute is dropped.");
                notes.add(written, key, finding.suggest(key, meant));
            }
            None if !written.is_own => notes.suspect(written.span, key, None),
            _ => {}
        }
    }

    fn validations(&self, values: Values, notes: &mut Notes) {
        let (module, tree) = (self.module(), &self.layout.assembly.tree);
        let root = Root { values, ..Root::new(tree.root.dir.clone(), tree.root.engine) };
        let evaluator = Evaluator::root(self.modules.loader, &root, module);
        for (name, given) in root.values.iter().filter(|(_, given)| given.value.is_known()) {
            let (Some(variable), Origin::Written(span)) = (module.variables.get(name), given.origin) else { continue };
            // A condition that cannot be evaluated may need a file or a release of the engine that a run would have.
            let failures =
                evaluator.validate(variable, &given.value, span).into_iter().filter(|it| it.span == Some(span));
            notes.findings.extend(failures.map(|failure| INPUT_VALIDATION.adopt(failure)));
        }
    }
}

/// Clears each inherited input that the unit uses, or may use when not all of its `module` is known.
pub(crate) fn note_uses(config: &Config, module: Option<&Module>, notes: &mut Notes) {
    for (name, _) in config.inputs.entries() {
        if module.is_none_or(|module| module.variables.contains_key(name)) {
            config.inputs.inherited(name).for_each(|span| notes.suspect(span, name, None));
        }
    }
}
