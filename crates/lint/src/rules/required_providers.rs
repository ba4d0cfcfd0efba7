use syntax::ExprKind;

use super::support::{required_providers, used_providers};
use super::{Checked, Findings, Options, Subject};
use crate::fix::{Edit, Fix};
use crate::walk::member;

rule! {
    /// Reports a provider that is used without an entry in `required_providers`, or whose entry is a bare string or lacks
    /// `source` or `version`. It also reports `version` in a `provider` block. The fix writes out the source that the
    /// engine assumes.
    ///
    /// ```hcl
    /// resource "aws_instance" "web" {}
    /// ```
    ///
    /// | Option | Default | Meaning |
    /// | --- | --- | --- |
    /// | `source` | `true` | An entry needs a `source` |
    /// | `version` | `true` | An entry needs a `version` |
    name: "terraform_required_providers", severity: Warning, preset: Recommended, fixes: true,
    options: ["source", "version"],
}

fn check(subject: &Subject<'_>, options: &Options, findings: &mut Findings) -> Checked {
    let needs_source = options.flag("source")?.unwrap_or(true);
    let needs_version = options.flag("version")?.unwrap_or(true);
    for block in subject.blocks_of("provider").filter(|block| block.body.attribute("version").is_some()) {
        findings.add(subject.header(block), "A provider's `version` belongs in `required_providers`");
    }
    let entries = required_providers(subject);
    for (name, first_use) in used_providers(subject).into_iter().filter(|(name, _)| name != "terraform") {
        let Some(entry) = entries.get(name.as_str()).map(|entry| &entry.value) else {
            findings.add(first_use, format!("Provider `{name}` has no entry in `required_providers`"));
            continue;
        };
        let source = format!("source = \"hashicorp/{name}\"\n");
        let fix = |edits| (!subject.file(entry.span).is_json()).then_some(Fix::Edits(edits));
        let ExprKind::Object(items) = &entry.kind else {
            let edits =
                vec![Edit::before(entry.span, format!("{{\n{source}version = ")), Edit::after(entry.span, "\n}")];
            let message = format!("The entry for provider `{name}` is a bare version: write an object with a `source`");
            findings.add_with_fix(entry.span, message, fix(edits));
            continue;
        };
        match member(items, "source").map(|source| subject.text_value(source).unwrap_or_default()) {
            Some(source) if source.to_lowercase().starts_with("terraform.io/builtin/") => continue,
            None if needs_source => {
                let edit = match items.first() {
                    Some(first) => Edit::before(first.key.span(), source),
                    None => Edit::new(entry.span, format!("{{\n{source}}}")),
                };
                let message = format!("The entry for provider `{name}` lacks a `source`");
                findings.add_with_fix(entry.span, message, fix(vec![edit]));
            }
            _ => {}
        }
        if needs_version && member(items, "version").is_none() {
            findings.add(entry.span, format!("The entry for provider `{name}` lacks a `version`"));
        }
    }
    Ok(())
}
