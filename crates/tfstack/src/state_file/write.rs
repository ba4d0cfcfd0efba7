use std::collections::BTreeSet;

use module::Mode;
use plugin::wire::Writer;
use rayon::prelude::*;
use value::{SmolStr, Type, Value, msgpack};

use super::*;
use crate::Migration;
use crate::address::{Instance, Key};
use crate::migration::{Move, Step};

const TYPE_URL: &str = "type.googleapis.com/tfstackdata1.";

struct Record {
    key: String,
    /// An `Any`.
    raw: Writer,
    description: Writer,
}

impl Migration<'_> {
    /// The file. Its records are sorted, so the same migration always gives the same bytes.
    pub fn encode(&self) -> Vec<u8> {
        let components: BTreeSet<&Instance> = self.moves.iter().map(|it| &it.to.component).collect();
        let mut records: Vec<Record> = self.moves.par_iter().map(resource_record).collect();
        records.extend(components.into_iter().filter_map(|instance| self.component_record(instance)));
        records.sort_unstable_by(|a, b| a.key.cmp(&b.key));

        let start = Writer::new().integer(file::VERSION, VERSION);
        let raw = records.iter().fold(start, |out, it| out.bytes(file::RAW, entry(&it.key, &it.raw)));
        records.iter().fold(raw, |out, it| out.bytes(file::DESCRIPTIONS, entry(&it.key, &it.description))).finish()
    }

    /// Its inputs and outputs are unknown until the first apply.
    fn component_record(&self, instance: &Instance) -> Option<Record> {
        let module = &self.stack.tree(self.stack.component(&instance.name)?.0)?.node.module;
        let (configured, address) = (format!("component.{}", instance.name), format!("component.{instance}"));
        let edges = self.dependencies.0.get(&configured)?;
        let shown = pack(&Value::unknown(Type::Dynamic), &Type::Dynamic);
        let stored = Writer::new().bytes(packed::BYTES, &shown);
        let each = |names: BTreeSet<&SmolStr>, value: &Writer| {
            names.into_iter().map(|name| entry(name, value)).collect::<Vec<_>>()
        };

        let raw = (Writer::new().repeated(component::OUTPUTS, each(module.outputs.keys().collect(), &stored)))
            .repeated(component::INPUTS, each(module.variables.keys().collect(), &stored))
            .repeated(component::DEPENDENCIES, edges.dependencies.keys())
            .repeated(component::DEPENDENTS, edges.dependents.keys());
        let described = (Writer::new().bytes(description::INSTANCE, &address))
            .repeated(description::OUTPUTS, each(module.outputs.keys().collect(), &shown))
            .bytes(description::COMPONENT, configured);
        Some(Record::new(
            format!("{COMPONENT_PREFIX}{address}"),
            "StateComponentInstanceV1",
            raw,
            description::OF_COMPONENT,
            described,
        ))
    }
}

fn resource_record(Move { object, to, provider, dependencies, .. }: &Move) -> Record {
    let paths = |step: fn(&Step) -> Writer| {
        object.sensitive.iter().map(move |steps| Writer::new().repeated(path::STEPS, steps.iter().map(step)))
    };
    let alias = provider.alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default();
    let raw = (Writer::new().bytes(resource::ATTRIBUTES, object.attributes))
        .repeated(resource::SENSITIVE, paths(stored_step))
        .integer(resource::SCHEMA_VERSION, object.schema_version)
        .integer(resource::STATUS, if object.is_tainted { TAINTED } else { READY })
        .repeated(resource::DEPENDENCIES, dependencies)
        .integer(resource::CREATE_BEFORE_DESTROY, object.create_before_destroy.into())
        .bytes(resource::PROVIDER, format!("provider[\"{}\"]{alias}", provider.source))
        .bytes(resource::PRIVATE, &object.private);

    let address =
        [format!("component.{}", to.component), to.resource.to_string(), object.deposed.clone().unwrap_or_default()];
    // Attributes past the limits of a value are still migrated, and only not displayed.
    let (value, ty) = attributes::parse(object.attributes).unwrap_or((Value::NULL, Type::Dynamic));
    let described = (Writer::new().bytes(
        description::ADDRESS,
        (1..).zip(&address).fold(Writer::new(), |out, (number, part)| out.bytes(number, part)),
    ))
    .bytes(description::VALUE, pack(&value, &ty).repeated(packed::SENSITIVE, paths(shown_step)))
    .integer(description::MODE, if to.resource.resource.mode == Mode::Data { 2 } else { 1 })
    .bytes(description::TYPE, to.resource.resource.ty.as_str())
    .bytes(description::PROVIDER, &provider.source);
    let key =
        format!("{RESOURCE_PREFIX}{},{},{}", address[0], address[1], object.deposed.as_deref().unwrap_or(CURRENT));
    Record::new(key, "StateResourceInstanceObjectV1", raw, description::OF_RESOURCE, described)
}

impl Record {
    fn new(key: String, type_name: &str, raw: Writer, kind: u32, described: Writer) -> Self {
        Self {
            raw: entry(&format!("{TYPE_URL}{type_name}"), &raw),
            description: Writer::new().bytes(KEY, &key).bytes(kind, described),
            key,
        }
    }
}

fn stored_step(step: &Step) -> Writer {
    match step {
        Step::GetAttr(name) => Writer::new().bytes(path::ATTRIBUTE, name),
        Step::Index { value: Key::Index(index) } => {
            Writer::new().bytes(path::KEY, pack(&(*index as usize).into(), &Type::Number))
        }
        Step::Index { value: Key::Name(name) } => {
            Writer::new().bytes(path::KEY, pack(&name.as_str().into(), &Type::String))
        }
        Step::Index { value: Key::None } => Writer::new().bytes(path::KEY, pack(&Value::NULL, &Type::String)),
    }
}

fn shown_step(step: &Step) -> Writer {
    match step {
        Step::GetAttr(name) => Writer::new().bytes(path::ATTRIBUTE, name),
        Step::Index { value: Key::Index(index) } => Writer::new().integer(path::INDEX, *index),
        Step::Index { value: Key::Name(name) } => Writer::new().bytes(path::KEY, name),
        Step::Index { value: Key::None } => Writer::new(),
    }
}

/// `value` has the type `ty`.
fn pack(value: &Value, ty: &Type) -> Writer {
    Writer::new().bytes(packed::BYTES, msgpack::encode(value, ty).unwrap_or_default())
}

fn entry(key: &str, value: &Writer) -> Writer {
    Writer::new().bytes(KEY, key).bytes(VALUE, value)
}
