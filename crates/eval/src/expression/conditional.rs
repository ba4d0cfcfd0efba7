use diag::{Diagnostic, Span};
use syntax::{Conditional, Expr};
use value::{Marks, Type, Unknown, Value, unify};

use super::{Attempt, Evaluator, anything, sentence};

impl Evaluator<'_> {
    pub(super) fn conditional(&mut self, conditional: &Conditional) -> Value {
        let Conditional { condition, then, otherwise } = conditional;
        let arms = [self.attempt(|this| this.expr(then)), self.attempt(|this| this.expr(otherwise))];
        self.choose(condition, arms, then.span.to(otherwise.span))
    }

    /// Only the arm that is taken can fail, but both decide the type.
    pub(super) fn choose(&mut self, condition: &Expr, [then, otherwise]: [Attempt; 2], arms_span: Span) -> Value {
        let decided = match self.expr(condition) {
            unknown if !unknown.is_known() => unknown,
            known => self.require(&known, &Type::Bool, "Invalid condition", condition.span),
        };
        let marks = decided.marks() | ((then.value.marks() | otherwise.value.marks()) & Marks::SENSITIVE);
        let mocks = (then.value.deep_marks() | otherwise.value.deep_marks()) & Marks::PROVENANCE;
        let Some(conversion) = conversion(&then.value, &otherwise.value) else {
            let error = Diagnostic::error("The two results have no type in common", arms_span);
            return self.fail(error.help(mismatch(&then.value, &otherwise.value)), mocks);
        };
        let (taken, other) = match decided.as_bool() {
            Some(true) => (then, otherwise),
            Some(false) => (otherwise, then),
            None => return either(&then.value, &otherwise.value, conversion).with_marks(marks | mocks),
        };
        let earlier = self.faults.len();
        self.faults.extend(taken.faults);
        self.blame(earlier, marks);
        match conversion.map_or(Ok(taken.value.clone()), |ty| convert_arm(&taken.value, &other.value, &ty)) {
            Ok(value) => value.with_marks(marks),
            Err(error) => {
                let summary = "The result does not fit the type that both results share";
                self.fail(Diagnostic::error(summary, arms_span).help(sentence(error)), marks | mocks)
            }
        }
    }
}

/// The type to convert the result to, or `Some(None)` when the arms agree already. `None` when there is no such type.
fn conversion(then: &Value, otherwise: &Value) -> Option<Option<Type>> {
    let is_bare_null = |arm: &Value| arm.is_null() && arm.is_untyped() && !arm.is_sensitive();
    match () {
        () if then.has_type_of(otherwise) => Some(None),
        () if is_bare_null(then) => Some(Some(otherwise.ty())),
        () if is_bare_null(otherwise) => Some(Some(then.ty())),
        () if then.is_untyped() || otherwise.is_untyped() => Some(Some(Type::Dynamic)),
        () => unify(&[then.ty(), otherwise.ty()]).map(Some),
    }
}

fn convert_arm(taken: &Value, other: &Value, ty: &Type) -> Result<Value, String> {
    let converted = taken.convert(ty).map_err(|error| error.to_string())?;
    // Opposite a list or map of `any`, go-cty takes members that are containers as they are, without unifying them.
    let is_raw = matches!(ty, Type::List(any) | Type::Map(any) if **any == Type::Dynamic) && other.shape() == *ty;
    let mut containers = taken.members().filter(|member| !member.is_untyped() && !member.shape().is_primitive());
    if is_raw && containers.next().is_some_and(|first| !containers.all(|member| member.has_type_of(first))) {
        return Err("its members differ in type; convert it with `tolist` or `tomap` first".to_owned());
    }
    Ok(converted)
}

/// What holds of the result whichever arm is taken.
fn either(a: &Value, b: &Value, conversion: Option<Type>) -> Value {
    let same_type = conversion.is_none();
    let ty = conversion.unwrap_or_else(|| a.ty());
    if a.is_null() && b.is_null() {
        return Value::null(ty);
    }
    if ty == Type::Dynamic {
        return anything();
    }
    let mut unknown = Unknown { not_null: !a.may_be_null() && !b.may_be_null(), ..Unknown::new(ty) };
    if same_type {
        let (a_range, b_range) = (a.number_range(), b.number_range());
        unknown.range = (a_range.0.min(b_range.0), a_range.1.max(b_range.1));
        if let (Some(a), Some(b), Some(_)) = (a.length_range(), b.length_range(), unknown.ty.element()) {
            unknown.length = (a.0.min(b.0), a.1.max(b.1));
        }
    }
    unknown.into()
}

/// Names the first place where the two arms cannot be reconciled.
fn mismatch(then: &Value, otherwise: &Value) -> String {
    let (mut a, mut b, mut path) = (then.ty(), otherwise.ty(), String::new());
    while let Some((step, inner_a, inner_b)) = clash(&a, &b) {
        path.push_str(&step);
        (a, b) = (inner_a, inner_b);
    }
    let secret = then.is_sensitive() || otherwise.is_sensitive();
    let place = if path.is_empty() || secret { String::new() } else { format!("at `{path}`, ") };
    let detail = match (&a, &b) {
        (Type::Object(a), Type::Object(b)) => {
            let lone = a.keys().chain(b.keys()).find(|name| a.contains_key(*name) != b.contains_key(*name));
            let lone = lone.filter(|_| !secret).map_or("an attribute".to_owned(), |name| format!("`{name}`"));
            format!("only one object has {lone}, and the attributes are not all of one type, as a map's must be")
        }
        (Type::Tuple(_), Type::Tuple(_)) => {
            "the tuples differ in length, and the elements are not all of one type, as a list's must be".to_owned()
        }
        _ => format!("the first is {} and the second {}", a.describe(), b.describe()),
    };
    sentence(place + &detail)
}

/// A member that both types have, and whose own two types do not unify.
fn clash(a: &Type, b: &Type) -> Option<(String, Type, Type)> {
    let pairs: Vec<(String, Type, Type)> = match (a, b) {
        (Type::Object(a), Type::Object(b)) => {
            a.iter().filter_map(|(name, a)| Some((format!(".{name}"), a.ty.clone(), b.get(name)?.ty.clone()))).collect()
        }
        (Type::Tuple(a), Type::Tuple(b)) => a
            .iter()
            .zip(b.iter())
            .enumerate()
            .map(|(index, (a, b))| (format!("[{index}]"), a.clone(), b.clone()))
            .collect(),
        _ => Vec::new(),
    };
    pairs.into_iter().find(|(_, a, b)| unify(&[a.clone(), b.clone()]).is_none())
}
