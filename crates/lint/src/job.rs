//! Linting one root module.

use diag::{Diagnostic, Diagnostics, FileId, Position, Span};
use module::{Calls, Engine, Manifest, Module, Root};
use paths::AbsPath;
use rustc_hash::FxHashMap;

use crate::calls::{self, Instance};
use crate::config::{Config, Options};
use crate::draft::Draft;
use crate::fix::Patch;
use crate::rules::{Finding, Findings, Location, Rule};
use crate::rulesets::Rulesets;
use crate::sink::Sink;
use crate::subject::Subject;
use crate::{CallModuleType, FixedFile, Issue, Linter, Place, Report, Target, inputs};

/// One fix may call for another, as when the only use of a variable was an unused local.
const MAX_PASSES: usize = 100;

pub(crate) fn lint(linter: &Linter, target: Target) -> Report {
    let mut sink = Sink::new(&linter.context);
    let outcome = run(linter, target, &mut sink);
    let Sink { mut issues, mut errors, .. } = sink;
    if outcome.is_err() {
        issues.iter_mut().for_each(|issue| issue.fixed = false);
    }
    let fixed_files = errors.absorb(outcome).unwrap_or_default();
    Report { issues, errors, fixed_files }
}

fn run(linter: &Linter, target: Target, sink: &mut Sink<'_>) -> Result<Vec<FixedFile>, Diagnostics> {
    let (dir, module_dir, unit) = match &target {
        Target::Directory(dir) => (dir, dir, None),
        Target::Unit(unit) => (&unit.dir, &unit.module_dir, Some(unit)),
    };
    let found = linter.config(dir)?;
    let config = &*found.config;
    sink.errors.extend(config.warnings.iter().cloned());
    sink.filter(&linter.flags.filters, dir)?;
    let mut rulesets = Rulesets::start(linter, &found, &mut sink.errors)?;

    let mut root = Root::new(module_dir.clone(), Engine::OpenTofu);
    let generators = unit.map(|unit| unit.add_files(&mut root, linter)).transpose()?.unwrap_or_default();
    let module = linter.loader.module_with(&root.dir, root.engine, &root.extra_files)?;
    module.syntax_errors.clone().or(())?;
    sink.errors.absorb(require_readable(&module));
    sink.errors.absorb(inputs::complete(&mut root, &module, linter, &found, unit));
    for file in &module.files {
        sink.annotations(&file.source);
    }

    let mut draft = Draft::new(&linter.loader, root, module, unit.is_some());
    settle(linter, config, &mut rulesets, &mut draft, sink)?;
    let working_dir = unit.map_or(dir, |unit| &unit.working_dir);
    if unit.is_some() {
        sink.errors.extend(inputs::check(&draft.root.values, &draft.evaluator()));
    }
    if generators.unknown.is_empty() {
        let followed = follow_calls(linter, config, &mut rulesets, &draft, working_dir, sink);
        sink.errors.absorb(followed);
    }
    unit.inspect(|unit| unit.place_issues(&generators, linter, sink));
    sink.errors.extend(generators.unknown);
    Ok(draft.into_files())
}

/// Runs the rules on the root module, and again for as long as they fix something.
fn settle(
    linter: &Linter,
    config: &Config,
    rulesets: &mut Rulesets<'_>,
    draft: &mut Draft<'_>,
    sink: &mut Sink<'_>,
) -> Result<(), Diagnostics> {
    for _ in 0..MAX_PASSES {
        let revision = draft.revision;
        let mut rules = rulesets.bundled.iter().flatten().peekable();
        while rules.peek().is_some() {
            let evaluator = draft.evaluator();
            let subject = Subject::new(&evaluator, &linter.regexes);
            let changes =
                rules.by_ref().map(|rule| check(linter, config, rule, &subject, sink)).find(|it| !it.is_empty());
            draft.change(changes.unwrap_or_default())?;
        }
        for plugin in &mut rulesets.plugins {
            plugin.check_root(draft, sink)?;
        }
        if draft.revision == revision {
            return Ok(());
        }
        // The others are found again, at the places that they have now.
        sink.issues.retain(|issue| issue.fixed);
    }
    let summary = format!("The fixes in {} do not come to an end, so none is applied", draft.root.dir);
    Err(Diagnostic::error(summary, None).into())
}

