//! Remembering a local's value under what it actually read.
//!
//! Evaluation is deterministic but for the questions that it asks its scope: references, and calls that are not pure.
//! So a result is kept with those questions and their answers. The next unit puts the same questions to its own
//! scope, which also records its reads, and takes the result if every answer is the same.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use diag::Diagnostics;
use eval::function::Effect;
use eval::{Resolved, Scope};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use syntax::{Call, Expr, Reference};
use value::Value;

use crate::functions;
use crate::scope::FileScope;

/// Neighbouring units mostly read the same, and each thread works in one neighbourhood.
const TRACES_KEPT: usize = 8;

/// In bytes. A trace that would hold more than the first is not made. Those over the second count towards the third.
const LARGEST_TRACE: usize = 16 << 20;
const LARGE: usize = 64 << 10;
const MAX_REMEMBERED: usize = 256 << 20;

/// About what a question takes, without its values.
const QUESTION_SIZE: usize = 256;

#[derive(Default)]
pub(crate) struct Memo(RwLock<Arc<[Arc<Trace>]>>);

struct Trace {
    exchanges: Vec<Exchange>,
    result: Value,
}

#[derive(Clone)]
struct Exchange {
    question: Arc<Question>,
    answer: Answer,
}

enum Question {
    Reference(Reference),
    Call(Call, Vec<Value>),
}

/// A value, and how many steps of a reference it accounts for.
type Answer = Result<(Value, usize), Diagnostics>;

impl Memo {
    pub(crate) fn evaluate(&self, expr: &Expr, scope: FileScope) -> Result<Value, Diagnostics> {
        let traces = self.0.read().clone();
        let mut asked: Vec<Exchange> = Vec::new();
        let mut fitting: Vec<&Trace> = traces.iter().map(Arc::as_ref).collect();
        // Traces that agree so far ask the same question next.
        while let Some(trace) = fitting.first() {
            let step = asked.len();
            let Some(Exchange { question, .. }) = trace.exchanges.get(step) else { return Ok(trace.result.clone()) };
            let answer = question.ask(scope);
            asked.push(Exchange { question: question.clone(), answer });
            fitting.retain(|trace| trace.exchanges.get(step).is_some_and(|known| known.answer == asked[step].answer));
        }

        let mut recorded = None;
        let result = scope.unit.holdings().keep(expr.span, || {
            let recorder = Recorder::new(scope, asked);
            let result = eval::evaluate(expr, &recorder).map_err(Diagnostics::distinct)?;
            let (size, remembered) = (recorder.size.get(), &scope.unit.repository.remembered);
            let has_room = |size| size < LARGE || remembered.fetch_add(size, Relaxed) < MAX_REMEMBERED;
            if size <= LARGEST_TRACE && has_room(size + result.unshared_size()) {
                recorded = Some(recorder.exchanges.into_inner());
            }
            Ok::<_, Diagnostics>(result)
        })?;
        if let Some(exchanges) = recorded {
            let trace = Arc::new(Trace { exchanges, result: result.clone() });
            *self.0.write() = std::iter::once(trace).chain(traces.iter().take(TRACES_KEPT - 1).cloned()).collect();
        }
        Ok(result)
    }
}

impl Question {
    fn ask(&self, scope: FileScope) -> Answer {
        match self {
            Self::Reference(reference) => scope.resolve(reference).map(|found| (found.value, found.consumed)),
            Self::Call(call, args) => scope.call(call, args).map(|value| (value, 0)),
        }
    }
}

/// Starts with the answers that were got in search of a trace, so that no question is put twice.
struct Recorder<'a> {
    scope: FileScope<'a>,
    exchanges: RefCell<Vec<Exchange>>,
    position: Cell<usize>,
    /// About how much memory the exchanges hold. Past the limit, no more are kept.
    size: Cell<usize>,
    /// A reference in a loop is asked about once. It is known by its place in the tree.
    resolved: RefCell<FxHashMap<*const Reference, Answer>>,
}

impl<'a> Recorder<'a> {
    fn new(scope: FileScope<'a>, asked: Vec<Exchange>) -> Self {
        let size = Cell::new(asked.iter().map(|exchange| size_of(&exchange.answer)).sum());
        Self { scope, exchanges: RefCell::new(asked), position: Cell::new(0), size, resolved: RefCell::default() }
    }

    fn answer(&self, args: &[Value], question: impl FnOnce() -> Question) -> Answer {
        let position = self.position.replace(self.position.get() + 1);
        if let Some(known) = self.exchanges.borrow().get(position) {
            return known.answer.clone();
        }
        let size_of_args: usize = args.iter().map(Value::unshared_size).sum();
        let question = Arc::new(question());
        let answer = question.ask(self.scope);
        self.size.set(self.size.get().saturating_add(size_of_args + size_of(&answer)));
        if self.size.get() <= LARGEST_TRACE {
            self.exchanges.borrow_mut().push(Exchange { question, answer: answer.clone() });
        }
        answer
    }
}

fn size_of(answer: &Answer) -> usize {
    QUESTION_SIZE + answer.as_ref().map_or(0, |(value, _)| value.unshared_size())
}

impl Scope for Recorder<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let known = self.resolved.borrow().get(&std::ptr::from_ref(reference)).cloned();
        let answer = known.unwrap_or_else(|| {
            let answer = self.answer(&[], || Question::Reference(reference.clone()));
            self.resolved.borrow_mut().insert(reference, answer.clone());
            answer
        });
        answer.map(|(value, consumed)| Resolved { value, consumed })
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        match functions::lookup(&call.name.text) {
            Some(function) if function.effect() == Effect::Pure => self.scope.call_found(function, call, args),
            _ => self.answer(args, || Question::Call(call.clone(), args.to_vec())).map(|(value, _)| value),
        }
    }
}
