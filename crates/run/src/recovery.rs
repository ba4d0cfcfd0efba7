//! The `errors` block: failures that are ignored, and failures that are tried again.

use std::time::Duration;

use diag::{Diagnostic, Span};
use pattern::Regex;

use crate::job::Job;
use crate::{Error, Level, files, inputs};

/// The name of the block that dealt with a failure.
pub(crate) enum Recovered {
    Retried(String),
    Ignored(String),
}

impl Job<'_> {
    /// Runs `attempt` until it succeeds, or fails in a way that is ignored or may not be retried.
    pub(crate) fn recover(&self, mut attempt: impl FnMut() -> Result<(), Error>) -> Result<(), Error> {
        let mut attempts = 0;
        loop {
            let Err(failure) = attempt() else { return Ok(()) };
            attempts += 1;
            if self.runner.interrupts.received().is_some() {
                return Err(failure);
            }
            let text = text_to_match(&failure);
            for block in self.config.errors.iter().flat_map(|errors| &errors.ignore) {
                if decides(&block.ignorable_errors, &text, block.origin.span)? {
                    self.say(
                        Level::Warn,
                        format_args!("Ignoring the error, as `{}` asks: {}", block.name, block.message),
                    );
                    if block.signals.members().next().is_some() {
                        files::write(
                            &self.dir.join("error-signals.json"),
                            inputs::indented(&block.signals).as_bytes(),
                        )?;
                    }
                    self.recovered.replace(Some(Recovered::Ignored(block.name.clone())));
                    return Ok(());
                }
            }
            let mut retry = None;
            for block in self.config.retries().into_iter().filter(|_| !self.runner.settings.no_auto_retry) {
                if retry.is_none() && decides(&block.retryable_errors, &text, block.origin.span)? {
                    retry = Some(block);
                }
            }
            let Some(block) = retry else { return Err(failure) };
            let (limit, pause) = (block.max_attempts, block.sleep_interval_sec);
            if attempts >= limit {
                return Err(Error::RetriesExhausted { attempts, last: Box::new(failure) });
            }
            let name = block.name;
            self.say(
                Level::Warn,
                format_args!("Attempt {attempts} of {limit} failed. Retrying in {pause} s, as `{name}` asks"),
            );
            self.recovered.replace(Some(Recovered::Retried(name)));
            self.runner.interrupts.sleep(Duration::from_secs(pause.into()))?;
        }
    }
}

/// The first pattern that matches decides, and one that starts with `!` says no.
fn decides(patterns: &[String], text: &str, span: Span) -> Result<bool, Error> {
    for pattern in patterns {
        let veto = pattern.strip_prefix('!');
        if compile(veto.unwrap_or(pattern), span)?.is_match(text) {
            return Ok(veto.is_none());
        }
    }
    Ok(false)
}

pub(crate) fn compile(pattern: &str, span: Span) -> Result<Regex, Error> {
    Regex::new(pattern).map_err(|error| Diagnostic::error(error.to_string(), span).into())
}

/// What Terragrunt's patterns are written for: standard error on one line, without colours or the engine's frames.
fn text_to_match(failure: &Error) -> String {
    let text = match failure {
        Error::Failed { stderr, status, .. } => format!("{stderr}\nexit status {}", status.code().unwrap_or(-1)),
        _ => failure.to_string(),
    };
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    plain.extend(pieces.filter_map(|piece| Some(piece.split_once(|c: char| c.is_ascii_alphabetic())?.1)));
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric() && !"./'\"():=-".contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
