use diag::Span;
use syntax::{Expr, ExprKind, Postfix, Splat, Step, StepKind};

use super::{Checked, Findings, Options, Subject};
use crate::fix::{Edit, Fix};

rule! {
    /// Reports an index or a splat that is written with a dot. The fix writes brackets. Since `[*]` reaches further than
    /// `.*`, it turns `a.*.id[0]` into `(a[*].id)[0]`.
    ///
    /// ```hcl
    /// output "first" { value = aws_instance.web.0.id }
    /// ```
    name: "terraform_deprecated_index", severity: Warning, preset: Recommended, fixes: true,
}

const INDEX: &str = "Write an index in brackets, not after a dot";

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for node in &subject.nodes {
        match &node.expr.kind {
            ExprKind::Reference(reference) => reference.steps.iter().for_each(|step| check_step(step, findings)),
            ExprKind::Traversal(traversal) if !node.in_json => check_steps(&traversal.steps, Some(node.expr), findings),
            _ => {}
        }
    }
    Ok(())
}

/// `whole` is the expression that has these steps. Those inside a `[*]` have none.
fn check_steps(steps: &[Postfix], whole: Option<&Expr>, findings: &mut Findings) {
    for (index, step) in steps.iter().enumerate() {
        match step {
            Postfix::Step(step) => check_step(step, findings),
            Postfix::Index { .. } => {}
            Postfix::Splat(splat) if !splat.legacy => check_steps(&splat.each, None, findings),
            Postfix::Splat(splat) if index + 1 == steps.len() => report_splat(splat, Some(Vec::new()), findings),
            Postfix::Splat(splat) => {
                let around = |whole: &Expr| vec![Edit::before(whole.span, "("), Edit::after(step.span(), ")")];
                report_splat(splat, whole.map(around), findings);
            }
        }
    }
}

fn check_step(step: &Step, findings: &mut Findings) {
    if let Some(edit) = in_brackets(step) {
        findings.add_with_fix(step.span, INDEX, Some(Fix::Edits(vec![edit])));
    }
}

/// `.*` takes `.0` as its own but not `[0]`, so the splat and its indexes share one fix.
fn report_splat(splat: &Splat, parentheses: Option<Vec<Edit>>, findings: &mut Findings) {
    let steps = splat.each.iter().filter_map(|step| if let Postfix::Step(step) = step { Some(step) } else { None });
    let indexes: Vec<Edit> = steps.filter_map(in_brackets).collect();
    let spans: Vec<Span> = indexes.iter().map(|edit| edit.span).collect();
    let fix = parentheses.map(|around| Fix::Edits([vec![Edit::new(splat.marker, "[*]")], indexes, around].concat()));
    spans.into_iter().for_each(|span| findings.add_with_fix(span, INDEX, fix.clone()));
    findings.add_with_fix(splat.marker, "Write a splat as `[*]`, not `.*`", fix);
}

fn in_brackets(step: &Step) -> Option<Edit> {
    let StepKind::LegacyIndex(number) = &step.kind else { return None };
    Some(Edit::new(step.span, format!("[{}]", number.text)))
}
