//! Choosing a dependency's outputs from its state and its mocks.

use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use rustc_hash::FxHashMap;
use value::{Marks, Type, Value};

use super::{Slot, Target};
use crate::merge::{Depth, overlay};
use crate::{Dependency, Purpose, Read, Request, Unit};

/// What `dependency.NAME.outputs` gives.
pub(super) struct Available {
    /// `None` when there is no such attribute, so that only a reference to it fails.
    pub(super) outputs: Option<Value>,
    /// Whether the dependency has no outputs yet, though it may get some.
    pub(super) awaits_apply: bool,
    /// Whether its state could not be read, which only a command that shows a unit gets past.
    pub(super) is_unread: bool,
    /// Why an output may be missing.
    pub(super) shortfall: &'static str,
    /// The unit, when mocks have added outputs that its state lacks.
    pub(super) filled_in_for: Option<AbsPath>,
}

type Fetched = FxHashMap<AbsPath, Result<Value, Diagnostics>>;

impl Unit<'_> {
    /// Reads the outputs of every dependency, in one batch. One that has none fails the unit even if nothing uses it.
    pub(crate) fn fetch_dependencies(&self, errors: &mut Diagnostics) {
        let Some(slots) = errors.absorb(self.slots()) else { return };
        let blocks: Vec<_> =
            slots.in_order.iter().filter_map(|slot| Some((slot, errors.absorb(self.block(slot))??))).collect();
        let targets: Vec<_> = blocks.iter().map(|(_, block)| self.target_to_read(block)).collect();
        // Reading outputs can run hooks, which a unit with a mistake in it must not bring about.
        let fetched =
            if errors.has_errors() { Fetched::default() } else { self.fetch(targets.iter().flatten().flatten()) };
        for ((slot, block), target) in blocks.into_iter().zip(targets) {
            let choose = || self.choose(block, target?, &fetched);
            errors.absorb(slot.available.get(choose, || needs_itself(block)));
        }
    }

    pub(super) fn available<'s>(&self, slot: &'s Slot, block: &Dependency) -> Result<&'s Available, Diagnostics> {
        let choose = || {
            let target = self.target_to_read(block)?;
            let fetched = self.fetch(&target);
            self.choose(block, target, &fetched)
        };
        slot.available.get(choose, || needs_itself(block))
    }

    /// `None` when the block, or an old `skip = true` in the target, says that its state is not to be read.
    fn target_to_read(&self, block: &Dependency) -> Result<Option<Target>, Diagnostics> {
        self.record(Read::Request);
        let path = &block.config_path;
        if !block.is_enabled() || !path.is_known {
            return Ok(None);
        }
        if path.text.is_empty() {
            return Err(Diagnostic::error("`config_path` is empty", path.span)
                .help("Name the directory of a unit.")
                .into());
        }
        let target = self.target(path)?;
        if !self.is_checked() {
            target.existing_units().iter().try_for_each(|unit| self.check_acyclic(unit))?;
        }
        let is_skipped = matches!(&target, Target::Unit(unit) if self.is_skipped(unit));
        Ok((block.skip_outputs != Some(true) && !is_skipped).then_some(target))
    }

    fn is_skipped(&self, path: &AbsPath) -> bool {
        let unit = self.repository.unit(path, Request { purpose: Purpose::Survey, ..self.request });
        unit.own().is_ok_and(|own| own.file.body.attribute("skip").is_some())
            && unit.options().is_ok_and(|options| options.skip == Some(true))
    }

    fn fetch<'t>(&self, targets: impl IntoIterator<Item = &'t Target>) -> Fetched {
        let mut units: Vec<AbsPath> = targets.into_iter().flat_map(Target::existing_units).collect();
        units.sort();
        units.dedup();
        self.reads.borrow_mut().extend(units.iter().cloned().map(Read::Outputs));
        match self.request.purpose.outputs() {
            Some(source) if !units.is_empty() => {
                let marked = |outputs: Value| outputs.map_members(|output| output.clone().with_marks(Marks::OUTPUT));
                units.iter().cloned().zip(source.outputs(&units).into_iter().map(|found| found.map(marked))).collect()
            }
            _ => Fetched::default(),
        }
    }

    fn choose(&self, block: &Dependency, target: Option<Target>, fetched: &Fetched) -> Result<Available, Diagnostics> {
        let rendering = matches!(self.request.purpose, Purpose::Render(_));
        let allowed = block.allows_mocks(self.request.typed_command);
        let available = |outputs, shortfall| Available {
            outputs,
            awaits_apply: false,
            is_unread: false,
            shortfall,
            filled_in_for: None,
        };
        let unknown = || available(Some(Value::unknown(Type::Dynamic)), "");
        if self.request.purpose.outputs().is_none() && (block.is_enabled() || block.mock_outputs.is_none()) {
            return Ok(unknown());
        }
        if self.is_checked() {
            match &target {
                Some(Target::Missing(_)) => return Ok(unknown()),
                Some(target) => return Ok(declared(target, fetched)),
                None if block.origin.unknown.is_some() => return Ok(unknown()),
                None => {}
            }
        }
        let Some(target) = target else {
            let (usable, shortfall) = match block.skip_outputs == Some(true) && block.is_enabled() {
                true => (allowed || rendering, "It has `skip_outputs`, so only mocks that this command may use count."),
                false => (true, "It is disabled or skipped, so only its mocks count."),
            };
            return Ok(available(block.mock_outputs.clone().filter(|_| usable), shortfall));
        };

        let state = match state_of(block, &target, fetched) {
            Ok(Some(state)) => state,
            Ok(None) => return Ok(unknown()),
            Err(errors) if rendering && !matches!(target, Target::Missing(_)) => {
                let summary = format!("Cannot read the outputs of the dependency `{}`", block.name);
                let causes: Vec<&str> = errors.iter().map(|error| error.summary.as_str()).collect();
                self.warn(Diagnostic::warning(summary, block.config_path.span).help(causes.join("\n")));
                let outputs = self.mocks_because(block, "cannot be read");
                let shortfall = "Its state cannot be read, so only its mocks count.";
                return Ok(Available { awaits_apply: true, is_unread: true, ..available(outputs, shortfall) });
            }
            Err(errors) => return Err(errors),
        };
        if state.entries().is_none_or(|outputs| !outputs.is_empty()) {
            let outputs = match allowed {
                true => self.fill_in(block, self.mock_unapplied(block, &target, fetched, state)?)?,
                false => state,
            };
            let filled_in_for = match target {
                Target::Unit(unit) if outputs.deep_marks().contains(Marks::MOCK) => Some(unit),
                _ => None,
            };
            let shortfall = "Its state does not hold it. Was the output renamed, or added since the last apply?";
            return Ok(Available { filled_in_for, ..available(Some(outputs), shortfall) });
        }
        let outputs = match self.stand_in(block, allowed, rendering)? {
            Some(mocks) => Some(mocks.with_marks(self.marks_of_stand_in(block, &target.existing_units())?)),
            None => None,
        };
        Ok(Available { awaits_apply: true, ..available(outputs, "It has not been applied, so only its mocks count.") })
    }

    /// The `state` of a stack, with the mocks of each of its units that has no outputs yet.
    fn mock_unapplied(
        &self,
        block: &Dependency,
        target: &Target,
        fetched: &Fetched,
        state: Value,
    ) -> Result<Value, Diagnostics> {
        let (Target::Stack(units), Some(mocks)) = (target, &block.mock_outputs) else { return Ok(state) };
        let is_unapplied =
            |unit| matches!(fetched.get(unit), Some(Ok(outputs)) if outputs.entries().is_some_and(<[_]>::is_empty));
        units.iter().filter(|(_, unit)| is_unapplied(unit)).try_fold(state, |all, (names, unit)| {
            let Some(own) = names.iter().try_fold(mocks, |mocks, name| mocks.get(name)) else { return Ok(all) };
            self.record(Read::Mocks(block.name.as_str().into()));
            let marks = Marks::MOCK | self.marks_of_stand_in(block, std::slice::from_ref(unit))?;
            Ok(overlay(&all, &under(names, own.clone().with_marks(marks)), Depth::Maps))
        })
    }

    /// `state`, with the mocks merged in if the block asks for that.
    fn fill_in(&self, block: &Dependency, state: Value) -> Result<Value, Diagnostics> {
        let depth = match block.mock_merge_strategy() {
            _ if block.mock_outputs.is_none() || !state.is_known() => return Ok(state),
            "no_merge" => return Ok(state),
            "shallow" => Depth::Shallow,
            "deep_map_only" => Depth::Maps,
            other => {
                let error =
                    Diagnostic::error(format!("Mocks cannot be merged with state by `{other}`"), block.origin.span);
                return Err(error.help("Use `deep_map_only`, `shallow` or `no_merge`.").into());
            }
        };
        let merged = overlay(&Value::from(block.mock_outputs.clone()).with_marks(Marks::MOCK), &state, depth).plain();
        if merged.deep_marks().contains(Marks::MOCK) {
            self.record(Read::Mocks(block.name.as_str().into()));
        }
        Ok(merged)
    }

    /// The mocks of a dependency that has no outputs.
    fn stand_in(&self, block: &Dependency, allowed: bool, rendering: bool) -> Result<Option<Value>, Diagnostics> {
        let summary = format!("The dependency `{}` has no outputs", block.name);
        let help = match &block.mock_outputs {
            Some(_) if allowed || rendering => return Ok(self.mocks_because(block, "has no outputs")),
            None if rendering => return Ok(None),
            None => {
                "Apply it first, give it `mock_outputs`, or set `skip_outputs = true` if none are needed.".to_owned()
            }
            Some(_) => format!(
                "Apply it first, or add \"{}\" to `mock_outputs_allowed_terraform_commands`.",
                self.request.typed_command
            ),
        };
        Err(Diagnostic::error(summary, block.config_path.span).help(help).into())
    }

    /// The block's mocks, if it has any, with a warning that gives the reason for using them.
    fn mocks_because(&self, block: &Dependency, reason: &str) -> Option<Value> {
        let mocks = block.mock_outputs.clone()?;
        self.record(Read::Mocks(block.name.as_str().into()));
        self.warn(Diagnostic::warning(
            format!("The dependency `{}` {reason}, so its mocks are used", block.name),
            None,
        ));
        Some(mocks.with_marks(Marks::MOCK))
    }
}

