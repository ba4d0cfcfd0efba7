//! The values of a module's expressions, as far as they can be known without providers or state.

mod convert;
mod files;
mod instances;

use std::cell::{Cell, OnceCell};

use diag::{Diagnostic, Diagnostics, Span};
use eval::function::Effect;
use eval::functions::{self, Context, Dialect};
use eval::{Holdings, Resolved, Scope};
use syntax::{Call, Expr, Reference};
use value::{Marks, SmolStr, Type, Unknown, Value};

pub(crate) use self::convert::is_in_type;
use self::files::RootFiles;
pub use self::instances::Bindings;
pub(crate) use self::instances::iterator_name;
use crate::declarations::require;
use crate::{Address, Engine, Loader, Mode, Module, ModuleCall, Root, Rule, Variable};

/// Evaluates in one instance of a module. Variables and locals are computed when they are first used, and `path` and
/// `terraform.workspace` are known. Resources, module outputs, provider functions and the likes of `uuid` are unknown.
pub struct Evaluator<'a> {
    pub module: &'a Module,
    files: RootFiles<'a>,
    inputs: Inputs<'a>,
    /// The value of each of the module's calls, in their order.
    calls: Vec<Value>,
    variables: Vec<OnceCell<Result<Value, Diagnostics>>>,
    locals: Vec<LazyLocal>,
    holdings: Holdings,
    is_lenient: bool,
}

enum Inputs<'a> {
    Root,
    Call { caller: &'a Evaluator<'a>, call: &'a ModuleCall, instance: Bindings },
    Unknown,
}

#[derive(Default)]
struct LazyLocal {
    started: Cell<bool>,
    result: OnceCell<Result<Value, Diagnostics>>,
}

impl<'a> Evaluator<'a> {
    /// For the root module, with the root's values. A variable that has no value and no default is unknown.
    pub fn root(loader: &'a Loader, root: &'a Root, module: &'a Module) -> Self {
        Self::new(RootFiles { loader, root }, module, Inputs::Root)
    }

    /// For any module under `root`, whatever its variables are: each is an unknown of its type. A local that fails is
    /// unknown to those that use it, so that only [`local`](Self::local) tells its faults.
    pub fn for_any_values(loader: &'a Loader, root: &'a Root, module: &'a Module) -> Self {
        Self::new(RootFiles { loader, root }, module, Inputs::Unknown)
    }

    /// For one of the [`instances`](Self::instances) of a call in this module.
    pub fn child<'c>(&'c self, call: &'c ModuleCall, instance: Bindings, module: &'c Module) -> Evaluator<'c> {
        let child = Evaluator::new(self.files, module, Inputs::Call { caller: self, call, instance });
        Evaluator { is_lenient: self.is_lenient, ..child }
    }

    /// For a linter, here and in all children. A resource, a call, `count` or `each` that is not there is unknown and no
    /// error, and an ephemeral variable is as secret as a sensitive one.
    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    fn new(files: RootFiles<'a>, module: &'a Module, inputs: Inputs<'a>) -> Self {
        let variables = vec![OnceCell::new(); module.variables.len()];
        let locals = module.locals.iter().map(|_| LazyLocal::default()).collect();
        Self {
            module,
            files,
            inputs,
            calls: Vec::new(),
            variables,
            locals,
            holdings: Holdings::default(),
            is_lenient: false,
        }
    }

    /// Tells what each call's outputs are: an object for one instance, or `None` when nothing is known of them.
    pub fn with_outputs(mut self, mut outputs: impl FnMut(&ModuleCall) -> Option<Value>) -> Self {
        let value = |call| outputs(call).map_or_else(anything, |instance| instances::all_of(call, instance));
        self.calls = self.module.calls.values().map(value).collect();
        self
    }

    pub fn evaluate(&self, expr: &Expr, bindings: &Bindings) -> Result<Value, Diagnostics> {
        Frame { evaluator: self, expr, bindings, validated: None }.evaluate()
    }

    /// `None` when the module declares no such variable.
    pub fn variable(&self, name: &str) -> Option<Result<Value, Diagnostics>> {
        let (index, _, variable) = self.module.variables.get_full(name)?;
        let marks = if self.is_lenient && variable.ephemeral { Marks::SENSITIVE } else { Marks::NONE };
        Some(self.variables[index].get_or_init(|| Ok(self.input(variable)?.with_marks(marks))).clone())
    }

    /// `None` when the module declares no such local.
    pub fn local(&self, name: &str) -> Option<Result<Value, Diagnostics>> {
        let (index, _, local) = self.module.locals.get_full(name)?;
        let LazyLocal { started, result } = &self.locals[index];
        if result.get().is_none() && started.replace(true) {
            return Some(Err(Diagnostic::error(format!("`local.{name}` depends on itself"), local.span()).into()));
        }
        let evaluate = || self.evaluate(&local.attribute().value, &Bindings::default());
        Some(result.get_or_init(|| self.holdings.keep(local.span(), evaluate)).clone())
    }

    /// What the `validation` blocks of `variable` say against `value`, which it has [accepted](Variable::accept) and
    /// which is written at `span`.
    pub fn validate(&self, variable: &Variable, value: &Value, span: Span) -> Diagnostics {
        let (bindings, validated) = (&Bindings::default(), Some((&variable.name, value)));
        let evaluate = |expr| Frame { evaluator: self, expr, bindings, validated }.evaluate();
        let mut errors = Diagnostics::default();
        for Rule { condition, error_message } in variable.validations() {
            let result = evaluate(condition);
            let holds =
                errors.absorb(result.and_then(|value| require(&value, &Type::Bool, "condition", condition.span)));
            if holds.is_some_and(|holds| holds.as_bool() == Some(false)) {
                let message = evaluate(error_message).ok().filter(|message| !message.is_sensitive());
                let message = message.as_ref().and_then(Value::as_str).map(str::trim);
                errors.push(
                    Diagnostic::error(format!("Invalid value for variable `{}`", variable.name), span)
                        .related(condition.span, "this condition is false")
                        .help(message.unwrap_or("The rule's message is sensitive, or cannot be computed yet.")),
                );
            }
        }
        errors
    }

    /// Only validation follows ephemeral values.
    fn ephemeral_if(&self, is_ephemeral: bool, value: Value) -> Value {
        if is_ephemeral && matches!(self.inputs, Inputs::Unknown) { value.with_marks(Marks::EPHEMERAL) } else { value }
    }

    fn input(&self, variable: &Variable) -> Result<Value, Diagnostics> {
        let given = match &self.inputs {
            Inputs::Unknown => return Ok(self.ephemeral_if(variable.ephemeral, variable.unknown())),
            Inputs::Root => {
                let given = self.files.root.values.get(&variable.name);
                given.map(|given| given.for_variable(variable, self.files.loader.sources()))
            }
            Inputs::Call { caller, call, instance } => call.argument(&variable.name).map(|argument| {
                variable.accept(&caller.evaluate(&argument.value, instance)?, Some(argument.value.span))
            }),
        };
        given.unwrap_or_else(|| Ok(variable.unset()))
    }
}

