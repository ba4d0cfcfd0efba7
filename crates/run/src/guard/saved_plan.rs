//! What a saved plan holds of the dependencies' outputs, held against what they are now.

use std::fs::File;
use std::io::{BufReader, Read};

use contract::Supply;
use diag::{Diagnostic, Sources, Span};
use module::{Origin, Variable};
use paths::AbsPath;
use plugin::wire::Message;
use unit::{Environment, Inputs};
use value::{Marks, Type, Value, json, msgpack};
use zip::ZipArchive;

use super::Guard;
use crate::job::Job;
use crate::module::Module;
use crate::process::{Judged, Wiring};
use crate::providers::Launch;
use crate::{Arguments, Error, Level, Role, files, inputs};

/// The fields of the engines' message for a plan, and the mode of one that destroys.
const VARIABLES: u32 = 2;
const MODE: u32 = 17;
const DESTROY: u64 = 1;

/// The most that one file in a plan may inflate to.
const MAX_SIZE: u64 = 1 << 30;

pub(super) struct SavedPlan {
    pub(super) destroys: bool,
    /// An object, with each value as the engine read it and not yet converted.
    variables: Value,
    /// `None` for an encrypted plan.
    archive: Option<Archive>,
}

type Archive = ZipArchive<BufReader<File>>;

impl SavedPlan {
    /// `None` when nothing in the unit comes from a dependency, or the plan cannot be read.
    pub(super) fn read(guard: &Guard<'_>, file: &str) -> Result<Option<Self>, Error> {
        let config = &guard.job.config;
        let marks = inputs_from_dependencies(&config.inputs).map(|(_, value)| value.deep_marks());
        let arguments = guard.job.extra_arguments_for("plan").map(|block| block.origin.marks);
        let generated = config.generate.iter().map(|block| block.origin.marks);
        let is_concerned = marks.chain(arguments).chain(generated).any(is_from_dependency);
        // The engine reports a plan that is not there.
        if !is_concerned || !guard.dir.join(file).as_path().is_file() {
            return Ok(None);
        }
        if let Some(plan) = Self::decode(&guard.dir.join(file)) {
            return Ok(Some(plan));
        }
        let (Guard { job, dir, environment, .. }, arguments) = (*guard, &Arguments::new(["show", "-json", file]));
        let ended =
            Launch { job, dir, arguments, environment, role: Role::EngineData, wiring: Wiring::Silent }.run()?;
        let plan = ended.success(String::new).ok().and_then(|ended| Self::shown(&ended.stdout));
        if plan.is_none() {
            job.say(Level::Warn, format_args!("Cannot tell whether {file} holds the dependencies' current outputs"));
        }
        Ok(plan)
    }

    pub(super) fn decode(file: &AbsPath) -> Option<Self> {
        let mut archive = ZipArchive::new(BufReader::new(File::open(file).ok()?)).ok()?;
        let bytes = entry(&mut archive, "tfplan")?;
        let plan = Message::parse(&bytes).ok()?;
        let variables = plan.repeated(VARIABLES).map(|field| {
            let variable = field.message().ok()?;
            let value = msgpack::decode(variable.message(2).ok()?.bytes(1), &Type::Dynamic).ok()?;
            Some((variable.text(1).ok()?, value))
        });
        let variables = Value::object(variables.collect::<Option<Vec<_>>>()?);
        Some(Self { destroys: plan.integer(MODE) == DESTROY, variables, archive: Some(archive) })
    }

    /// From what `show -json` printed.
    fn shown(printed: &[u8]) -> Option<Self> {
        let plan = json::parse(str::from_utf8(printed).ok()?).ok()?;
        let variables = plan.get("variables").and_then(Value::entries).unwrap_or_default().iter();
        let variables = Value::object(variables.map(|(name, it)| (name.clone(), it.get("value").cloned().into())));
        let changes = plan.get("resource_changes").and_then(Value::elements).unwrap_or_default();
        let mut actions = changes.iter().filter_map(|it| it.get("change")?.get("actions")).flat_map(Value::members);
        let destroys = !changes.is_empty() && actions.all(|action| action.as_str() == Some("delete"));
        Some(Self { destroys, variables, archive: None })
    }

    /// A refusal for each variable and generated file that a dependency would now give another value.
    pub(super) fn outdated(
        mut self,
        guard: &Guard<'_>,
        module: &Module,
        supply: &Supply,
    ) -> Result<Vec<Diagnostic>, Error> {
        let (config, mut refusals) = (&guard.job.config, Vec::new());
        for name in self.differing_inputs(guard.job, module)? {
            if !supply.sets(name) && !guard.is_overridden(name) {
                refusals.push(refusal(&format!("value of `{name}`"), config.inputs.set_by(name)));
            }
        }
        for (passed, span) in passed_from_dependencies(guard) {
            let outdated = passed
                .variables()
                .filter(|name| !guard.is_overridden(name) && self.holds(name, module, supply) == Some(false));
            refusals.extend(outdated.map(|name| refusal(&format!("value of `{name}`"), Some(span))));
        }
        for block in &config.generate {
            let (marks, path) = (block.origin.marks, paths::clean(&block.path));
            if is_from_dependency(marks)
                && !marks.contains(Marks::VOLATILE)
                && let Some(planned) = self.archive.as_mut().and_then(|it| entry(it, &format!("tfconfig/m-/{path}")))
                && files::read(&guard.dir.join(&path))? != Some(planned)
            {
                refusals.push(refusal(&format!("text of `{path}`"), Some(block.origin.span)));
            }
        }
        Ok(refusals)
    }