/// What the modules of `target` declare. A unit of which nothing is known may have any output.
fn declared(target: &Target, fetched: &Fetched) -> Available {
    let of_unit =
        |unit| fetched.get(unit).cloned().and_then(Result::ok).unwrap_or_else(|| Value::unknown(Type::Dynamic));
    let outputs = match target {
        Target::Unit(unit) => of_unit(unit),
        Target::Stack(units) if !units.is_empty() => units
            .iter()
            .fold(Value::empty_object(), |all, (names, unit)| overlay(&all, &under(names, of_unit(unit)), Depth::Maps)),
        _ => Value::unknown(Type::Dynamic),
    };
    let shortfall = "Its module declares no such output.";
    Available { outputs: Some(outputs), awaits_apply: true, is_unread: false, shortfall, filled_in_for: None }
}

/// `None` when the state was not read.
fn state_of(block: &Dependency, target: &Target, fetched: &Fetched) -> Result<Option<Value>, Diagnostics> {
    match target {
        Target::Unit(unit) => fetched.get(unit).cloned().transpose(),
        Target::Missing(path) => {
            let error =
                Diagnostic::error(format!("The dependency `{}` is not a unit", block.name), block.config_path.span);
            Err(if block.config_path.is_sensitive { error } else { error.help(format!("There is no {path}")) }.into())
        }
        Target::Stack(units) => {
            let mut all = Value::empty_object();
            for (names, unit) in units {
                let Some(outputs) = fetched.get(unit).cloned().transpose()? else { return Ok(None) };
                if outputs.entries().is_none_or(|outputs| !outputs.is_empty()) {
                    all = overlay(&all, &under(names, outputs), Depth::Maps);
                }
            }
            Ok(Some(all))
        }
    }
}

fn under(names: &[String], value: Value) -> Value {
    names.iter().rfold(value, |inner, name| Value::object([(name.as_str(), inner)]))
}

fn needs_itself(block: &Dependency) -> Diagnostic {
    Diagnostic::error(format!("The outputs of `{}` are needed to find them", block.name), block.origin.span)
}
