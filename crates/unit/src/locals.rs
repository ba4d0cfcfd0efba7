//! A file's `locals`: which needs which, and their evaluation on demand.

use diag::{Diagnostic, Diagnostics, Span};
use graph::Graph;
use rustc_hash::FxHashMap;
use syntax::{Attribute, Body, Reference, StepKind};
use value::{SmolStr, Value};

use crate::includes::is_exposed;
use crate::memo::Memo;
use crate::scope::{FileScope, Stage};
use crate::{Read, Unit};

/// What the text alone tells. A local is known by its place in the block.
#[derive(Default)]
pub(crate) struct Locals {
    indexes: FxHashMap<SmolStr, usize>,
    needs: Graph,
    /// For each, why it can never be evaluated. References count even in an arm of `?:` that is not taken.
    faults: Vec<Diagnostics>,
    memos: Vec<Memo>,
    /// Those that need no other, then those that need only these, and so on. Empty when there is a cycle.
    in_passes: Vec<usize>,
    /// Those of them that call `run_cmd`.
    programs: Vec<usize>,
}

/// Finding a near name looks at every local, so in a file with more faults than this it is not tried.
const MAX_SUGGESTIONS: usize = 100;

/// How many of the locals that only wait for a faulty one are named.
const MAX_WAITING: usize = 10;

fn attributes(file: &Body) -> &[Attribute] {
    file.blocks_of("locals").next().map_or(&[], |block| &block.body.attributes)
}

impl Locals {
    pub(crate) fn of(file: &Body) -> Self {
        let attributes = attributes(file);
        let mut locals = Self {
            indexes: attributes.iter().enumerate().map(|(index, local)| (local.name.text.clone(), index)).collect(),
            memos: attributes.iter().map(|_| Memo::default()).collect(),
            ..Self::default()
        };
        let mut needs = Vec::with_capacity(attributes.len());
        let mut faulty = 0;
        for local in attributes {
            let mut faults = Diagnostics::default();
            let needed = |reference| faults.absorb(locals.needed_for(reference, faulty < MAX_SUGGESTIONS))?;
            needs.push(eval::references(&local.value).into_iter().filter_map(needed).collect());
            faulty += usize::from(faults.has_errors());
            locals.faults.push(faults.abridged());
        }
        locals.needs = Graph::new(needs);
        let cycles = locals.needs.order().map(|order| locals.in_passes = order).err();
        for cycle in cycles.unwrap_or_default() {
            let path: Vec<_> = cycle.iter().map(|&index| format!("local.{}", attributes[index].name.text)).collect();
            let error = Diagnostic::error("Locals depend on each other", attributes[cycle[0]].name.span);
            locals.faults[cycle[0]].push(error.help(format!("The cycle is {}.", path.join(" -> "))));
        }
        let runs_program =
            |&index: &usize| eval::calls(&attributes[index].value).iter().any(|call| call.name.text == "run_cmd");
        locals.programs = locals.in_passes.iter().copied().filter(runs_program).collect();
        locals
    }

    pub(crate) fn len(&self) -> usize {
        self.memos.len()
    }

    pub(crate) fn index(&self, name: &str, span: Span) -> Result<usize, Diagnostic> {
        let unknown = || unknown(name, span).suggest(name, self.indexes.keys().map(SmolStr::as_str));
        self.indexes.get(name).copied().ok_or_else(unknown)
    }

    fn needed_for(&self, reference: &Reference, suggest: bool) -> Result<Option<usize>, Diagnostic> {
        if reference.root.text != "local" {
            return Stage::Locals.admit(&reference.root).map(|()| None);
        }
        match reference.steps.first().map(|step| &step.kind) {
            Some(StepKind::Attribute(name)) if suggest || self.indexes.contains_key(name) => {
                self.index(name, reference.span()).map(Some)
            }
            Some(StepKind::Attribute(name)) => Err(unknown(name, reference.span())),
            _ => Err(Diagnostic::error("This does not name one local", reference.span())
                .help("Inside `locals`, write `local.NAME`, so that the order of evaluation can be worked out.")),
        }
    }
}

fn unknown(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("Unknown local `{name}`"), span)
        .help("A file sees only the locals of its own `locals` block.")
}