    /// The inputs from dependencies whose variables have another value in the plan.
    pub(super) fn differing_inputs<'j>(&self, job: &'j Job<'_>, module: &Module) -> Result<Vec<&'j str>, Error> {
        let mut names = Vec::new();
        for (name, live) in inputs_from_dependencies(&job.config.inputs) {
            if let (Some(planned), Some(variable)) = (self.variables.get(name), module.variables.get(name))
                && !is_current(variable, &live, &inputs::text_of(job, name, &live)?, planned)
            {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// Whether the variable `name` has the value that `supply` gives it. `None` when either has none.
    fn holds(&self, name: &str, module: &Module, supply: &Supply) -> Option<bool> {
        let (given, planned, variable) = (supply.get(name)?, self.variables.get(name)?, module.variables.get(name)?);
        let live = given.value.clone().with_marks(Marks::OUTPUT);
        Some(match given.origin {
            Origin::Written(_) => live.is_null() || agrees(&live, Some(&live), Some(planned)),
            Origin::Environment | Origin::CommandLine => is_current(variable, &live, live.as_str()?, planned),
        })
    }
}

/// Also those that refer to a dependency and now do without it, as when `try` falls back for an output that is gone.
pub(super) fn inputs_from_dependencies(inputs: &Inputs) -> impl Iterator<Item = (&str, Value)> {
    inputs.entries().iter().filter_map(|(name, value)| {
        if is_from_dependency(value.deep_marks()) {
            return Some((name.as_str(), value.clone()));
        }
        let refers =
            eval::references(inputs.written(&[name])?.expr?).into_iter().any(|it| it.root.text == "dependency");
        refers.then(|| (name.as_str(), value.clone().with_marks(Marks::OUTPUT)))
    })
}

/// The variables of each `extra_arguments` block and generated values file that rests on a dependency.
pub(super) fn passed_from_dependencies(guard: &Guard<'_>) -> Vec<(Supply, Span)> {
    let (job, none) = (guard.job, &Environment::new());
    let arguments = job.extra_arguments_for("plan");
    let arguments = arguments.map(|block| (block.origin, block.env_vars.as_ref().unwrap_or(none), job.words_of(block)));
    let files = job.config.generate.iter().filter(|block| !block.disable && block.path.contains(".tfvars"));
    let files = files.map(|block| (block.origin, none, vec![format!("-var-file={}", block.path)]));
    let sources = job.runner.repository.sources();
    (arguments.chain(files))
        .filter(|(origin, ..)| is_from_dependency(origin.marks) && !origin.marks.contains(Marks::VOLATILE))
        .map(|(origin, environment, words)| (Supply::passed(guard.dir, environment, &words, sources), origin.span))
        .collect()
}

/// Whether `planned` is what the engine makes of `text`, which carries `live` to `variable`.
fn is_current(variable: &Variable, live: &Value, text: &str, planned: &Value) -> bool {
    match planned.as_str() {
        _ if live.is_null() => planned.is_null() || variable.default.as_ref() == Some(planned),
        Some(planned) if variable.takes_plain_text() && planned == text => true,
        Some(planned) if variable.takes_plain_text() => {
            let is_collection = live.entries().is_some() || live.elements().is_some();
            let texts = constant(text).zip(constant(planned)).filter(|_| is_collection);
            texts.map_or(is_volatile(live), |(now, planned)| agrees(live, Some(&now), Some(&planned)))
        }
        _ => agrees(live, constant(text).as_ref(), Some(planned)),
    }
}

fn entry(archive: &mut Archive, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_name(name).ok()?.take(MAX_SIZE).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The value that the engine reads from a variable's text.
fn constant(text: &str) -> Option<Value> {
    let (expr, errors) = syntax::parse_expression(&Sources::default().add("", text));
    errors.or(()).and_then(|()| eval::evaluate(&expr, &eval::Constant)).ok()
}

/// Whether `now` and `planned` are the same in those parts that, as `live` shows, come from a dependency.
fn agrees(live: &Value, now: Option<&Value>, planned: Option<&Value>) -> bool {
    if !is_from_dependency(live.deep_marks()) || is_volatile(live) {
        return true;
    }
    if is_from_dependency(live.marks()) && !live.deep_marks().contains(Marks::VOLATILE) {
        let text = |value: Option<&Value>| json::to_string(value?).ok();
        return text(now) == text(planned);
    }
    let mut entries = live.entries().unwrap_or_default().iter();
    let mut elements = live.elements().unwrap_or_default().iter().enumerate();
    let member = |member: &Value| member.clone().with_marks(live.marks());
    entries.all(|(key, it)| agrees(&member(it), now.and_then(|now| now.get(key)), planned.and_then(|old| old.get(key))))
        && elements.all(|(index, it)| agrees(&member(it), element(now, index), element(planned, index)))
}

fn element(list: Option<&Value>, index: usize) -> Option<&Value> {
    list?.elements()?.get(index)
}

fn is_from_dependency(marks: Marks) -> bool {
    marks.contains(Marks::OUTPUT) || marks.contains(Marks::MOCK)
}

/// Such a value differs from the plan's whatever the dependencies do.
fn is_volatile(value: &Value) -> bool {
    value.marks().contains(Marks::VOLATILE)
}

fn refusal(what: &str, span: Option<Span>) -> Diagnostic {
    Diagnostic::error(format!("The saved plan holds an outdated {what}"), span)
        .help("It was made from a mock, or from an output that has changed since. Plan this unit again.")
}
