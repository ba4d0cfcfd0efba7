//! A unit's dependencies: the units that they lead to, and what `dependency.NAME` is.

mod outputs;
mod placeholders;
mod uses;

use std::cell::{OnceCell, RefCell};

use diag::{Diagnostic, Diagnostics, Span};
use eval::Resolved;
use paths::AbsPath;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Reference;
use value::{SmolStr, Type, Value};

use self::outputs::Available;
use crate::config::OrderingAndEdges;
use crate::lazy::Lazy;
use crate::nested::Reason;
use crate::scope::{Stage, resolved, step};
use crate::unit::Frame;
use crate::{Dependency, DependencyPath, OldSpelling, Purpose, STACK_FILE, Unit};

/// The units that must run before one, as far as they could be worked out.
#[derive(Debug, Default)]
pub struct Edges {
    /// Without repeats. A dependency on a stack gives an edge to each of its units.
    pub edges: Vec<Edge>,
    pub errors: Diagnostics,
}

#[derive(Clone, Debug)]
pub struct Edge {
    /// The directory or file that the configuration names. It need not exist.
    pub path: AbsPath,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Dependencies {
    slots: OnceCell<Slots>,
    /// The references that failed for want of outputs while rendering, and whether each now stands for an unknown.
    awaited: RefCell<FxHashMap<Span, bool>>,
}

/// One for each label in any of the merged files, the parents' first.
#[derive(Default)]
struct Slots {
    in_order: Vec<Slot>,
    by_name: FxHashMap<SmolStr, usize>,
}

#[derive(Default)]
struct Slot {
    name: SmolStr,
    block: Lazy<Option<Dependency>>,
    available: Lazy<Available>,
}

/// What a dependency's path leads to.
pub enum Target {
    Unit(AbsPath),
    /// The configuration file of each generated unit, under its name and those of the stacks around it.
    Stack(Vec<(Vec<String>, AbsPath)>),
    Missing(AbsPath),
}

impl Target {
    pub(crate) fn existing_units(&self) -> Vec<AbsPath> {
        match self {
            Self::Unit(path) => vec![path.clone()],
            Self::Stack(units) => units.iter().map(|(_, path)| path.clone()).collect(),
            Self::Missing(_) => Vec::new(),
        }
    }
}

impl Unit<'_> {
    /// Evaluates only the paths of `dependency` and `dependencies` blocks, and what those need. A mistake does not hide
    /// the edges that it leaves intact.
    pub fn edges(&self) -> Edges {
        let edges = self.edges_alone();
        edges
            .errors
            .has_errors()
            .then(|| self.again_after_programs(|again| again.edges_alone()))
            .flatten()
            .unwrap_or(edges)
    }

    fn edges_alone(&self) -> Edges {
        let mut errors = Diagnostics::default();
        let layers = errors.absorb(self.layers()).or_else(|| Some(vec![self.own().ok()?])).unwrap_or_default();
        let ordering = self.merge(&layers, &mut errors).map(|OrderingAndEdges(all)| all).unwrap_or_default();
        if ordering.unknown_paths().next().is_some() && !self.denies_outputs {
            let fallback = self.without_outputs(Self::edges_alone);
            if fallback.errors.is_empty() {
                return fallback;
            }
        }
        errors.extend(ordering.unknown_paths().map(needed_for_queue));
        let mut edges = Vec::new();
        for written in
            ordering.paths.iter().flatten().chain(ordering.block_paths()).filter(|path| !path.text.is_empty())
        {
            let edge = |path| Edge { path, span: written.span };
            match errors.absorb(self.target(written)) {
                Some(Target::Stack(units)) if !units.is_empty() => {
                    edges.extend(units.iter().map(|(_, unit)| edge(unit.dir())))
                }
                _ => edges.push(edge(self.dir.join(&written.text))),
            }
        }
        let mut seen = FxHashSet::default();
        edges.retain(|edge| seen.insert(edge.path.clone()));
        errors.extend(self.fatal_error());
        let unparsed: Diagnostics = layers.iter().flat_map(|frame| frame.file.syntax_errors.clone()).collect();
        Edges { edges, errors: if unparsed.has_errors() { unparsed } else { errors.distinct() } }
    }

