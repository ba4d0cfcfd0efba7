use diag::Span;
use source::{ModuleSource, Package};

use super::support::calls;
use super::{Checked, Findings, Options, Subject};
use crate::fix::Fix;

rule! {
    /// Reports a module from git whose `ref` is a tag or a branch, and which is cloned with all its history. The fix adds
    /// `depth=1`.
    ///
    /// ```hcl
    /// module "network" { source = "git::https://example.com/network.git?ref=v1.2.0" }
    /// ```
    name: "terraform_module_shallow_clone", severity: Warning, preset: Neither, fixes: true,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for call in calls(subject) {
        if let Some(ModuleSource::Remote(remote)) = &call.source
            && let Package::Git(url) = &remote.source.package
            && url.scheme() != "file"
            && url.parameter("ref").is_some_and(|name| !name.is_empty() && !is_commit(name))
            && url.parameter("depth") != Some("1")
        {
            let (span, written) = (call.expr.span, subject.text(call.expr.span));
            let separator = written.find("?ref=").or_else(|| written.find("&ref="));
            let fix = separator.filter(|_| url.parameter("depth").is_none()).map(|offset| {
                let start = span.start + offset as u32 + 1;
                Fix::replace(Span { start, end: start, ..span }, "depth=1&")
            });
            let message = format!("Module `{}` is cloned with all its history: add `depth=1` to its source", call.name);
            findings.add_with_fix(span, message, fix);
        }
    }
    Ok(())
}

/// A shallow clone cannot start from one.
fn is_commit(name: &str) -> bool {
    (4..=64).contains(&name.len()) && name.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
