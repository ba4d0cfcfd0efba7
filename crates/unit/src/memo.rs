//! Remembering a local's value under what it actually read.
//!
//! Evaluation is deterministic but for the questions that it asks its scope: references, and calls that are not pure.
//! So a result is kept with those questions and their answers. The next unit puts the same questions to its own
//! scope, which also records its reads, and takes the result if every answer is the same.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use diag::Diagnostics;
use eval::function::Effect;
use eval::{Resolved, Scope};
use parking_lot::RwLock;
use syntax::{Call, Expr, Reference};
use value::Value;

use crate::functions;
use crate::scope::FileScope;

/// Neighbouring units mostly read the same, and each thread works in one neighbourhood.
const TRACES_KEPT: usize = 8;

/// Past so many bytes of large results, a unit that makes more keeps them to itself.
const MAX_REMEMBERED: usize = 256 << 20;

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

        let recorder = Recorder { scope, exchanges: RefCell::new(asked), position: 0.into() };
        let (holdings, remembered) = (scope.unit.holdings(), &scope.unit.repository.remembered);
        let before = holdings.bytes();
        let result = holdings.keep(expr.span, || eval::evaluate(expr, &recorder)).map_err(Diagnostics::distinct)?;
        if holdings.bytes() > 0 && remembered.fetch_add(holdings.bytes() - before, Relaxed) > MAX_REMEMBERED {
            return Ok(result);
        }
        let trace = Arc::new(Trace { exchanges: recorder.exchanges.into_inner(), result: result.clone() });
        *self.0.write() = std::iter::once(trace).chain(traces.iter().take(TRACES_KEPT - 1).cloned()).collect();
        Ok(result)
    }
}

impl Question {
    fn ask(&self, scope: FileScope) -> Answer {
        match self {
            Self::Reference(reference) => scope.resolve(reference).map(|found| (found.value, found.consumed)),
            Self::Call(call, args) => {
                scope.unit.holdings().keep(call.name.span, || scope.call(call, args)).map(|value| (value, 0))
            }
        }
    }
}

/// Starts with the answers that were got in search of a trace, so that no question is put twice.
struct Recorder<'a> {
    scope: FileScope<'a>,
    exchanges: RefCell<Vec<Exchange>>,
    position: std::cell::Cell<usize>,
}

impl Recorder<'_> {
    fn answer(&self, question: impl FnOnce() -> Question) -> Answer {
        let position = self.position.replace(self.position.get() + 1);
        if let Some(known) = self.exchanges.borrow().get(position) {
            return known.answer.clone();
        }
        let question = Arc::new(question());
        let answer = question.ask(self.scope);
        self.exchanges.borrow_mut().push(Exchange { question, answer: answer.clone() });
        answer
    }
}

impl Scope for Recorder<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        self.answer(|| Question::Reference(reference.clone())).map(|(value, consumed)| Resolved { value, consumed })
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        match functions::lookup(&call.name.text) {
            Some(function) if function.effect() == Effect::Pure => self.scope.call_found(function, call, args),
            _ => self.answer(|| Question::Call(call.clone(), args.to_vec())).map(|(value, _)| value),
        }
    }
}