struct Frame<'a> {
    evaluator: &'a Evaluator<'a>,
    expr: &'a Expr,
    bindings: &'a Bindings,
    /// The variable whose `validation` is being evaluated, and the value that is tried.
    validated: Option<(&'a SmolStr, &'a Value)>,
}

impl Frame<'_> {
    fn evaluate(&self) -> Result<Value, Diagnostics> {
        eval::evaluate(self.expr, self)
    }

    /// `None` when there is no such thing here.
    fn value_of(&self, address: &Address) -> Option<Result<Value, Diagnostics>> {
        let Evaluator { module, files: RootFiles { root, .. }, inputs, calls, .. } = self.evaluator;
        Some(Ok(match address {
            Address::Variable(name) => match self.validated {
                Some((validated, value)) if validated == name => value.clone(),
                _ => return self.evaluator.variable(name),
            },
            Address::Local(name) => match self.evaluator.local(name)? {
                Err(_) if matches!(inputs, Inputs::Unknown) => anything(),
                result => return Some(result),
            },
            Address::Resource(name) => module
                .resources
                .get(name)
                .map(|_| self.evaluator.ephemeral_if(name.mode == Mode::Ephemeral, anything()))?,
            Address::Call(name) => calls.get(module.calls.get_index_of(name)?).cloned().unwrap_or_else(anything),
            Address::PathModule => module.dir.relative_to(&root.dir).as_str().into(),
            Address::PathRoot => ".".into(),
            Address::PathCwd => root.dir.as_str().into(),
            Address::Workspace => root.workspace.as_str().into(),
            Address::Applying => self.evaluator.ephemeral_if(true, Unknown::not_null(Type::Bool).into()),
            Address::CountIndex => self.bindings.count_index.clone()?,
            Address::EachKey => self.bindings.each.as_ref()?.0.clone(),
            Address::EachValue => self.bindings.each.as_ref()?.1.clone(),
            Address::Itself => anything(),
        }))
    }
}

impl Scope for Frame<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        if let Some(iterator) = self.bindings.iterator(&reference.root.text) {
            return Ok(Resolved { value: iterator.clone(), consumed: 0 });
        }
        let module = self.evaluator.module;
        if reference.steps.is_empty() && is_in_type(reference.span(), self.expr, module.engine) {
            return Ok(Resolved { value: anything(), consumed: 0 });
        }
        let (address, consumed) = Address::parse(reference, module.engine)?;
        let is_excused = self.evaluator.is_lenient && !matches!(address, Address::Variable(_) | Address::Local(_));
        let value = self.value_of(&address).or_else(|| is_excused.then(|| Ok(anything())));
        let value = value.ok_or_else(|| module.undeclared(&address, reference.span()))??;
        Ok(Resolved { value, consumed })
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        let name = &call.name.text;
        let marks = || args.iter().map(Value::deep_marks).collect();
        if name.starts_with("provider::") {
            return Ok(anything().with_marks(marks()));
        }
        let engine = self.evaluator.module.engine;
        match (name.trim_start_matches("core::"), args) {
            ("ephemeralasnull", [value]) if value.deep_marks().contains(Marks::EPHEMERAL) => {
                return Ok(anything().with_marks(value.deep_marks().without(Marks::EPHEMERAL)));
            }
            ("convert", [value, _])
                if engine == Engine::Terraform
                    && let Some(ty) = convert::type_argument(call) =>
            {
                return convert::convert(value, ty);
            }
            ("list" | "set" | "map" | "tuple" | "object" | "optional", _)
                if is_in_type(call.name.span, self.expr, engine) =>
            {
                return Ok(anything());
            }
            _ => {}
        }
        match functions::lookup(name, Dialect::OpenTofu).map(|function| &function.signature) {
            Some(signature) if signature.effect == Effect::Volatile => {
                Ok(Value::unknown((signature.returns)()).with_marks(marks()))
            }
            _ => Context::new(Dialect::OpenTofu, &self.evaluator.files).call(call, args),
        }
    }
}

/// An unknown of unknown type.
pub(crate) fn anything() -> Value {
    Value::unknown(Type::Dynamic)
}
