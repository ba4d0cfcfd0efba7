//! The `errors` block: which failures are retried, and which ignored.

use value::{Type, Value};

use super::{Merge, Origin, Section, merge_by_name, named, render};
use crate::fields::{Fields, Mapping};
use crate::merge::{Depth, overlay};

#[derive(Clone, Debug, Default)]
pub struct Errors {
    pub retry: Vec<Retry>,
    pub ignore: Vec<Ignore>,
}

#[derive(Clone, Debug)]
pub struct Retry {
    pub name: String,
    /// Regular expressions. One that starts with `!` vetoes.
    pub retryable_errors: Vec<String>,
    pub max_attempts: u32,
    pub sleep_interval_sec: u32,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct Ignore {
    pub name: String,
    /// Regular expressions. One that starts with `!` vetoes.
    pub ignorable_errors: Vec<String>,
    pub message: String,
    /// An object, empty when there are none.
    pub signals: Value,
    pub origin: Origin,
}

named!(Retry, Ignore);

impl Section for Errors {
    fn decode(file: &mut Fields) -> Option<Self> {
        file.block("errors", |block| {
            block.finish();
            Self { retry: block.blocks("retry", Retry::decode), ignore: block.blocks("ignore", Ignore::decode) }
        })
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        if !merge.deep {
            return self;
        }
        Self {
            retry: merge_by_name(self.retry, parent.retry, Retry::over),
            ignore: merge_by_name(self.ignore, parent.ignore, Ignore::over),
        }
    }
}

impl Errors {
    pub(crate) fn render(&self) -> Value {
        let list = |blocks: Vec<Value>| (!blocks.is_empty()).then(|| Value::tuple(blocks));
        let retry = ("retry", list(self.retry.iter().map(Retry::render).collect()).into());
        let ignore = list(self.ignore.iter().map(Ignore::render).collect()).map(|blocks| ("ignore", blocks));
        Value::object(std::iter::once(retry).chain(ignore))
    }
}

impl Retry {
    fn decode(block: &mut Fields) -> Self {
        Self {
            name: block.label(),
            retryable_errors: block.required("retryable_errors"),
            max_attempts: block.required("max_attempts"),
            sleep_interval_sec: block.required("sleep_interval_sec"),
            origin: block.finish(),
        }
    }

    fn over(self, parent: &Self) -> Self {
        let unless_zero = |own: u32, inherited: u32| if own == 0 { inherited } else { own };
        Self {
            retryable_errors: union(self.retryable_errors, &parent.retryable_errors),
            max_attempts: unless_zero(self.max_attempts, parent.max_attempts),
            sleep_interval_sec: unless_zero(self.sleep_interval_sec, parent.sleep_interval_sec),
            ..self
        }
    }

    fn render(&self) -> Value {
        render! {
            "name": self.name,
            "retryable_errors": self.retryable_errors,
            "max_attempts": self.max_attempts,
            "sleep_interval_sec": self.sleep_interval_sec,
        }
    }
}

impl Ignore {
    fn decode(block: &mut Fields) -> Self {
        let Mapping(signals) = block.optional("signals").unwrap_or_default();
        Self {
            name: block.label(),
            ignorable_errors: block.required("ignorable_errors"),
            message: block.optional("message").unwrap_or_default(),
            // Terragrunt gives the members one type, so that beside a string `true` is `"true"`.
            signals: signals.convert(&Type::map(Type::Dynamic)).unwrap_or(signals).plain(),
            origin: block.finish(),
        }
    }

    fn over(self, parent: &Self) -> Self {
        Self {
            ignorable_errors: union(self.ignorable_errors, &parent.ignorable_errors),
            message: if self.message.is_empty() { parent.message.clone() } else { self.message },
            signals: overlay(&parent.signals, &self.signals, Depth::Shallow),
            ..self
        }
    }

    fn render(&self) -> Value {
        render! {
            "name": self.name,
            "ignorable_errors": self.ignorable_errors,
            "message": self.message,
            "signals": self.signals,
        }
    }
}

/// Sorted, as in Terragrunt, which puts the vetoes first.
fn union(mut patterns: Vec<String>, more: &[String]) -> Vec<String> {
    patterns.extend_from_slice(more);
    patterns.sort();
    patterns.dedup();
    patterns
}

/// The value of `get_default_retryable_errors()`. It shows in rendered configurations, so it is Terragrunt's to the
/// byte and in its order.
pub(crate) const DEFAULT_RETRYABLE_ERRORS: &[&str] = &[
    r"(?s).*Failed to load state.*tcp.*timeout.*",
    r"(?s).*Failed to load backend.*TLS handshake timeout.*",
    r"(?s).*Creating metric alarm failed.*request to update this alarm is in progress.*",
    r"(?s).*Error installing provider.*TLS handshake timeout.*",
    r"(?s).*Error configuring the backend.*TLS handshake timeout.*",
    r"(?s).*Error installing provider.*tcp.*timeout.*",
    r"(?s).*Error installing provider.*tcp.*connection reset by peer.*",
    r"NoSuchBucket: The specified bucket does not exist",
    r"(?s).*Error creating SSM parameter: TooManyUpdates:.*",
    r"(?s).*app.terraform.io.*: 429 Too Many Requests.*",
    r"(?s).*ssh_exchange_identification.*Connection closed by remote host.*",
    r"(?s).*Client\.Timeout exceeded while awaiting headers.*",
    r"(?s).*Could not download module.*The requested URL returned error: 429.*",
    r"(?s).*net/http: TLS.*handshake timeout.*",
    r"(?s).*could not query provider registry.*context deadline exceeded.*",
    r"(?s).*provider.*TLS handshake timeout.*",
    r"(?s).*provider.*tcp.*timeout.*",
    r"(?s).*provider.*tcp.*connection reset by peer.*",
    r"(?s).*provider.*context deadline exceeded.*",
    r"(?s).*registry.*context deadline exceeded.*",
    r"(?s).*Failed to resolve provider.*timeout.*",
    r"(?s).*Failed to resolve provider.*connection reset by peer.*",
    r"(?s).*Failed to resolve provider.*context deadline exceeded.*",
    r"(?s).*could not connect to registry.*timeout.*",
    r"(?s).*could not connect to registry.*connection reset by peer.*",
    r"(?s).*could not connect to registry.*context deadline exceeded.*",
    r"(?s).*failed to request discovery document.*context deadline exceeded.*",
    r"(?s).*Failed to query available provider packages.*timeout.*",
    r"(?s).*Failed to query available provider packages.*connection reset by peer.*",
    r"(?s).*Failed to query available provider packages.*context deadline exceeded.*",
];
