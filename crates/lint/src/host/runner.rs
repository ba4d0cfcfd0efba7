//! The `Runner` service, through which a plugin reads one instance of a module and reports on it.

use diag::{Diagnostic, Diagnostics, Position, Span};
use module::{Bindings, File};
use paths::AbsPath;
use plugin::grpc::{Code, Status};
use plugin::wire::{Message, Writer};
use syntax::{Block, Expr, JsonSchema};
use value::{Type, Value, json, msgpack};

use super::content::{self, Extractor};
use super::files::Shown;
use super::process::Calls;
use super::schema::Schema;
use super::values;
use crate::blocks::Blocks;
use crate::calls::Instance;
use crate::config::Config;
use crate::sink::Sink;
use crate::{Issue, Linter, Place, Severity};

/// Values of the protocol's enumerations.
const ROOT_MODULE: u64 = 2;
const NO_EXPANSION: u64 = 1;

type Answer = Result<Writer, Status>;
/// The new text of each changed file.
type Changes = Vec<(AbsPath, String)>;

pub(super) struct Runner<'a, 's> {
    linter: &'a Linter,
    config: &'a Config,
    root: View<'a>,
    own: View<'a>,
    tolerance: &'a mut Tolerance,
    sink: &'a mut Sink<'s>,
    changes: Option<Changes>,
}

struct View<'a> {
    instance: &'a Instance<'a>,
    blocks: Blocks<'a>,
    files: Vec<(Shown, &'a File)>,
}

/// Which failures of evaluation a plugin is spared. It may ignore one by itself, so none is an error at first.
#[derive(Default)]
pub(super) struct Tolerance {
    excused: Vec<Diagnostics>,
    /// The answer to the latest call, if that was such a failure.
    last: Option<Diagnostics>,
}

impl Tolerance {
    /// The failure that the plugin gave up on. From now on it is answered with an unknown.
    pub(super) fn excuse_last(&mut self) -> Option<Diagnostics> {
        self.last.take().inspect(|errors| self.excused.push(errors.clone()))
    }
}

impl<'a, 's> Runner<'a, 's> {
    pub(super) fn new(
        linter: &'a Linter,
        config: &'a Config,
        root: &'a Instance<'a>,
        own: &'a Instance<'a>,
        tolerance: &'a mut Tolerance,
        sink: &'a mut Sink<'s>,
    ) -> Self {
        let view = |instance: &'a Instance<'a>| {
            let module = instance.evaluator.module;
            let files = module.files.iter().map(|file| (Shown::new(file.source.clone(), &linter.context), &**file));
            View { instance, blocks: Blocks::of(module), files: files.collect() }
        };
        Self { linter, config, root: view(root), own: view(own), tolerance, sink, changes: None }
    }

    /// Answers until the check is over, or the plugin changes files.
    pub(super) fn serve(&mut self, calls: &Calls<'_>) -> Option<Changes> {
        while self.changes.is_none() {
            let call = calls.next()?;
            let method = call.method().trim_start_matches("/proto.Runner/").to_owned();
            self.tolerance.last = None;
            call.answer(|request| self.answer(&method, &Message::parse(request)?));
        }
        self.changes.take()
    }

    fn answer(&mut self, method: &str, request: &Message<'_>) -> Answer {
        let empty = Writer::new();
        match method {
            "GetOriginalwd" => Ok(empty.bytes(1, self.linter.context.start_dir.as_str())),
            "GetModulePath" => Ok(self.own.instance.path.iter().fold(empty, |path, it| path.bytes(1, it.as_str()))),
            "GetFile" => Ok(empty.bytes(1, &*self.file(request.text(1)?)?.source.text)),
            "GetFiles" => Ok(self.own.files.iter().fold(empty, |files, (file, _)| {
                files.bytes(1, Writer::new().bytes(1, &file.name).bytes(2, &*file.source.text))
            })),
            "GetModuleContent" => self.module_content(request),
            "GetRuleConfigContent" => self.rule_config(request),
            "EvaluateExpr" => self.evaluate(request),
            "EmitIssue" => self.emit(request),
            "ApplyChanges" => self.apply(request),
            _ => Err(Status::new(Code::UNIMPLEMENTED, format!("there is no method {method}"))),
        }
    }

