use std::io::{self, BufRead};
use std::process::ExitCode;

use clap::Args;
use diag::{Diagnostic, Diagnostics, Sources};
use eval::functions::{Context, Dialect};
use eval::{Disk, RegexCache, TypeConstraint, Variables};
use syntax::Expr;
use value::{Marks, Type, Value, hcl, json};

use crate::failure::{Outcome, failure};
use crate::flags::UnitFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = r#"Examples:
  terrane eval 'local.tags'    In a unit, with its locals, includes and dependencies
  terrane eval 'cidrsubnet("10.0.0.0/16", 8, 2)'
  terrane eval --unknown id:string '"vpc-${id}" != null'
  echo '{"expr": "toset([2, 1])"}' | terrane eval --jsonl"#)]
pub(crate) struct Eval {
    /// In HCL's syntax. Put `--` before one that starts with `-`
    #[arg(required_unless_present = "jsonl", conflicts_with = "jsonl")]
    expression: Option<String>,

    /// Answer each {"expr": "..."} line of standard input with a line of JSON
    #[arg(long)]
    jsonl: bool,

    /// Print sensitive values
    #[arg(long)]
    show_sensitive: bool,

    /// Outside a unit, define a variable whose value is not known yet
    #[arg(long, value_name = "NAME[:TYPE]")]
    unknown: Vec<String>,

    #[command(flatten)]
    unit: UnitFlags,
}

type Evaluate<'a> = &'a dyn Fn(&Expr) -> Result<Value, Diagnostics>;

impl Eval {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &self.unit, false);
        let file = &workspace.unit_file;
        if !file.as_path().exists() && self.unit.config.is_none() {
            return self.outside_units(session);
        }
        if !self.unknown.is_empty() {
            return Err(failure("--unknown cannot be used in a unit, which has variables of its own"));
        }
        let runner = workspace.runner();
        self.print(session, &|expr| {
            workspace.show(&runner, file, runner.inspect(file, "eval", |unit| unit.evaluate(expr)))
        })
    }

    fn outside_units(&self, session: &Session) -> Outcome {
        let sources = &*session.sources;
        let unknowns = self.unknown.iter().map(|declaration| unknown_variable(declaration, sources));
        let values = Value::object(unknowns.collect::<Result<Vec<_>, _>>()?);
        let disk = Disk { base_dir: session.working_dir.clone(), sources, regexes: RegexCache::default() };
        let scope = Variables { values: &values, context: Context::new(Dialect::OpenTofu, &disk) };
        self.print(session, &|expr| eval::evaluate(expr, &scope))
    }

    fn print(&self, session: &Session, evaluate: Evaluate) -> Outcome {
        match &self.expression {
            Some(expression) => {
                let value = evaluate(&parse("<expression>", expression, &session.sources)?)?;
                let value = if self.show_sensitive { value.without_deep_marks(Marks::SENSITIVE) } else { value };
                session.print(hcl::to_redacted_string(&value) + "\n");
            }
            None => self.answer_lines(evaluate, session)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Each answer is printed before the next line is read, so another program can hold a conversation.
    fn answer_lines(&self, evaluate: Evaluate, session: &Session) -> Result<(), Diagnostics> {
        for line in io::stdin().lock().split(b'\n') {
            let line = line.map_err(|error| failure(format!("Cannot read standard input: {error}")))?;
            if line.trim_ascii().is_empty() {
                continue;
            }
            let answer = self.answer(&line, evaluate, &session.sources).unwrap_or_else(|errors| {
                let mut answer = String::from(r#"{"error":"#);
                json::write_string(&errors.iter().map(message).collect::<Vec<_>>().join("\n"), &mut answer);
                answer + "}"
            });
            session.print(answer + "\n");
        }
        Ok(())
    }

    fn answer(&self, line: &[u8], evaluate: Evaluate, sources: &Sources) -> Result<String, Diagnostics> {
        let line = str::from_utf8(line).map_err(|_| failure("The line is not UTF-8"))?;
        let question = json::parse(line.trim_start_matches('\u{feff}')).map_err(failure)?;
        let expression = question.get("expr").and_then(Value::as_str);
        let expression = expression.ok_or_else(|| failure(r#"Expected {"expr": "..."}"#))?;
        let value = evaluate(&parse("<expression>", expression, sources)?)?;
        let mut answer = Vec::from_iter(value.is_sensitive().then(|| ("sensitive", true.into())));
        if !value.is_wholly_known() {
            answer.push(("unknown", true.into()));
        } else if self.show_sensitive || !value.is_sensitive() {
            answer.extend([("type", json::type_to_value(&value.ty())), ("value", value)]);
        }
        json::to_string(&Value::object(answer)).map_err(failure)
    }
}

fn unknown_variable<'a>(declaration: &'a str, sources: &Sources) -> Result<(&'a str, Value), Diagnostics> {
    let (name, ty) = match declaration.split_once(':') {
        Some((name, ty)) => (name, TypeConstraint::parse(&parse("<--unknown>", ty, sources)?)?.ty),
        None => (declaration, Type::Dynamic),
    };
    if !syntax::is_identifier(name) {
        return Err(failure(format!("--unknown needs a plain name, and `{name}` is not one")));
    }
    Ok((name, Value::unknown(ty.without_optional())))
}

pub(super) fn parse(label: &str, text: &str, sources: &Sources) -> Result<Expr, Diagnostics> {
    let (expr, errors) = syntax::parse_expression(&sources.add(label, text));
    errors.or(expr)
}

fn message(error: &Diagnostic) -> String {
    error.help.as_ref().map_or_else(|| error.summary.clone(), |help| format!("{}. {help}", error.summary))
}