/// Gives the new text of each file that the rule fixes.
fn check(
    linter: &Linter,
    config: &Config,
    rule: &Rule,
    subject: &Subject<'_>,
    sink: &mut Sink<'_>,
) -> Vec<(AbsPath, String)> {
    let start_dir = &linter.context.start_dir;
    let (mut findings, no_options) = (Findings::default(), Options::default());
    let options = config.rules.get(rule.name).map_or(&no_options, |own| &own.options);
    sink.errors.absorb((rule.check)(subject, options, &mut findings));

    let mut patches: FxHashMap<FileId, (&AbsPath, Patch<'_>)> = FxHashMap::default();
    for Finding { at, message, fix } in findings.0 {
        let (place, file) = match at {
            Location::Span(span) => {
                let file = subject.file(span);
                (Place::new(file.source.clone(), span, start_dir), Some(file))
            }
            Location::Absent { name, start } => {
                let file = subject.module.dir.join(name).relative_to(start_dir);
                (Place { file, start, end: Position { line: 0, column: 0 }, source: None }, None)
            }
        };
        if !sink.wants(rule.name, &place) {
            continue;
        }
        let fixed = fix.as_ref().zip(file).filter(|_| linter.flags.fix).is_some_and(|(fix, file)| {
            patches.entry(file.source.id).or_insert_with(|| (&file.path, Patch::new(&file.source))).1.add(fix)
        });
        let (severity, link, fixable) = (rule.severity, rule.link(), fix.is_some());
        let callers = Vec::new();
        sink.issues.push(Issue { rule: rule.name.into(), severity, link, message, place, callers, fixable, fixed });
    }
    patches.into_values().map(|(path, patch)| (path.clone(), patch.apply())).collect()
}

/// Checks the values that go from the root into the modules that it calls.
fn follow_calls(
    linter: &Linter,
    config: &Config,
    rulesets: &mut Rulesets<'_>,
    draft: &Draft<'_>,
    working_dir: &AbsPath,
    sink: &mut Sink<'_>,
) -> Result<(), Diagnostics> {
    let evaluator = draft.evaluator();
    let manifest;
    let calls = match config.call_module_type {
        _ if evaluator.module.calls.is_empty() => return Ok(()),
        CallModuleType::None => return Ok(()),
        CallModuleType::Local => Calls::Local,
        CallModuleType::All => {
            let data_dir = module::data_dir(working_dir, linter.context.variable("TF_DATA_DIR"));
            manifest = Manifest::read(working_dir, &data_dir)?;
            Calls::All(&manifest)
        }
    };
    let tree = linter.loader.tree(draft.root.clone(), calls)?;
    let root = draft.instance(&evaluator);
    let has_plugins = !rulesets.plugins.is_empty();
    let mut visit = |instance: &Instance<'_>, sink: &mut Sink<'_>| {
        for plugin in &mut rulesets.plugins {
            let checked = plugin.check_called(&root, instance, sink);
            sink.errors.absorb(checked);
        }
    };
    calls::follow(&root, &tree.node, config, sink, if has_plugins { Some(&mut visit) } else { None });
    Ok(())
}

/// A linter is no validator. Of a module's mistakes, it tells only those that leave a declaration without a meaning:
/// broken syntax, wrong labels, and a variable's broken type or default.
pub(crate) fn require_readable(module: &Module) -> Result<(), Diagnostics> {
    let mut errors = module.syntax_errors.clone();
    if module.diagnostics.has_errors() {
        let blocks = module.files.iter().flat_map(|file| &file.blocks);
        let declares = |kind: &str| matches!(kind, "resource" | "data" | "variable" | "output" | "module" | "locals");
        let malformed = blocks.filter(|block| declares(&block.kind.text) && !module::is_well_formed(block));
        let bodies = module.variables.values().map(|variable| &variable.block.body);
        let arguments = bodies.flat_map(|body| [body.attribute("type"), body.attribute("default")]).flatten();
        let mut vital: Vec<Span> =
            malformed.map(|it| it.header_span()).chain(arguments.map(|it| it.value.span)).collect();
        vital.sort();
        let is_vital = |span: Span| {
            let before = &vital[..vital.partition_point(|it| (it.file, it.start) <= (span.file, span.start))];
            before.last().is_some_and(|outer| outer.file == span.file && span.end <= outer.end)
        };
        errors.extend(module.diagnostics.iter().filter(|error| error.span.is_some_and(is_vital)).cloned());
    }
    errors.or(())
}
