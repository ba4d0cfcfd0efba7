use source::{ModuleSource, Package, Url, Version};

use super::support::{Call, calls};
use super::{Checked, Findings, Options, Subject};

rule! {
    /// Reports a module from git or Mercurial that has no `ref` or `rev`, or one that moves.
    ///
    /// ```hcl
    /// module "network" { source = "git::https://example.com/network.git?ref=main" }
    /// ```
    ///
    /// | Option | Default | Meaning |
    /// | --- | --- | --- |
    /// | `style` | `"flexible"` | `"flexible"` takes anything but a default branch, and `"semver"` only a version |
    /// | `default_branches` | `["master", "main", "default", "develop"]` | What `"flexible"` refuses |
    name: "terraform_module_pinned_source", severity: Warning, preset: Recommended, fixes: false,
    options: ["style", "default_branches"],
}

fn check(subject: &Subject<'_>, options: &Options, findings: &mut Findings) -> Checked {
    let needs_version = options.choice("style", &[("flexible", false), ("semver", true)])?.unwrap_or(false);
    let branches = options.texts("default_branches")?;
    let branches = branches.unwrap_or_else(|| ["master", "main", "default", "develop"].map(str::to_owned).into());
    for call in calls(subject) {
        let problem = match repository(&call) {
            None => continue,
            Some(None) => "is not a URL with a host".to_owned(),
            Some(Some(url)) => {
                match ["ref", "rev"].iter().find_map(|key| url.parameter(key).filter(|it| !it.is_empty())) {
                    None => "is not pinned to a revision".to_owned(),
                    Some(revision) if needs_version && !is_version(revision) => {
                        format!("is pinned to `{revision}`, which is not a semantic version")
                    }
                    Some(revision) if !needs_version && branches.iter().any(|branch| branch == revision) => {
                        format!("follows the default branch `{revision}`")
                    }
                    Some(_) => continue,
                }
            }
        };
        findings.add(call.expr.span, format!("The source of module `{}` {problem}", call.name));
    }
    Ok(())
}

/// `None` unless the source is a repository, and `Some(None)` for one that is on no host.
fn repository<'a>(call: &'a Call<'_>) -> Option<Option<&'a Url>> {
    match &call.source {
        Some(ModuleSource::Remote(remote)) => match &remote.source.package {
            Package::Git(url) | Package::Mercurial(url) => Some((url.scheme() != "file").then_some(url)),
            _ => None,
        },
        Some(_) => None,
        None => (call.text.starts_with("git::") || call.text.starts_with("hg::")).then_some(None),
    }
}

fn is_version(revision: &str) -> bool {
    let numbers = revision.split(['-', '+']).next().unwrap_or_default();
    Version::parse_semver(revision).is_ok() && numbers.split('.').count() <= 3
}
