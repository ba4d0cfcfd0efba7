use super::support::{required_providers, used_providers};
use super::{Checked, Findings, Options, Subject};

rule! {
    /// Reports an entry of `required_providers` that the module does not use. A provider that only a called module
    /// inherits counts as unused, unless `providers` passes it.
    ///
    /// ```hcl
    /// terraform {
    ///   required_providers {
    ///     random = { source = "hashicorp/random" }
    ///   }
    /// }
    /// ```
    name: "terraform_unused_required_providers", severity: Warning, preset: All, fixes: false,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    let used = used_providers(subject);
    for (name, entry) in required_providers(subject).into_iter().filter(|(name, _)| !used.contains_key(*name)) {
        findings.add(entry.span(), format!("Provider `{name}` is required but never used"));
    }
    Ok(())
}
