//! A unit's outputs as unknowns, each of the type that its expression shows.

use std::cell::RefCell;

use diag::Diagnostics;
use module::{Bindings, Evaluator, Loader, Node, Output, Root};
use paths::AbsPath;
use rustc_hash::FxHashMap;
use syntax::{Expr, ExprKind, Postfix, TemplatePart};
use unit::{Outputs, Purpose, Request};
use value::{Marks, Type, Value};

use crate::Modules;
use crate::modules::Blueprint;

/// Answers an evaluation's questions about other units from their modules.
pub(crate) struct Declared<'a> {
    pub(crate) modules: &'a Modules<'a>,
    pub(crate) request: Request<'a>,
}

impl Outputs for Declared<'_> {
    fn outputs(&self, units: &[AbsPath]) -> Vec<Result<Value, Diagnostics>> {
        units.iter().map(|unit| Ok(self.modules.outputs_of(unit, self.request))).collect()
    }
}

/// For a producer's own dependencies, which have no say in what it declares.
struct Anything;

impl Outputs for Anything {
    fn outputs(&self, units: &[AbsPath]) -> Vec<Result<Value, Diagnostics>> {
        vec![Ok(Value::unknown(Type::Dynamic)); units.len()]
    }
}

impl Modules<'_> {
    /// An object of the outputs that the module of `unit` declares, or an unknown when that cannot be told. The purpose
    /// of `request` does not matter.
    pub fn outputs_of(&self, unit: &AbsPath, request: Request<'_>) -> Value {
        let infer = || {
            let evaluation = self.repository.unit(unit, Request { purpose: Purpose::Check(&Anything), ..request });
            let (terraform, generate) = (evaluation.terraform().ok()?, &evaluation.generate().ok()?);
            let (terraform, options) = (terraform.as_ref(), &evaluation.options().ok()?);
            let blueprint = Blueprint { unit, options, terraform, remote_state: None, generate };
            let assembly = self.layout(blueprint).ok().filter(|layout| layout.doubt.is_none())?.assembly;
            let inference = Inference { loader: self.loader, root: &assembly.tree.root, known: RefCell::default() };
            let has_code = !assembly.module().files.is_empty();
            has_code.then(|| assembly.outputs.get_or_init(|| inference.outputs(&assembly.tree.node)).clone())
        };
        self.outputs.get(unit.clone(), |_| infer().unwrap_or_else(|| Value::unknown(Type::Dynamic)))
    }
}

struct Inference<'a> {
    loader: &'a Loader,
    root: &'a Root,
    known: RefCell<FxHashMap<*const Node, Value>>,
}

impl Inference<'_> {
    fn outputs(&self, node: &Node) -> Value {
        if let Some(known) = self.known.borrow().get(&std::ptr::from_ref(node)) {
            return known.clone();
        }
        let evaluator = Evaluator::for_any_values(self.loader, self.root, &node.module).with_outputs(|call| {
            let child = node.child(&call.name)?.node().filter(|child| !child.module.syntax_errors.has_errors())?;
            Some(self.outputs(child))
        });
        let outputs = node.module.outputs.values().map(|output| (output.name.clone(), unknown(output, &evaluator)));
        let outputs = Value::object(outputs);
        self.known.borrow_mut().insert(node, outputs.clone());
        outputs
    }
}

fn unknown(output: &Output, evaluator: &Evaluator<'_>) -> Value {
    let ty = output.value().map_or(Type::Dynamic, |expr| {
        match evaluator.evaluate(expr, &Bindings::default()).map_or(Type::Dynamic, |value| value.ty()) {
            Type::Dynamic => written_type(expr),
            // The engine reads such a text as a collection where one is wanted.
            Type::String if may_be_document(expr) => Type::Dynamic,
            ty => ty,
        }
    });
    Value::unknown(ty).with_marks(if output.sensitive { Marks::SENSITIVE } else { Marks::NONE })
}

/// What an expression gives whatever it is computed from.
fn written_type(expr: &Expr) -> Type {
    match &expr.kind {
        ExprKind::Parentheses(inner) | ExprKind::Interpolation(inner) => written_type(inner),
        ExprKind::For(each) if each.key.is_some() => Type::map(Type::Dynamic),
        ExprKind::For(_) => Type::list(Type::Dynamic),
        ExprKind::Traversal(traversal) if matches!(traversal.steps.last(), Some(Postfix::Splat(_))) => {
            Type::list(Type::Dynamic)
        }
        _ => Type::Dynamic,
    }
}

/// Whether a string may be the text of a list or an object.
pub(crate) fn may_be_document(expr: &Expr) -> bool {
    let opens = |text: &str| text.trim_start().starts_with(['[', '{']);
    match &expr.kind {
        ExprKind::String(text) => opens(text),
        ExprKind::Template(parts) => matches!(parts.first(), Some(TemplatePart::Text { text, .. }) if opens(text)),
        ExprKind::Parentheses(inner) | ExprKind::Interpolation(inner) => may_be_document(inner),
        ExprKind::Conditional(choice) => may_be_document(&choice.then) || may_be_document(&choice.otherwise),
        ExprKind::Call(call) => !matches!(call.name.text.as_str(), "join" | "lower" | "upper" | "cidrsubnet"),
        ExprKind::Reference(reference) => reference.root.text == "local",
        _ => false,
    }
}