impl Unit<'_> {
    /// Evaluates every local, in an order that shows when a `run_cmd` writes a file. Terragrunt goes through the
    /// locals several times, so there the others see what any of them wrote.
    pub(crate) fn evaluate_locals_in_order(&self) {
        let (exposed, others): (Vec<_>, Vec<_>) =
            self.included().unwrap_or_default().iter().partition(|it| is_exposed(it));
        let frames = || exposed.iter().copied().chain(self.own().ok()).chain(others.iter().copied());
        for frame in frames() {
            frame.file.locals.programs.iter().for_each(|&index| _ = self.scope(frame).local(index));
        }
        for frame in frames() {
            frame.file.locals.in_passes.iter().for_each(|&index| _ = self.scope(frame).evaluate_local(index));
        }
    }

    /// For a part that failed when it was evaluated alone: asks again, once the programs that the other locals run
    /// have had their chance to write a missing file. `None` when there is no such file or no such program.
    pub(crate) fn again_after_programs<T>(&self, ask: impl FnOnce(&Unit) -> T) -> Option<T> {
        let is_missing = |read: &Read| matches!(read, Read::File(path) if self.repository.disk.kind(path).is_none());
        if !self.reads().iter().any(is_missing) {
            return None;
        }
        let again = self.again();
        again.sound_layers().ok()?;
        again.evaluate_locals_in_order();
        again.reads().iter().any(|read| matches!(read, Read::Program | Read::Volatile)).then(|| {
            let answer = ask(&again);
            self.adopt(&again);
            answer
        })
    }
}

impl FileScope<'_> {
    pub(crate) fn local(self, index: usize) -> Result<Value, Diagnostics> {
        let (locals, cells) = (&self.file().locals, &self.frame.locals);
        // A chain of locals may be too long to recurse along, so what this one needs is evaluated first.
        if !cells[index].has_started() {
            let mut pending = vec![(index, 0)];
            let mut entered = rustc_hash::FxHashSet::from_iter([index]);
            while let Some((local, next)) = pending.pop() {
                match locals.needs.dependencies(local).get(next).filter(|_| locals.faults[local].is_empty()) {
                    Some(&needed) => {
                        pending.push((local, next + 1));
                        if !cells[needed].has_started() && entered.insert(needed) {
                            pending.push((needed, 0));
                        }
                    }
                    None => _ = self.evaluate_local(local),
                }
            }
        }
        self.evaluate_local(index)
    }

    /// An object of all the locals. The error lists each that cannot be evaluated.
    pub(crate) fn all_locals(self) -> Result<Value, Diagnostics> {
        let attributes = attributes(&self.file().body);
        let mut errors = Diagnostics::default();
        let evaluated = attributes.iter().enumerate();
        let locals = Value::object(
            evaluated.filter_map(|(index, local)| Some((local.name.text.clone(), errors.absorb(self.local(index))?))),
        );
        if errors.has_errors() {
            errors.extend(self.locals_left_waiting(attributes));
        }
        errors.or(locals)
    }

    fn evaluate_local(self, index: usize) -> Result<Value, Diagnostics> {
        let (locals, local) = (&self.file().locals, &attributes(&self.file().body)[index]);
        let evaluate = || {
            locals.faults[index].clone().or(())?;
            match self.failed_need(index) {
                Some((_, errors)) => Err(errors.clone()),
                None => locals.memos[index].evaluate(&local.value, self.at(Stage::Locals)),
            }
        };
        let cycle = || Diagnostic::error(format!("`local.{}` depends on itself", local.name.text), local.name.span);
        self.frame.locals[index].get(evaluate, cycle).cloned()
    }

    fn failed_need(&self, index: usize) -> Option<(usize, &Diagnostics)> {
        let needs = self.file().locals.needs.dependencies(index);
        needs.iter().find_map(|&needed| Some((needed, self.frame.locals[needed].errors()?)))
    }

    fn locals_left_waiting(self, attributes: &[Attribute]) -> Option<Diagnostic> {
        let is_sound = |&index: &usize| self.file().locals.faults[index].is_empty();
        let mut waiting =
            (0..attributes.len()).filter(is_sound).filter_map(|index| Some((index, self.failed_need(index)?.0)));
        let name = |index: usize| &attributes[index].name;
        let (places, reasons): (Vec<_>, Vec<_>) = (waiting.by_ref().take(MAX_WAITING))
            .map(|(index, needed)| (name(index).span, format!("`{}` needs `{}`.", name(index).text, name(needed).text)))
            .unzip();
        let error = Diagnostic::error("Other locals cannot be evaluated as a result", *places.first()?);
        let more = Some(waiting.count()).filter(|&more| more > 0).map(|more| format!("\nSo it is with {more} more."));
        Some(error.help(reasons.join("\n") + &more.unwrap_or_default()))
    }
}
