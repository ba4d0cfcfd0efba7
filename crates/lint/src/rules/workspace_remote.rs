use source::Version;
use syntax::ExprKind;

use super::{Checked, Findings, Options, Subject};

rule! {
    /// Reports `terraform.workspace` with the `remote` backend, when `required_version` admits Terraform 1.0. A remote run
    /// of that release always sees `default`.
    ///
    /// ```hcl
    /// terraform {
    ///   required_version = ">= 1.0"
    ///   backend "remote" {}
    /// }
    /// output "stage" { value = terraform.workspace }
    /// ```
    name: "terraform_workspace_remote", severity: Warning, preset: Recommended, fixes: false,
}

/// Terraform 1.0 ended with this one.
const LAST_PATCH: u64 = 11;

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    let settings = &subject.module.settings;
    let is_remote = settings.backend.iter().flat_map(|backend| &backend.labels).any(|label| label.text == "remote");
    let admits = |patch| settings.required_versions.iter().all(|(it, _)| it.allows(&Version::new(1, 0, patch)));
    if !is_remote || settings.required_versions.is_empty() || !(0..=LAST_PATCH).any(admits) {
        return Ok(());
    }
    for node in &subject.nodes {
        if let ExprKind::Reference(reference) = &node.expr.kind
            && reference.root.text == "terraform"
            && reference.steps.first().and_then(|step| step.name()).is_some_and(|name| name == "workspace")
        {
            findings.add(node.expr.span, "With the `remote` backend, `terraform.workspace` may always be `default`");
        }
    }
    Ok(())
}