    /// The merged `dependency` blocks.
    pub fn dependency_blocks(&self) -> Result<Vec<Dependency>, Diagnostics> {
        let mut errors = Diagnostics::default();
        let blocks =
            self.slots()?.in_order.iter().filter_map(|slot| errors.absorb(self.block(slot))?.cloned()).collect();
        errors.or(blocks)
    }

    /// The names of the `dependency` blocks that the unit's files refer to, whether or not evaluation gets there.
    /// `None` when one takes them all at once.
    pub fn mentioned_dependencies(&self) -> Option<FxHashSet<SmolStr>> {
        let own = self.layers().ok()?.into_iter().filter(|frame| frame.include.is_none());
        let references = own.chain(self.included().ok()?).flat_map(|frame| eval::references_in(&frame.file.body));
        references.filter(|it| it.root.text == "dependency").map(|reference| step(reference, 0).cloned()).collect()
    }

    pub fn target(&self, written: &DependencyPath) -> Result<Target, Diagnostics> {
        let path = self.dir.join(&written.text);
        let config = self.repository.config_file(&path);
        let exists = self.probe(&config).is_some();
        if exists && config.name() != STACK_FILE {
            return Ok(Target::Unit(config));
        }
        let stack = if exists { config.clone() } else { path.join(STACK_FILE) };
        match self.probe(&stack) {
            Some(_) => self.units_of_stack(&stack, written.span).map(Target::Stack),
            None => Ok(Target::Missing(config)),
        }
    }

    pub(crate) fn resolve_dependency(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        if self.denies_outputs {
            return Err(needed_for_queue(reference.span()).into());
        }
        let slots = self.slots()?;
        let Some(name) = step(reference, 0) else {
            let mut all = Vec::new();
            for slot in &slots.in_order {
                if let Some(block) = self.block(slot)? {
                    all.push((slot.name.clone(), self.whole(slot, block)?));
                }
            }
            return resolved(Value::object(all), 0);
        };
        let Some((slot, block)) = self.dependency_named(name)? else {
            let error = Diagnostic::error(format!("There is no `dependency \"{name}\"`"), reference.span());
            return Err(error.suggest(name, slots.by_name.keys().map(SmolStr::as_str)).into());
        };
        match step(reference, 1).map(SmolStr::as_str) {
            Some("outputs") => self.resolve_output(block, self.available(slot, block)?, reference),
            Some("inputs") => resolved(self.inputs_of(block, reference.span())?, 2),
            Some(other) => Err(Diagnostic::error(format!("A dependency has no `{other}`"), reference.span())
                .help(format!("Its outputs are under `dependency.{name}.outputs`."))
                .into()),
            None => resolved(self.whole(slot, block)?, 1),
        }
    }

    /// While rendering or checking, lets each reference among `errors` that only waits for outputs stand for an unknown from now
    /// on, and tells whether there was any. A `try` around such a reference has had its turn by then.
    pub(crate) fn excuse_awaited_outputs(&self, errors: &Diagnostics) -> bool {
        let mut awaited = self.dependencies.awaited.borrow_mut();
        let mut any = false;
        for error in errors.iter() {
            if let Some(excused @ false) = error.span.and_then(|span| awaited.get_mut(&span)) {
                (*excused, any) = (true, true);
                if self.is_checked() {
                    self.warn(error.clone());
                    continue;
                }
                let warning = Diagnostic::warning(error.summary.clone(), error.span);
                let cause = error.help.as_deref().unwrap_or_default();
                self.warn(
                    warning.help(format!("{cause} What depends on it is unknown, which `render` shows as \"\".")),
                );
            }
        }
        any
    }

    /// The outputs of the dependency `name`, when it has any.
    pub(crate) fn outputs_of(&self, name: &str) -> Option<Value> {
        let (slot, block) = self.dependency_named(name).ok()??;
        let outputs = self.hand_out(block, self.available(slot, block).ok()?, None);
        outputs.inspect(|outputs| self.note_use(block, Some(outputs), &[]))
    }

