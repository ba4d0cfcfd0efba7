//! A provider's schemas. A large one is remembered, and cut down to the types that are used. A small one is not worth
//! it, and comes from the provider each time.

use std::sync::{Arc, OnceLock};

use module::Mode;
use plugin::Bytes;
use plugin::grpc::Status;
use plugin::wire::{Malformed, Message, Writer};

use super::pool::{Pool, Process};
use super::usage::Usage;
use crate::Site;
use crate::notes::{self, Notes, Turns};

const LARGE: usize = 256 << 10;

/// A call whose answer maps names of types to their schemas.
struct Kind {
    /// In protocols 5 and 6.
    methods: [&'static str; 2],
    /// The numbers of the answer's fields.
    maps: &'static [u32],
    diagnostics: u32,
}

const RESOURCES: u32 = 2;
const DATA_SOURCES: u32 = 3;
const CAPABILITIES: u32 = 6;
const EPHEMERAL_RESOURCES: u32 = 8;
const LISTS: u32 = 9;
const ACTIONS: u32 = 11;
/// Among the capabilities: a process works without having been asked for its schema.
const SCHEMA_IS_OPTIONAL: u32 = 2;

const TYPES: Kind = Kind {
    methods: ["GetSchema", "GetProviderSchema"],
    maps: &[RESOURCES, DATA_SOURCES, EPHEMERAL_RESOURCES, LISTS, ACTIONS],
    diagnostics: 4,
};
const IDENTITIES: Kind = Kind { methods: ["GetResourceIdentitySchemas"; 2], maps: &[1], diagnostics: 2 };

/// The answers that this process has read, by the names of their notes.
pub(crate) type Schemas = Turns<Option<Bytes>>;

pub(super) struct SchemaSource {
    shared: Arc<Schemas>,
    notes: Notes,
    hash: String,
    environment: String,
    types: OnceLock<Result<Schema, Status>>,
}

pub(super) struct Schema {
    answer: Bytes,
    is_optional: bool,
}

impl SchemaSource {
    pub(super) fn new(shared: &Arc<Schemas>, notes: Notes, hash: String, site: &Site<'_>) -> Self {
        Self {
            shared: Arc::clone(shared),
            notes,
            hash,
            environment: shape_of_environment(site),
            types: OnceLock::new(),
        }
    }

    /// The engine must be told this when it starts. Only the first run ever waits for the provider to say it.
    pub(super) fn protocol(&self, pool: &Pool) -> Result<u32, Status> {
        let name = notes::name("protocol", [&self.hash]);
        match self.notes.text(&name).and_then(|text| text.parse().ok()) {
            Some(protocol) => Ok(protocol),
            None => Ok(pool.spare().connect()?.0).inspect(|protocol| self.notes.write(&name, protocol.to_string())),
        }
    }

    pub(super) fn types(&self, pool: &Pool) -> Result<&Schema, Status> {
        let read = || {
            let answer = self.answer(&TYPES, LARGE, || {
                let process = pool.spare();
                process.ask(TYPES.methods, &[]).inspect(|_| *process.has_schema.get_or_init(|| ()))
            })?;
            let is_optional = Message::parse(&answer)?.message(CAPABILITIES)?.integer(SCHEMA_IS_OPTIONAL) != 0;
            Ok(Schema { answer, is_optional })
        };
        self.types.get_or_init(read).as_ref().map_err(Status::clone)
    }

    pub(super) fn identities(&self, pool: &Pool, usage: &Usage, address: &str) -> Result<Bytes, Status> {
        let schema = self.types(pool)?;
        let answer = self.answer(&IDENTITIES, if schema.is_large() { 0 } else { usize::MAX }, || {
            let process = pool.spare();
            self.prepare(pool, &process).and_then(|()| process.ask(IDENTITIES.methods, &[]))
        })?;
        Ok(if schema.can_be_cut(usage, address)? { cut(&answer, &IDENTITIES, usage)? } else { answer })
    }

