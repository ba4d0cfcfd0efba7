//! Evaluations that start others: `read_terragrunt_config`, `get_working_dir`, `dependency.NAME.inputs` and some
//! exposed includes.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use eval::Holdings;
use paths::AbsPath;
use rustc_hash::FxHashMap;
use value::Value;

use crate::{Read, Request, Unit};

/// How many evaluations may be under way inside one another.
const MAX_DEPTH: usize = 100;

/// Evaluating a small file takes about as long as so many turns of a loop.
const STEPS_PER_FILE: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) unit: &'a Unit<'a>,
    pub(crate) reason: Reason,
    /// The place in the reader that asked.
    pub(crate) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// The file is read on behalf of the reader's unit.
    Read,
    /// The reader's own file again, with `get_working_dir()` giving `""`.
    WorkingDir,
    /// The reader's own file again, with nothing merged but the include of this number.
    Exposed(usize),
    /// Another unit, in its own right.
    Dependency,
}

#[derive(Default)]
pub(crate) struct Nesting {
    /// The files read under this unit whose values hold for it alone.
    read_configs: RefCell<FxHashMap<AbsPath, Arc<ReadConfig>>>,
    /// A cycle, or a limit that was passed. It ends the outermost evaluation even if `try` catches it, since whatever came
    /// of it would depend on where the reading began.
    fatal: OnceCell<Diagnostic>,
    /// Of the values of every file that is evaluated for this unit.
    holdings: Holdings,
}

/// The result of `read_terragrunt_config`, and what it rests on.
pub(crate) struct ReadConfig {
    value: Result<Value, Diagnostics>,
    reads: Vec<Read>,
    epoch: u64,
}

impl<'a> Unit<'a> {
    /// The value of a file, evaluated as the current configuration.
    pub(crate) fn read_config(&self, path: &AbsPath, span: Span) -> Result<Value, Diagnostics> {
        let (shared, own) = (&self.repository.read_configs, &self.root().nesting.read_configs);
        let known = shared.get(path).filter(|known| self.can_reuse(known));
        if let Some(known) = known.or_else(|| own.borrow().get(path).cloned().filter(|known| self.can_reuse(known))) {
            self.reads.borrow_mut().extend_from_slice(&known.reads);
            return known.value.clone();
        }

        let epoch = self.repository.disk.epoch();
        let (value, reads) = self.nest(path, Reason::Read, span, |file| file.value_when_read())?;
        if let Some(limit) = value.as_ref().err().and_then(|errors| errors.iter().find(|it| eval::is_exceeded(it))) {
            self.outermost().nesting.fatal.get_or_init(|| limit.clone());
        }
        let result = Arc::new(ReadConfig { value: value.clone(), reads, epoch });
        if self.fatal_error().is_some() || result.reads.contains(&Read::Volatile) {
            return value;
        }
        if result.reads.iter().all(Read::holds_across_units) {
            shared.insert(path.clone(), result);
        } else if !self.seeks_working_dir() {
            own.borrow_mut().insert(path.clone(), result);
        }
        value
    }

    /// Asks something of another file, and takes over its reads and warnings, which are also given.
    pub(crate) fn nest<T>(
        &self,
        path: &AbsPath,
        reason: Reason,
        span: Span,
        ask: impl FnOnce(&Unit) -> T,
    ) -> Result<(T, Vec<Read>), Diagnostics> {
        if let Some(error) = self.fatal_error().or_else(|| self.refusal_to_nest(path, reason, span)) {
            return Err(self.outermost().nesting.fatal.get_or_init(|| error).clone().into());
        }
        eval::take_steps(STEPS_PER_FILE);
        let source = self.request.source.filter(|_| reason != Reason::Dependency);
        let mut nested = Unit::new(self.repository, path, Request { source, ..self.request });
        nested.reader = Some(Reader { unit: self, reason, span });
        let answer = ask(&nested);
        Ok((answer, self.adopt(&nested)))
    }

    /// Takes over the warnings and the reads of another evaluation, and gives the reads.
    pub(crate) fn adopt(&self, other: &Unit) -> Vec<Read> {
        let reads = other.reads();
        self.reads.borrow_mut().extend_from_slice(&reads);
        self.warnings.borrow_mut().extend(other.take_warnings());
        reads
    }

    /// The unit on whose behalf this file is evaluated.
    pub(crate) fn root(&self) -> &Unit<'a> {
        match self.reader {
            Some(reader) if reader.reason != Reason::Dependency => reader.unit.root(),
            _ => self,
        }
    }

    /// Whether this evaluation serves to find a working directory, and so cannot know one.
    pub(crate) fn seeks_working_dir(&self) -> bool {
        self.reader.is_some_and(|reader| match reader.reason {
            Reason::Read | Reason::Exposed(_) => reader.unit.seeks_working_dir(),
            reason => reason == Reason::WorkingDir,
        })
    }

    pub(crate) fn fatal_error(&self) -> Option<Diagnostic> {
        self.outermost().nesting.fatal.get().cloned()
    }

    pub(crate) fn holdings(&self) -> &Holdings {
        &self.root().nesting.holdings
    }

    /// This evaluation, then each that led to it.
    fn chain(&self) -> impl Iterator<Item = &Unit<'a>> {
        std::iter::successors(Some(self), |unit| Some(unit.reader?.unit))
    }

    pub(crate) fn outermost(&self) -> &Unit<'a> {
        self.chain().last().unwrap_or(self)
    }

    fn refusal_to_nest(&self, path: &AbsPath, reason: Reason, span: Span) -> Option<Diagnostic> {
        if self.chain().count() > MAX_DEPTH {
            return Some(Diagnostic::error(format!("Files read one another more than {MAX_DEPTH} deep"), span));
        }
        if let Reason::Exposed(_) = reason {
            return None;
        }
        // Only the same file, for the same unit and in the same circumstances, is sure to come here again.
        let root = if reason == Reason::Dependency { path } else { &self.root().path };
        let seeks = reason == Reason::WorkingDir || reason == Reason::Read && self.seeks_working_dir();
        let repeats =
            |unit: &Unit| unit.path == *path && unit.root().path == *root && unit.seeks_working_dir() == seeks;
        let length = self.chain().position(repeats)? + 1;
        let mut cycle: Vec<&AbsPath> = self.chain().take(length).map(|unit| &unit.path).collect();
        cycle.reverse();
        let error = Diagnostic::error("Configurations read each other", span);
        Some(error.help(self.repository.describe_cycle(cycle.into_iter().chain([path]))))
    }

    fn can_reuse(&self, known: &ReadConfig) -> bool {
        let still_holds = |read: &Read| match read {
            Read::Variable(name, value) => self.variable(name) == value.as_deref(),
            Read::Request => !self.seeks_working_dir(),
            _ => true,
        };
        known.epoch == self.repository.disk.epoch() && known.reads.iter().all(still_holds)
    }
}