    fn dependency_named(&self, name: &str) -> Result<Option<(&Slot, &Dependency)>, Diagnostics> {
        let slots = self.slots()?;
        let Some(slot) = slots.by_name.get(name).map(|&index| &slots.in_order[index]) else { return Ok(None) };
        Ok(self.block(slot)?.map(|block| (slot, block)))
    }

    fn resolve_output(
        &self,
        block: &Dependency,
        available: &Available,
        reference: &Reference,
    ) -> Result<Resolved, Diagnostics> {
        let (name, span) = (&block.name, reference.span());
        self.note_use(block, available.outputs.as_ref(), &Vec::from_iter((2..).map_while(|at| step(reference, at))));
        let error = match (&available.outputs, step(reference, 2)) {
            (Some(outputs), Some(output)) if outputs.entries().is_some() && outputs.get(output).is_none() => {
                let known = outputs.entries().unwrap_or_default().iter().map(|(key, _)| key.as_str());
                let lacks = if available.is_unread { "has no mock for" } else { "has no output" };
                Diagnostic::error(format!("The dependency `{name}` {lacks} `{output}`"), span)
                    .help(available.shortfall)
                    .suggest(output, known)
            }
            (Some(_), output) => return resolved(self.hand_out(block, available, output).into(), 2),
            (None, _) if available.is_unread => {
                Diagnostic::error(format!("The outputs of `{name}` are not known"), span).help(available.shortfall)
            }
            (None, _) => {
                Diagnostic::error(format!("The dependency `{name}` has no outputs"), span).help(available.shortfall)
            }
        };
        let may_wait = available.awaits_apply && matches!(self.request.purpose, Purpose::Render(_) | Purpose::Check(_));
        if may_wait && *self.dependencies.awaited.borrow_mut().entry(span).or_default() {
            return resolved(Value::unknown(Type::Dynamic), 2);
        }
        Err(error.into())
    }

    fn whole(&self, slot: &Slot, block: &Dependency) -> Result<Value, Diagnostics> {
        let outputs = self.hand_out(block, self.available(slot, block)?, None);
        self.note_use(block, outputs.as_ref(), &[]);
        Ok(Value::object(outputs.into_iter().flat_map(|outputs| [("inputs", Value::NULL), ("outputs", outputs)])))
    }

    fn inputs_of(&self, block: &Dependency, span: Span) -> Result<Value, Diagnostics> {
        self.admit(OldSpelling::DependencyInputs, span)?;
        let target = self.repository.config_file(&self.dir.join(&block.config_path.text));
        let (inputs, _) = self.nest(&target, Reason::Dependency, span, |unit| unit.inputs())?;
        Ok(Value::object(inputs?.entries().iter().cloned()))
    }

    fn block<'s>(&self, slot: &'s Slot) -> Result<Option<&'s Dependency>, Diagnostics> {
        let merge = || {
            let mut errors = Diagnostics::default();
            let decode = |file: &mut crate::fields::Fields| Dependency::named(file, &slot.name);
            let block = self.merge_with(&self.layers()?, Stage::Locals, decode, Dependency::over, &mut errors);
            errors.or(block)
        };
        let cycle =
            || Diagnostic::error(format!("The block `dependency \"{}\"` needs its own outputs", slot.name), None);
        slot.block.get(merge, cycle).map(Option::as_ref)
    }

    fn slots(&self) -> Result<&Slots, Diagnostics> {
        if let Some(slots) = self.dependencies.slots.get() {
            return Ok(slots);
        }
        let mut slots = Slots::default();
        for label in self.layers()?.into_iter().rev().flat_map(dependency_labels) {
            slots.by_name.entry(label.clone()).or_insert_with(|| {
                slots.in_order.push(Slot { name: label.clone(), ..Slot::default() });
                slots.in_order.len() - 1
            });
        }
        Ok(self.dependencies.slots.get_or_init(|| slots))
    }
}

pub(crate) fn dependency_labels(frame: &Frame) -> impl Iterator<Item = &SmolStr> {
    frame.file.body.blocks_of("dependency").filter_map(|block| Some(&block.labels.first()?.text))
}

pub(crate) fn needed_for_queue(span: Span) -> Diagnostic {
    Diagnostic::error("This must be known before anything runs", span)
        .help("It decides which units run and in what order, so it cannot come from a dependency's outputs.")
}
