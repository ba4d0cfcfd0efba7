use rustc_hash::{FxBuildHasher, FxHashMap};
use syntax::{ExprKind, ObjectKey};

use super::{Checked, Findings, Options, Subject};

rule! {
    /// Reports a key that an object has twice, where the later value silently wins. Computed keys count when their
    /// values are known.
    ///
    /// ```hcl
    /// locals { limits = { cpu = 1, cpu = 2 } }
    /// ```
    name: "terraform_map_duplicate_keys", severity: Warning, preset: Recommended, fixes: false,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for node in subject.nodes.iter().filter(|node| !node.in_json) {
        let ExprKind::Object(items) = &node.expr.kind else { continue };
        let mut first_spans = FxHashMap::with_capacity_and_hasher(items.len(), FxBuildHasher);
        for key in items.iter().map(|item| &item.key) {
            let text = match key {
                ObjectKey::Bare(name) => Some(name.text.clone()),
                ObjectKey::Expr(_) if items.len() == 1 => None,
                ObjectKey::Expr(expr) => subject.text_value(expr),
            };
            let Some(text) = text else { continue };
            let first = *first_spans.entry(text.clone()).or_insert(key.span());
            if first != key.span() {
                let line = subject.file(first).source.position(first.start).line;
                findings.add(key.span(), format!("The key {text:?} is already set on line {line}"));
            }
        }
    }
    Ok(())
}
