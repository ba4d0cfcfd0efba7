use source::{ModuleSource, Version};

use super::support::calls;
use super::{Checked, Findings, Options, Subject};

rule! {
    /// Reports a module from a registry that has no `version`.
    ///
    /// ```hcl
    /// module "network" { source = "acme/network/aws" }
    /// ```
    ///
    /// | Option | Default | Meaning |
    /// | --- | --- | --- |
    /// | `exact` | `false` | The version must be a single release, such as `1.2.0` |
    name: "terraform_module_version", severity: Warning, preset: Recommended, fixes: false, options: ["exact"],
}

fn check(subject: &Subject<'_>, options: &Options, findings: &mut Findings) -> Checked {
    let exact = options.flag("exact")?.unwrap_or(false);
    for call in calls(subject).filter(|call| matches!(call.source, Some(ModuleSource::Registry(_)))) {
        match call.block.body.attribute("version") {
            None => findings.add(subject.header(call.block), format!("Module `{}` lacks a `version`", call.name)),
            Some(version) if exact && subject.text_value(&version.value).is_some_and(|text| !is_exact(&text)) => {
                findings.add(version.span(), format!("The `version` of module `{}` is not exact", call.name));
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn is_exact(constraint: &str) -> bool {
    let version = constraint.strip_prefix('=').unwrap_or(constraint).trim_start();
    let numbers = version.split(['-', '+']).next().unwrap_or_default();
    !version.starts_with('v') && numbers.split('.').count() == 3 && Version::parse_semver(version).is_ok()
}
