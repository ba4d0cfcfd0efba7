use syntax::{BinaryOperator, Expr, ExprKind};

use super::{Checked, Findings, Options, Subject};
use crate::fix::Fix;

rule! {
    /// Reports `== []` and `!= []`. `[]` is a tuple, and so never equals a list or a set, even an empty one. The fix
    /// compares the length, which is what was meant.
    ///
    /// ```hcl
    /// output "is_closed" { value = var.ports == [] }
    /// ```
    name: "terraform_empty_list_equality", severity: Warning, preset: Recommended, fixes: true,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for node in subject.nodes.iter().filter(|node| !node.in_json) {
        let ExprKind::Binary(binary) = &node.expr.kind else { continue };
        let (mut left, mut left_is_empty) = (binary.first.span, is_empty_list(&binary.first));
        for (operator, right) in &binary.rest {
            let whole = left.to(right.span);
            if matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual)
                && (left_is_empty || is_empty_list(right))
            {
                let other = if left_is_empty { right.span } else { left };
                let comparison = format!(") {} 0", operator.symbol());
                let fix = Fix::keeping(&subject.file(whole).source, whole, &[other], &["length(", &comparison]);
                findings.add_with_fix(whole, "No list or set equals `[]`: compare its length with 0", fix);
            }
            (left, left_is_empty) = (whole, false);
        }
    }
    Ok(())
}

fn is_empty_list(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Tuple(elements) if elements.is_empty())
}
