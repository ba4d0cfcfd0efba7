use syntax::ExprKind;

use super::support::{breaks_line, is_compound, takes_steps};
use super::{Checked, Findings, Options, Subject};
use crate::fix::Fix;
use crate::walk::Role;

rule! {
    /// Reports a string that holds one interpolation and nothing else. The fix leaves the expression, in parentheses
    /// where it is a key, is part of a larger one, or runs over several lines.
    ///
    /// ```hcl
    /// output "name" { value = "${var.name}" }
    /// ```
    name: "terraform_deprecated_interpolation", severity: Warning, preset: Recommended, fixes: true,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for node in subject.nodes.iter().filter(|node| !node.in_json) {
        let ExprKind::Interpolation(inner) = &node.expr.kind else { continue };
        // Those inside lose their quotes in the same step.
        let mut bare = &**inner;
        while let ExprKind::Interpolation(inside) = &bare.kind {
            bare = inside;
        }
        let needs_parentheses = match node.role {
            Role::Key => true,
            Role::Operand => is_compound(bare),
            Role::Base => !takes_steps(bare),
            Role::Whole => false,
        } || breaks_line(subject.text(inner.span));
        let around = if needs_parentheses { ["(", ")"] } else { ["", ""] };
        let fix = Fix::keeping(&subject.file(inner.span).source, node.expr.span, &[inner.span], &around);
        findings.add_with_fix(node.expr.span, "A lone interpolation needs no `\"${…}\"` around it", fix);
    }
    Ok(())
}
