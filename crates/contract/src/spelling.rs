//! Inputs that are surely meant for a variable of nearly the same name.

use std::cell::LazyCell;

use diag::Vocabulary;
use module::{Module, Variable};
use unit::Inputs;

use crate::Finding;
use crate::rules::MISSPELT_INPUT;

/// Each with the variable that was meant. `is_supplied` tells whether a variable gets a value otherwise than by an
/// input, and is asked only when that decides.
pub fn misspelt_inputs<'m>(
    inputs: &Inputs,
    module: &'m Module,
    is_supplied: impl Fn(&str) -> bool,
) -> Vec<(Finding, &'m Variable)> {
    let is_input = |name: &str| inputs.entries().binary_search_by(|(input, _)| input.as_str().cmp(name)).is_ok();
    let unset = || module.variables.keys().map(|name| name.as_str()).filter(|name| !is_input(name));
    let unset = LazyCell::new(|| Vocabulary::from_iter(unset()));
    let undeclared = inputs.entries().iter().filter(|(name, _)| !module.variables.contains_key(name));
    let misspelt = undeclared.filter_map(|(name, _)| {
        let written = inputs.written(&[name]).filter(|written| written.is_own && written.expr.is_some())?;
        let meant = module.variables.get(unset.near(name, 1).find(|it| is_slip(name, it) && !is_supplied(it))?)?;
        let fate = if meant.is_required() { "has no value" } else { "keeps its default" };
        let finding = MISSPELT_INPUT.at(written.span, format!("The module has no variable `{name}`"));
        let help = format!("Did you mean `{}`? The input is dropped, and that variable {fate}.", meant.name);
        Some((finding.help(help), meant))
    });
    misspelt.filter(|_| !inputs.is_open() && !module.syntax_errors.has_errors()).collect()
}

/// Stricter than a suggestion, since it stops a run: `sns_arn` and `sqs_arn`, `zone_a` and `zone_b`, or `ipv4` and
/// `ipv6` are different things.
fn is_slip(written: &str, meant: &str) -> bool {
    let digits = |name| str::bytes(name).filter(u8::is_ascii_digit);
    if written.len().abs_diff(meant.len()) > 3 || digits(written).ne(digits(meant)) {
        return false;
    }
    let words = |name: &str| Vec::from_iter(name.split(['_', '-']).map(str::to_lowercase));
    let (written, meant) = (words(written), words(meant));
    if written.concat() == meant.concat() {
        return true;
    }
    let mut different = written.iter().zip(&meant).filter(|(a, b)| a != b);
    let (true, Some((a, b)), None) = (written.len() == meant.len(), different.next(), different.next()) else {
        return false;
    };
    let is_changed_letter = a.len() == b.len() && strsim::levenshtein(a, b) == 1;
    let shortest = if is_changed_letter { 5 } else { 3 };
    strsim::osa_distance(a, b) == 1 && a.len().max(b.len()) >= shortest
}