    /// Readies `process` for other calls.
    pub(super) fn prepare(&self, pool: &Pool, process: &Process) -> Result<(), Status> {
        if !self.types(pool)?.is_optional {
            // A failure shows in the call that follows.
            process.has_schema.get_or_init(|| drop(process.ask(TYPES.methods, &[])));
        }
        Ok(())
    }

    /// The remembered answer, or else the provider's, which is remembered if it has `least` bytes and no complaint.
    fn answer(&self, kind: &Kind, least: usize, ask: impl FnOnce() -> Result<Bytes, Status>) -> Result<Bytes, Status> {
        // Most environments lead to one answer, so it is kept under its own digest, which also shows any damage.
        let pointer = notes::name("schema", [kind.methods[0], &self.hash, &self.environment]);
        let name_of = |answer: &[u8]| notes::name("answer", [answer]);
        let remembered = || {
            let name = self.notes.text(&pointer)?;
            self.notes.read(&name).filter(|answer| name_of(answer) == name).map(Bytes::from)
        };
        self.shared.take(&pointer, |known| {
            *known = known.take().or_else(remembered);
            if let Some(answer) = known {
                return Ok(answer.clone());
            }
            let answer = ask()?;
            if answer.len() >= least && Message::parse(&answer)?.get(kind.diagnostics).is_none() {
                let name = name_of(&answer);
                self.notes.write(&name, &answer);
                self.notes.write(&pointer, name);
                *known = Some(answer.clone());
            }
            Ok(answer)
        })
    }
}

/// A schema can depend on variables: an argument is optional when one gives its default, and a switch can add types. So
/// it is remembered for each set of names and short values. Long ones, such as tokens, change too often to count.
fn shape_of_environment(site: &Site<'_>) -> String {
    const LONGEST_SWITCH: usize = 8;
    let is_irrelevant = |name: &str| name.starts_with("TF_VAR_") || ["_", "OLDPWD", "PWD", "SHLVL"].contains(&name);
    let variables = site.variables().filter(|(name, _)| !is_irrelevant(name));
    notes::digest(variables.flat_map(|(name, value)| [name, if value.len() <= LONGEST_SWITCH { value } else { "" }]))
}

impl Schema {
    pub(super) fn cut_to(&self, usage: &Usage, address: &str) -> Result<Bytes, Status> {
        Ok(if self.can_be_cut(usage, address)? { cut(&self.answer, &TYPES, usage)? } else { self.answer.clone() })
    }

    fn is_large(&self) -> bool {
        self.answer.len() >= LARGE
    }

    /// For a type that does not exist, the engine needs all the others to suggest one.
    fn can_be_cut(&self, usage: &Usage, address: &str) -> Result<bool, Malformed> {
        if !self.is_large() {
            return Ok(false);
        }
        let answer = Message::parse(&self.answer)?;
        let mut types = std::collections::HashSet::new();
        for field in answer.fields().iter().filter(|field| TYPES.maps.contains(&field.number)) {
            types.insert((field.number, field.message()?.text(1)?));
        }
        let map_of = |mode| match mode {
            Mode::Managed => RESOURCES,
            Mode::Data => DATA_SOURCES,
            Mode::Ephemeral => EPHEMERAL_RESOURCES,
            Mode::Action => ACTIONS,
        };
        let mut declared = usage.requirements.providers.get(address).into_iter().flat_map(|it| &it.resources);
        Ok(declared.all(|resource| types.contains(&(map_of(resource.mode), resource.ty.as_str()))))
    }
}

/// Every field is kept as it is, but for the entries of types that are certainly not used.
fn cut(answer: &Bytes, kind: &Kind, usage: &Usage) -> Result<Bytes, Malformed> {
    let Some(words) = usage.words() else { return Ok(answer.clone()) };
    let mut kept = Writer::new();
    for field in Message::parse(answer)?.fields() {
        if !kind.maps.contains(&field.number) || words.contains(field.message()?.text(1)?) {
            kept = kept.copy(field);
        }
    }
    Ok(kept.finish().into())
}