    fn module_content(&mut self, request: &Message<'_>) -> Answer {
        let (schema, options) = (Schema::read(&request.message(1)?)?, request.message(2)?);
        let view = if options.integer(1) == ROOT_MODULE { &self.root } else { &self.own };
        let resource_type = options.message(2)?.text(1)?;
        let is_hinted = |block: &&Block| {
            resource_type.is_empty()
                || block.kind.text != "resource"
                || block.labels.first().is_some_and(|label| label.text == resource_type)
        };
        let evaluator = (options.integer(4) != NO_EXPANSION).then_some(view.instance.evaluator);
        let mut extractor = Extractor { context: &self.linter.context, evaluator, errors: &mut self.sink.errors };
        Ok(Writer::new().bytes(1, extractor.top_level(view.blocks.iter().filter(is_hinted), &schema)))
    }

    fn rule_config(&mut self, request: &Message<'_>) -> Answer {
        let Some(rule) = self.config.rules.get(request.text(1)?) else { return Ok(Writer::new().bytes(1, "")) };
        let content = content::of_options(&rule.options, &Schema::read(&request.message(2)?)?, &self.linter.context);
        Ok(Writer::new().bytes(1, content.map_err(|errors| self.refusal(&errors))?))
    }

    fn evaluate(&mut self, request: &Message<'_>) -> Answer {
        let (options, expression) = (request.message(3)?, request.message(4)?);
        let invalid = |error: &dyn std::fmt::Display| Status::new(Code::INVALID_ARGUMENT, error.to_string());
        let ty = json::parse_type(options.text(1)?).map_err(|error| invalid(&error))?;
        let (file, span) = self.locate(&expression.message(2)?)?;
        let view = if options.integer(2) == ROOT_MODULE { &self.root } else { &self.own };
        let value = match expression.bytes(3) {
            [] => {
                let (expr, errors) = self.parse(expression.text(1)?, file);
                let value = errors.or(()).and_then(|()| view.instance.evaluator.evaluate(&expr, &Bindings::default()));
                value.map_err(|errors| errors.into_iter().map(|error| relocated(error, expr.span, span)).collect())
            }
            bound => Ok(msgpack::decode(bound, &Type::Dynamic).map_err(|error| invalid(&error))?),
        };
        let unfit =
            |error| Diagnostic::error(format!("A plugin expects {}", ty.describe()), span).help(eval::sentence(error));
        match value.and_then(|value| Ok(values::response(&value, &ty).map_err(unfit)?)) {
            Ok(response) => Ok(response),
            Err(errors) if self.tolerance.excused.contains(&errors) => {
                values::response(&Value::unknown(ty.clone()), &ty).map_err(|error| invalid(&error))
            }
            Err(errors) => {
                let refusal = self.refusal(&errors);
                self.tolerance.last = Some(errors);
                Err(refusal)
            }
        }
    }

