//! The one caller of every function's body.

use diag::{Diagnostic, Diagnostics, Span};
use syntax::Call;
use value::{ConvertError, MAX_SIZE, MAX_TEXT, Marks, NumberError, Unknown, Value};

use super::{Accepts, Arity, Function, Parameter, Signature};
use crate::limits;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a body failed. A message is a phrase without a capital or a full stop. It may quote the arguments, since it is
/// not shown when one of them is sensitive.
#[derive(Debug)]
pub enum Error {
    Call(String),
    Argument {
        index: usize,
        message: String,
    },
    /// Faults that have places of their own, such as those in a template.
    Diagnostics(Diagnostics),
    TooLarge,
    TooDeep,
    TooLong,
}

impl Error {
    pub fn new(message: impl ToString) -> Self {
        Self::Call(message.to_string())
    }

    /// `index` counts from zero.
    pub fn argument(index: usize, message: impl ToString) -> Self {
        Self::Argument { index, message: message.to_string() }
    }

    /// Refuses a result of `size` bytes that would be over the limit. For use before building one that can be much
    /// larger than the arguments.
    pub fn check_size(size: usize) -> Result<()> {
        if size > MAX_SIZE { Err(Self::TooLarge) } else { Ok(()) }
    }

    /// As [`check_size`](Self::check_size), for a string.
    pub fn check_length(length: usize) -> Result<()> {
        if length > MAX_TEXT { Err(Self::TooLarge) } else { Ok(()) }
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Diagnostics(diagnostics)
    }
}

impl From<NumberError> for Error {
    fn from(error: NumberError) -> Self {
        Self::new(error)
    }
}

impl From<ConvertError> for Error {
    fn from(error: ConvertError) -> Self {
        Self::new(error)
    }
}

impl<B> Function<B> {
    /// Checks and converts `args`, deals with what the parameters do not [accept](Accepts), and runs the body.
    pub fn call<C: ?Sized>(&self, context: &C, call: &Call, args: &[Value]) -> Result<Value, Diagnostics>
    where
        B: Fn(&C, &[Value]) -> Result<Value>,
    {
        let signature = &self.signature;
        let Prepared { args: prepared, lifted, known } = signature.prepare(call, args)?;
        if !known {
            let marks = args.iter().map(|arg| arg.marks() | (arg.deep_marks() & Marks::PROVENANCE)).collect();
            return Ok(Value::from(Unknown::not_null((signature.returns)())).with_marks(lifted | marks));
        }
        match (self.body)(context, &prepared) {
            Ok(result) => Ok(result.with_marks(lifted)),
            Err(error) => Err(signature.explain(error, call, args.iter().any(Value::is_sensitive))),
        }
    }
}

struct Prepared {
    args: Vec<Value>,
    /// The marks that were taken off the arguments.
    lifted: Marks,
    /// Whether the body can be run.
    known: bool,
}

impl Signature {
    fn prepare(&self, call: &Call, args: &[Value]) -> Result<Prepared, Diagnostics> {
        self.check_count(call, args.len())?;
        let mut prepared = Prepared { args: Vec::with_capacity(args.len()), lifted: Marks::NONE, known: true };
        let mut errors = Diagnostics::default();
        for (index, arg) in args.iter().enumerate() {
            let Some(parameter) = self.parameter(index) else { break };
            let accepts = |what| parameter.accepts.contains(&what);
            let converted = match arg.convert(&(parameter.ty)()) {
                Ok(null) if null.is_null() && !accepts(Accepts::Null) => Err("it must not be null".to_owned()),
                converted => converted.map_err(|error| error.to_string()),
            };
            // Neither message can hold anything sensitive.
            let converted = converted.map_err(|message| self.explain(Error::Argument { index, message }, call, false));
            let Some(mut arg) = errors.absorb(converted) else { continue };
            prepared.known &= arg.is_wholly_known() || accepts(Accepts::Unknown);
            if !arg.deep_marks().is_empty() && !accepts(Accepts::Marked) {
                prepared.lifted |= arg.deep_marks();
                arg = arg.unmarked();
            }
            prepared.args.push(arg);
        }
        errors.or(prepared)
    }

    fn check_count(&self, call: &Call, count: usize) -> Result<(), Diagnostic> {
        let error = match self.parameters.get(count) {
            Some(Parameter { arity: Arity::Required, name, .. }) => {
                Diagnostic::error(format!("Missing argument `{name}` of `{}`", self.name), call.arguments_span)
            }
            _ if count > 0 && self.parameter(count - 1).is_none() => {
                let surplus = argument_span(call, self.parameters.len());
                Diagnostic::error(format!("Too many arguments to `{}`", self.name), surplus)
            }
            _ => return Ok(()),
        };
        Err(error.help(format!("It is declared as `{self}`.")))
    }

    fn parameter(&self, index: usize) -> Option<&Parameter> {
        self.parameters.get(index).or(self.parameters.last().filter(|last| last.arity == Arity::Rest))
    }

    fn explain(&self, error: Error, call: &Call, sensitive: bool) -> Diagnostics {
        const HIDDEN: &str = "The details are hidden, because an argument is sensitive.";
        let whole = call.name.span.to(call.arguments_span);
        let (diagnostic, message) = match error {
            Error::TooLarge => return limits::too_large(whole).into(),
            Error::TooLong => return limits::too_long(whole).into(),
            Error::TooDeep => return limits::too_deep(whole).into(),
            Error::Diagnostics(diagnostics) if sensitive => {
                let hide = |inner: Diagnostic| if limits::is_exceeded(&inner) { inner } else { inner.help(HIDDEN) };
                return diagnostics.into_iter().map(hide).collect();
            }
            Error::Diagnostics(diagnostics) => return diagnostics,
            Error::Call(message) => (Diagnostic::error(format!("The call to `{}` failed", self.name), whole), message),
            Error::Argument { index, message } => {
                let parameter = self.parameter(index).map_or("", |parameter| parameter.name);
                let summary = format!("Invalid argument `{parameter}` of `{}`", self.name);
                (Diagnostic::error(summary, argument_span(call, index)), message)
            }
        };
        diagnostic.help(if sensitive { HIDDEN.to_owned() } else { crate::expression::sentence(message) }).into()
    }
}

/// The arguments that `...` gives share the place of the last one written.
fn argument_span(call: &Call, index: usize) -> Span {
    call.arguments.get(index).or(call.arguments.last()).map_or(call.arguments_span, |argument| argument.span)
}

/// The error for a call to a function that is not among those `known`.
pub fn unknown_function<'a>(call: &Call, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let name = call.name.text.as_str();
    let error = Diagnostic::error(format!("Unknown function `{name}`"), call.name.span);
    match name {
        "list" => error.help("It was removed in Terraform 0.15. Write `tolist([a, b])`."),
        "map" => error.help("It was removed in Terraform 0.15. Write `tomap({ a = b })`."),
        _ if name.starts_with("provider::") => error.help("A provider's functions can be called only by the engine."),
        _ => error.suggest(name.strip_prefix("core::").unwrap_or(name), known),
    }
}
