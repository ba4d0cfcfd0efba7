use diag::{Diagnostic, Span};
use syntax::{Binary, BinaryOperator as Op, Expr, UnaryOperator};
use value::{Marks, Number, NumberError, Type, Unknown, Value};

use super::{Attempt, Evaluator, sentence};

const INVALID_OPERAND: &str = "Invalid operand";

struct Operand {
    attempt: Attempt,
    span: Span,
}

impl Evaluator<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: &Expr) -> Value {
        let ty = if operator == UnaryOperator::Not { Type::Bool } else { Type::Number };
        let operand = self.required(operand, &ty, INVALID_OPERAND);
        let negated = operand.as_number().map(|number| number.negated().into());
        let result = negated.or(operand.as_bool().map(|value| Value::from(!value)));
        result.unwrap_or_else(|| Unknown::not_null(ty).into()).with_marks(operand.marks())
    }

    pub(super) fn binary(&mut self, binary: &Binary) -> Value {
        let mut left = self.operand(&binary.first);
        for (operator, right) in &binary.rest {
            let right = self.operand(right);
            let span = left.span.to(right.span);
            left = Operand { attempt: self.attempt(|this| this.operate(*operator, left, right)), span };
        }
        self.faults.extend(left.attempt.faults);
        left.attempt.value
    }

    fn operand(&mut self, expr: &Expr) -> Operand {
        Operand { attempt: self.attempt(|this| this.expr(expr)), span: expr.span }
    }

    fn operate(&mut self, operator: Op, left: Operand, right: Operand) -> Value {
        match operator {
            Op::And => self.logic(false, left, right),
            Op::Or => self.logic(true, left, right),
            Op::Equal => self.equality(true, left, right),
            Op::NotEqual => self.equality(false, left, right),
            Op::Less => self.comparison(left, right, less),
            Op::Greater => self.comparison(left, right, |a, b| less(b, a)),
            Op::LessOrEqual => self.comparison(left, right, at_most),
            Op::GreaterOrEqual => self.comparison(left, right, |a, b| at_most(b, a)),
            Op::Add => self.arithmetic(left, right, Number::plus),
            Op::Subtract => self.arithmetic(left, right, Number::minus),
            Op::Multiply => self.arithmetic(left, right, Number::times),
            Op::Divide => self.arithmetic(left, right, Number::divided_by),
            Op::Modulo => self.arithmetic(left, right, Number::modulo),
        }
    }

    /// An operand that is `decisive`, on either side, hides the other's faults, but not a wrong type.
    fn logic(&mut self, decisive: bool, left: Operand, right: Operand) -> Value {
        let (earlier, marks) = (self.faults.len(), left.attempt.value.marks() | right.attempt.value.marks());
        // In this test HCL takes null for false.
        let truth = |operand: &Operand| {
            let value = operand.attempt.value.convert(&Type::Bool).ok()?;
            Some(value.is_known().then(|| value.as_bool() == Some(true)))
        };
        let (answer, faults) = match truth(&left).zip(truth(&right)) {
            Some((Some(a), _)) if a == decisive => (Some(decisive), left.attempt.faults),
            Some((_, Some(b))) if b == decisive => (Some(decisive), right.attempt.faults),
            Some((None, _)) if left.attempt.faults.is_empty() => (None, Vec::new()),
            Some((Some(_), None)) => (None, right.attempt.faults),
            _ => {
                let (a, b) = (self.converted(left, &Type::Bool), self.converted(right, &Type::Bool));
                ((a.is_known() && b.is_known()).then_some(!decisive), Vec::new())
            }
        };
        self.faults.extend(faults);
        self.blame(earlier, marks);
        truth_value(answer, marks)
    }

    fn equality(&mut self, wanted: bool, left: Operand, right: Operand) -> Value {
        let (a, b) = (left.attempt.value, right.attempt.value);
        let earlier = self.faults.len();
        self.faults.extend(left.attempt.faults.into_iter().chain(right.attempt.faults));
        // Comparing with null does not depend on a mock inside, but OpenTofu makes it sensitive all the same.
        let inside = (a.deep_marks() | b.deep_marks()).without(if a.is_null() || b.is_null() {
            Marks::PROVENANCE
        } else {
            Marks::NONE
        });
        let marks = a.marks() | b.marks() | inside;
        truth_value(a.equals(&b).filter(|_| self.faults.len() == earlier).map(|equal| equal == wanted), marks)
    }

    fn comparison(&mut self, left: Operand, right: Operand, holds: fn(&Value, &Value) -> Option<bool>) -> Value {
        let (a, b) = (self.converted(left, &Type::Number), self.converted(right, &Type::Number));
        truth_value(holds(&a, &b), a.marks() | b.marks())
    }

    fn arithmetic(
        &mut self,
        left: Operand,
        right: Operand,
        apply: fn(&Number, &Number) -> Result<Number, NumberError>,
    ) -> Value {
        let span = left.span.to(right.span);
        let (a, b) = (self.converted(left, &Type::Number), self.converted(right, &Type::Number));
        let marks = a.marks() | b.marks();
        match a.as_number().zip(b.as_number()).map(|(a, b)| apply(a, b)) {
            Some(Ok(number)) => return Value::from(number).with_marks(marks),
            Some(Err(error)) => {
                _ = self.fail(Diagnostic::error("The operation failed", span).help(sentence(error)), marks)
            }
            None => {}
        }
        Value::from(Unknown::not_null(Type::Number)).with_marks(marks)
    }

    /// Reports the operand's faults. It is unknown if it has any.
    fn converted(&mut self, operand: Operand, ty: &Type) -> Value {
        if operand.attempt.faults.is_empty() {
            return self.require(&operand.attempt.value, ty, INVALID_OPERAND, operand.span);
        }
        self.faults.extend(operand.attempt.faults);
        Value::unknown(ty.clone())
    }
}

fn truth_value(answer: Option<bool>, marks: Marks) -> Value {
    answer.map_or_else(|| Value::from(Unknown::not_null(Type::Bool)), Value::from).with_marks(marks)
}

fn less(a: &Value, b: &Value) -> Option<bool> {
    if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
        return Some(a < b);
    }
    let (a, b) = (a.number_range(), b.number_range());
    (a.1 < b.0).then_some(true).or((a.0 > b.1).then_some(false))
}

fn at_most(a: &Value, b: &Value) -> Option<bool> {
    match (less(a, b), a.equals(b)) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    }
}