    /// An issue with a value that was passed in is reported where it was written. A called module has no other issues.
    fn emit(&mut self, request: &Message<'_>) -> Answer {
        let (rule, range, context) = (request.message(1)?, request.message(3)?, &self.linter.context);
        let Instance { path, origins, .. } = self.own.instance;
        let located = self.locate(&range).ok();
        let traced = located.filter(|_| !origins.is_empty()).and_then(|(file, span)| {
            let (expr, errors) = self.parse(file.source.text.get(span.range())?, file);
            errors.or(origins.ways_to(&expr, span)).ok()
        });
        let ways: Vec<Vec<Place>> =
            traced.iter().flatten().map(|way| way.iter().filter_map(|span| context.place(*span)).collect()).collect();
        let point = |field| {
            range.message(field).map(|it| Position { line: it.integer(1) as usize, column: it.integer(2) as usize })
        };
        let mut place = Place { file: range.text(1)?.to_owned(), start: point(2)?, end: point(3)?, source: None };
        if let Some(own) = located.and_then(|(_, span)| context.place(span)) {
            (place.file, place.source) = (own.file, own.source);
        }
        let severity = match rule.integer(3) {
            2 => Severity::Warning,
            3 => Severity::Notice,
            _ => Severity::Error,
        };
        let fixable = request.integer(4) != 0 && ways.is_empty();
        let issue = Issue {
            rule: rule.text(1)?.into(),
            severity,
            link: rule.text(4)?.to_owned(),
            message: request.text(2)?.to_owned(),
            place,
            callers: Vec::new(),
            fixable,
            fixed: fixable && self.linter.flags.fix,
        };
        let is_applied = ways.is_empty() && path.is_empty() && self.sink.add(issue.clone());
        for callers in ways {
            self.sink.add(Issue { place: callers[0].clone(), callers, ..issue.clone() });
        }
        Ok(Writer::new().integer(1, is_applied.into()))
    }

    fn apply(&mut self, request: &Message<'_>) -> Answer {
        let changes = request.repeated(1).map(|entry| {
            let entry = entry.message()?;
            let name = entry.text(1)?;
            let (_, file) = self.own.files.iter().find(|(file, _)| file.name == name).ok_or_else(|| absent(name))?;
            Ok((file.path.clone(), entry.text(2)?.to_owned()))
        });
        self.changes = Some(changes.collect::<Result<Changes, Status>>()?).filter(|_| self.linter.flags.fix);
        Ok(Writer::new())
    }

    fn file(&self, name: &str) -> Result<&Shown, Status> {
        let mut files = self.own.files.iter().chain(&self.root.files).map(|(file, _)| file);
        files.find(|file| file.name == name).ok_or_else(|| absent(name))
    }

    fn locate(&self, range: &Message<'_>) -> Result<(&Shown, Span), Status> {
        let file = self.file(range.text(1)?)?;
        let offset = |field| range.message(field).map(|it| it.integer(3).min(file.source.text.len() as u64) as u32);
        let (start, end) = (offset(2)?, offset(3)?);
        Ok((file, Span { file: file.source.id, start, end: end.max(start) }))
    }

    /// Reads a piece of `file` as an expression of its own.
    fn parse(&self, text: &str, file: &Shown) -> (Expr, Diagnostics) {
        let sources = &self.linter.context.sources;
        if !file.is_json() {
            // A heredoc needs the end of its last line.
            return syntax::parse_expression(&sources.add("<expression>", format!("{text}\n")));
        }
        let wrapped = sources.add("<expression>", format!("{{\"value\": {text}}}"));
        let (mut body, errors) = syntax::parse_json(&wrapped, &JsonSchema::ATTRIBUTES);
        let broken = Expr { kind: syntax::ExprKind::Error, span: body.span };
        (body.attributes.pop().map_or(broken, |attribute| attribute.value), errors)
    }

    fn refusal(&self, errors: &Diagnostics) -> Status {
        let told = errors.iter().map(|error| {
            let place = error.span.and_then(|span| self.linter.context.place(span)).map(|it| format!("{it}: "));
            format!("{}{}. {}", place.unwrap_or_default(), error.summary, error.help.as_deref().unwrap_or_default())
        });
        Status::new(Code::FAILED_PRECONDITION, told.collect::<Vec<_>>().join(" ").trim_end())
    }
}

/// Moves an error from the `copy` of an expression to the `original`.
fn relocated(mut error: Diagnostic, copy: Span, original: Span) -> Diagnostic {
    error.span = error.span.map(|span| if span.file == copy.file { original } else { span });
    error.related.retain(|related| related.span.file != copy.file);
    error
}

fn absent(name: &str) -> Status {
    Status::new(Code::NOT_FOUND, format!("the module has no file {name}"))
}
