//! The instances of called modules, and where their values come from.

use diag::{Diagnostic, Diagnostics, Span};
use module::{Bindings, Child, Evaluator, ModuleCall, Node, Repetition, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Attribute, Expr, ExprKind};
use value::SmolStr;

use crate::CallModuleType;
use crate::config::Config;
use crate::sink::Sink;

/// Calls multiply, so a few short files could otherwise keep the linter busy for ever.
const MAX_INSTANCES: usize = 100_000;

/// One instance of a module.
pub(crate) struct Instance<'a> {
    pub(crate) evaluator: &'a Evaluator<'a>,
    /// The names of the calls from the root.
    pub(crate) path: Vec<SmolStr>,
    pub(crate) origins: Origins,
}

/// For each variable, the ways by which its value came: first the place that the user can change, then each argument
/// that passed it on.
#[derive(Default)]
pub(crate) struct Origins(FxHashMap<SmolStr, Vec<Vec<Span>>>);

impl Origins {
    pub(crate) fn of_root<'a>(written: impl Iterator<Item = (&'a SmolStr, Span)>) -> Self {
        Self(written.map(|(name, span)| (name.clone(), vec![vec![span]])).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The ways to `expr`, which is at `span`, through the variables that it names. There is one from each origin.
    pub(crate) fn ways_to(&self, expr: &Expr, span: Span) -> Vec<Vec<Span>> {
        if self.is_empty() {
            return Vec::new();
        }
        let variables = eval::references(expr).into_iter().filter(|reference| reference.root.text == "var");
        let ways = variables.filter_map(|reference| self.0.get(reference.steps.first()?.name()?)).flatten();
        let mut ways: Vec<_> = ways.map(|way| [way, &[span][..]].concat()).collect();
        ways.sort();
        ways.dedup_by_key(|way| way[0]);
        ways
    }
}

pub(crate) type Visit<'a> = dyn FnMut(&Instance<'_>, &mut Sink<'_>) + 'a;

/// Evaluates the arguments of every call below `root`, and shows each instance to `visit`, if there is one.
pub(crate) fn follow(
    root: &Instance<'_>,
    node: &Node,
    config: &Config,
    sink: &mut Sink<'_>,
    visit: Option<&mut Visit<'_>>,
) {
    let mut follower = Follower { config, sink, visit, left: MAX_INSTANCES };
    follower.calls(root, node);
    if follower.left == 0 {
        let summary = format!("The module in {} leads to too many instances", node.module.dir);
        let help = format!("Only the first {MAX_INSTANCES} were linted. `--call-module-type none` follows no call.");
        sink.errors.push(Diagnostic::error(summary, None).help(help));
    }
}

struct Follower<'a, 's, 'v> {
    config: &'a Config,
    sink: &'a mut Sink<'s>,
    visit: Option<&'a mut Visit<'v>>,
    left: usize,
}

impl Follower<'_, '_, '_> {
    fn calls(&mut self, caller: &Instance<'_>, node: &Node) {
        let mut checked = FxHashSet::default();
        for (call, child) in node.calls() {
            if caller.path.is_empty() && self.is_ignored(call) {
                continue;
            }
            let Some(callee) = self.sink.errors.absorb(self.callee(call, child)).flatten() else { continue };
            let written = passed(call, callee).map(|it| &it.value).chain(call.repetition().map(Repetition::expr));
            self.sink.errors.extend(check_values_behind(written.collect(), caller.evaluator, &mut checked));
            let instances = self.sink.errors.absorb(caller.evaluator.instances(call.repetition()));
            for bindings in instances.flatten().into_iter().flatten() {
                let Some(left) = self.left.checked_sub(1) else { return };
                self.left = left;
                self.instance(caller, call, bindings, callee);
            }
        }
    }

    fn instance(&mut self, caller: &Instance<'_>, call: &ModuleCall, bindings: Bindings, callee: &Node) {
        let mut origins = Origins::default();
        for argument in passed(call, callee) {
            let expr = &argument.value;
            self.sink.errors.absorb(caller.evaluator.evaluate(expr, &bindings));
            if self.visit.is_some() {
                let mut ways = caller.origins.ways_to(expr, expr.span);
                ways.extend((ways.is_empty() && caller.path.is_empty()).then(|| vec![expr.span]));
                origins.0.extend((!ways.is_empty()).then(|| (argument.name.text.clone(), ways)));
            }
        }
        let evaluator = caller.evaluator.child(call, bindings, &callee.module);
        let path = caller.path.iter().chain([&call.name]).cloned().collect();
        let instance = Instance { evaluator: &evaluator, path, origins };
        // An issue that leads back to no argument of the root would not be reported.
        if let Some(visit) = self.visit.as_mut().filter(|_| !instance.origins.is_empty()) {
            visit(&instance, self.sink);
        }
        self.calls(&instance, callee);
    }

    fn is_ignored(&self, call: &ModuleCall) -> bool {
        literal_source(call).is_some_and(|source| self.config.ignored_modules.iter().any(|it| it == source))
    }

    /// `None` for a module that is not to be followed.
    fn callee<'n>(&self, call: &ModuleCall, child: &'n Child) -> Result<Option<&'n Node>, Diagnostics> {
        let needs_all = self.config.call_module_type == CallModuleType::All;
        match &child.target {
            Target::Loaded(node) => crate::job::require_readable(&node.module).map(|()| Some(&**node)),
            // What is no address at all is no local path either.
            Target::Failed(_) if !needs_all && child.source.is_none() && literal_source(call).is_some() => Ok(None),
            Target::Failed(errors) | Target::Undecided(errors) => Err(errors.clone()),
            Target::NotLoaded if needs_all && child.source.is_some() => {
                let error =
                    Diagnostic::error(format!("Module `{}` is not installed", call.name), call.block.header_span());
                Err(error.help("Run `terrane get` or the engine's `init`, or use `--call-module-type local`.").into())
            }
            _ => Ok(None),
        }
    }
}

fn literal_source(call: &ModuleCall) -> Option<&str> {
    if let ExprKind::String(source) = &call.source()?.kind { Some(source) } else { None }
}

/// The arguments that the called module has a variable for.
fn passed<'a>(call: &'a ModuleCall, callee: &Node) -> impl Iterator<Item = &'a Attribute> {
    call.arguments().filter(|argument| callee.module.variables.contains_key(&argument.name.text))
}

/// The engine computes every local and variable that `exprs` lead to, also for a call without instances and in a branch
/// that is not taken. Those in `checked` are passed over.
fn check_values_behind<'a>(
    mut exprs: Vec<&'a Expr>,
    evaluator: &Evaluator<'a>,
    checked: &mut FxHashSet<(&'a str, &'a str)>,
) -> Diagnostics {
    let mut errors = Diagnostics::default();
    while let Some(expr) = exprs.pop() {
        let names = eval::references(expr).into_iter();
        let names = names.filter_map(|it| Some((it.root.text.as_str(), it.steps.first()?.name()?.as_str())));
        for (root, name) in names.filter(|&named| checked.insert(named)) {
            let value = match root {
                "var" => evaluator.variable(name),
                "local" => {
                    exprs.extend(evaluator.module.locals.get(name).map(|local| &local.attribute().value));
                    evaluator.local(name)
                }
                _ => None,
            };
            errors.extend(value.and_then(Result::err).unwrap_or_default());
        }
    }
    errors
}
