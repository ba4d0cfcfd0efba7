//! Calls from a configuration: Terragrunt's own functions, and the standard ones with the repository's caches.

mod clouds;
mod constants;
mod documents;
mod files;
mod invocation;
mod places;
mod programs;
mod reading;

use diag::{Diagnostic, Diagnostics, Span};
use eval::function::{Effect, Function, Result, Signature};
use eval::functions::{Context, Dialect, Standard};
use syntax::Call;
use value::{Marks, Type, Value};

pub(crate) use self::documents::Documents;
pub(crate) use self::programs::ProgramRuns;
use crate::discovery::out_of_sight::reads_file;
use crate::scope::{FileScope, Stage};
use crate::{Purpose, Reach, Read, Unit};

/// Where one of Terragrunt's functions is called from.
pub(crate) struct Caller<'a> {
    unit: &'a Unit<'a>,
    scope: FileScope<'a>,
    span: Span,
    /// Whether an argument is sensitive.
    is_secret: bool,
}

type Own = Function<fn(&Caller<'_>, &[Value]) -> Result<Value>>;

static TOPICS: [(&str, &[Own]); 6] = [
    ("Places", places::FUNCTIONS),
    ("Other files", reading::FUNCTIONS),
    ("The invocation", invocation::FUNCTIONS),
    ("Programs", programs::FUNCTIONS),
    ("Clouds and secrets", clouds::FUNCTIONS),
    ("Constants and helpers", constants::FUNCTIONS),
];

/// The functions that only units have, by topic.
pub fn signatures() -> impl Iterator<Item = (&'static str, Vec<&'static Signature>)> {
    TOPICS.iter().map(|(topic, functions)| (*topic, functions.iter().map(|function| &function.signature).collect()))
}

#[derive(Clone, Copy)]
pub(crate) enum Found {
    Own(&'static Own),
    Standard(&'static Standard),
}

impl Found {
    pub(crate) fn effect(self) -> Effect {
        self.signature().effect
    }

    fn signature(self) -> &'static Signature {
        match self {
            Self::Own(function) => &function.signature,
            Self::Standard(function) => &function.signature,
        }
    }

    /// Whether the answer may rest on what an earlier unit of a queue does. A unit's place does not.
    fn may_change_in_a_queue(self) -> bool {
        let Signature { name, effect, .. } = *self.signature();
        let is_place = || places::FUNCTIONS.iter().any(|place| place.signature.name == name);
        effect != Effect::Pure && (name == "find_in_parent_folders" || !is_place())
    }
}

pub(crate) fn lookup(name: &str) -> Option<Found> {
    let own = own().find(|function| function.signature.name == name).map(Found::Own);
    own.or_else(|| eval::functions::lookup(name, Dialect::Terragrunt).map(Found::Standard))
}

pub(crate) fn unknown(call: &Call) -> Diagnostic {
    let names = own().map(|function| function.signature.name).chain(eval::functions::names(Dialect::Terragrunt));
    eval::function::unknown_function(call, names)
}

fn own() -> impl Iterator<Item = &'static Own> {
    TOPICS.iter().flat_map(|(_, functions)| *functions)
}

impl FileScope<'_> {
    pub(crate) fn call_found(self, function: Found, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        let too_early = matches!(self.unit.request.purpose, Purpose::Rehearsal) && self.stage == Stage::Payload;
        if too_early && function.may_change_in_a_queue() && self.unit.reader.is_none() {
            return Ok(Value::unknown(Type::Dynamic));
        }
        if matches!(self.unit.request.purpose, Purpose::Locate) && reads_file(call) {
            *self.unit.file_calls.borrow_mut().entry(call.name.span).or_insert(true) &=
                args.first().is_some_and(Value::is_known);
        }
        if self.is_out_of_reach(function.signature(), args) {
            if let ("sops_decrypt_file", Some(path)) = (function.signature().name, args.first().and_then(Value::as_str))
            {
                self.unit.record(Read::File(self.unit.dir.join(path)));
            }
            self.unit.record(Read::Withheld(function.signature().name));
            return Ok(Value::unknown(Type::Dynamic));
        }
        match function {
            Found::Own(function) => {
                let span = call.name.span.to(call.arguments_span);
                function.call(
                    &Caller { unit: self.unit, scope: self, span, is_secret: args.iter().any(Value::is_sensitive) },
                    call,
                    args,
                )
            }
            Found::Standard(function) => {
                let compute = || function.call(&Context::new(Dialect::Terragrunt, &self), call, args);
                if function.signature.effect == Effect::Volatile {
                    self.unit.record(Read::Volatile);
                    return Ok(compute()?.with_marks(Marks::VOLATILE));
                }
                let documents = &self.unit.repository.documents;
                documents.decode(function, args, || compute().ok()).map_or_else(compute, Ok)
            }
        }
    }

    fn is_out_of_reach(self, function: &Signature, args: &[Value]) -> bool {
        let reach = self.unit.request.reach;
        match (function.name, args) {
            _ if reach == Reach::Everything => false,
            ("run_cmd", _) => reach < Reach::Programs,
            ("get_env", [name]) => name.as_str().is_some_and(|name| self.unit.variable(name).is_none()),
            (name, _) => {
                function.effect == Effect::Volatile || name.starts_with("get_aws_") || name == "sops_decrypt_file"
            }
        }
    }
}
