use std::sync::Arc;

use diag::{Diagnostics, SourceFile, Sources};
use syntax::Expr;
use value::{Marks, Value};

use super::Context;
use super::filesystem::{as_text, locate, read};
use crate::function::{Error, Result};
use crate::{Scope, Variables, evaluate, limits, references, take_steps};

/// Finding and reading one takes about as long as so many turns of a loop.
const STEPS_PER_TEMPLATE: usize = 50;

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Renders the template in a file, with the members of `variables` and the standard functions. Templates may render
    /// others, up to 1,024 deep.
    #[effect(Reads)]
    fn templatefile(&context, path: &str, #[accepts(Unknown, Marked)] variables: &Value) -> Result<Value> {
        let bytes = read(context, path)?;
        let text = as_text(&bytes, path)?;
        let path = locate(context, path)?;
        let parse_file = || parse(&context.files.sources().add(path.as_str(), text)).map(Arc::new);
        let template = context.files.template(&path, &parse_file)?;
        // One sensitive variable makes the whole result sensitive, whether or not it is used.
        let result = render(context, &template, &variables.without_deep_marks(Marks::SENSITIVE))?;
        Ok(result.with_marks(variables.deep_marks() & Marks::SENSITIVE))
    }

    /// Renders `template` as `templatefile` would a file with that text.
    #[effect(Reads)]
    fn templatestring(&context, template: &str, #[accepts(Unknown, Marked)] variables: &Value) -> Result<Value> {
        // The text may be secret, so it is kept out of the sources that diagnostics quote.
        let parsed = parse(&Sources::default().add("template", template)).map_err(Error::from);
        parsed.and_then(|template| render(context, &template, variables)).map_err(without_places)
    }
}

fn parse(file: &SourceFile) -> Result<Expr, Diagnostics> {
    let (template, diagnostics) = syntax::parse_template(file);
    diagnostics.or(template)
}

fn render(context: &Context, template: &Expr, variables: &Value) -> Result<Value> {
    if !variables.is_known() {
        return Ok(Value::unknown(value::Type::Dynamic).with_marks(variables.marks()));
    }
    let not_a_map = || Error::argument(1, format!("it must be a map or an object, not {}", variables.describe()));
    let entries = variables.entries().ok_or_else(not_a_map)?;
    if let Some((name, _)) = entries.iter().find(|(name, _)| !syntax::is_identifier(name)) {
        return Err(Error::argument(1, format!("{name:?} cannot be the name of a variable")));
    }
    if context.template_depth > limits::MAX_TEMPLATE_DEPTH {
        return Err(Diagnostics::from(limits::too_recursive(template.span)).into());
    }
    take_steps(STEPS_PER_TEMPLATE + template.span.range().len() / 16);
    let inner = Context { template_depth: context.template_depth + 1, ..*context };
    let scope = Variables { values: variables, context: inner };
    // A missing variable is an error even where it is never evaluated, or `try` would catch it.
    let missing = references(template).into_iter().filter_map(|reference| scope.resolve(reference).err());
    missing.flatten().collect::<Diagnostics>().abridged().or(())?;
    Ok(evaluate(template, &scope)?.with_marks(variables.marks()))
}

/// Moves the first fault in a template to the call. A limit that was passed stays one.
fn without_places(error: Error) -> Error {
    let Error::Diagnostics(diagnostics) = error else { return error };
    match diagnostics.into_iter().next() {
        Some(limit) if limits::is_exceeded(&limit) => {
            Diagnostics::from(diag::Diagnostic { span: None, ..limit }).into()
        }
        Some(fault) => Error::argument(
            0,
            format!("{}. {}", fault.summary, fault.help.unwrap_or_default()).trim_end_matches([' ', '.']),
        ),
        None => Error::argument(0, "it cannot be rendered"),
    }
}
