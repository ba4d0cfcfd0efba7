use syntax::ExprKind;

use super::support::{breaks_line, takes_steps};
use super::{Checked, Findings, Options, Subject};
use crate::fix::Fix;

rule! {
    /// Reports `lookup` without a default. The fix writes an index.
    ///
    /// ```hcl
    /// output "size" { value = lookup(var.sizes, "web") }
    /// ```
    name: "terraform_deprecated_lookup", severity: Warning, preset: Recommended, fixes: true,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for node in subject.nodes.iter().filter(|node| !node.in_json) {
        if let ExprKind::Call(call) = &node.expr.kind
            && call.name.text == "lookup"
            && let [map, key] = &*call.arguments
        {
            let is_bare = takes_steps(map) && !breaks_line(subject.text(map.span));
            let around = if is_bare { ["", "[", "]"] } else { ["(", ")[", "]"] };
            let fix = Fix::keeping(&subject.file(map.span).source, node.expr.span, &[map.span, key.span], &around);
            let message = "`lookup` without a default is deprecated: use an index";
            findings.add_with_fix(node.expr.span, message, fix.filter(|_| !call.expands_last));
        }
    }
    Ok(())
}
