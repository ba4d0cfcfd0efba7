use diag::Span;
use module::File;
use rustc_hash::FxHashSet;
use syntax::{Block, ExprKind, Reference};

use super::support::{data_sources, locals};
use super::{Checked, Findings, Options, Subject};
use crate::fix::Fix;

rule! {
    /// Reports a variable, a local, a data source or a provider's alias that nothing in the module refers to. A variable's
    /// own `validation` does not count. The fix removes the declaration and the comments directly above it. There is none
    /// where files that were not read may need it: in a symbolic link, or when a `.tofu` file hides a `.tf` file.
    ///
    /// ```hcl
    /// locals { forgotten = true }
    /// ```
    name: "terraform_unused_declarations", severity: Warning, preset: Recommended, fixes: true,
}

/// A reference's root and first step, and for a data source its second.
type Name<'a> = [&'a str; 3];

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    let used = used_names(subject);
    let mut report = |name: Name<'_>, what: &str, at: Span, whole: Span| {
        if !used.contains(&name) {
            let message = format!("The {what} `{}` is never used", name.join(".").trim_end_matches('.'));
            findings.add_with_fix(at, message, can_remove(subject, whole).then_some(Fix::Remove(whole)));
        }
    };
    for block in subject.blocks_of("variable") {
        report(["var", &block.labels[0].text, ""], "variable", subject.header(block), block.span());
    }
    for block in data_sources(subject) {
        let name = ["data", &block.labels[0].text, &block.labels[1].text];
        report(name, "data source", subject.header(block), block.span());
    }
    for local in locals(subject) {
        report(["local", &local.name.text, ""], "local", local.span(), local.span());
    }
    for provider in subject.module.providers.values() {
        if let Some(alias) = &provider.name.alias {
            let block = &provider.block;
            report([&provider.name.name, alias, ""], "provider configuration", subject.header(block), block.span());
        }
    }
    Ok(())
}

fn used_names<'a>(subject: &'a Subject<'_>) -> FxHashSet<Name<'a>> {
    let written = subject.nodes.iter().filter_map(|node| match &node.expr.kind {
        ExprKind::Reference(reference) => name_of(reference).filter(|name| !is_own(node.block, name)),
        _ => None,
    });
    // These may be written in quotes.
    let of_resources = subject.module.resources.values().map(|resource| &resource.provider);
    let passed = subject.module.calls.values().flat_map(|call| &call.providers).map(|passed| &passed.in_caller);
    let aliases = of_resources.chain(passed).filter_map(|it| Some([&*it.name.name, it.name.alias.as_deref()?, ""]));
    written.chain(aliases).collect()
}

fn name_of(reference: &Reference) -> Option<Name<'_>> {
    let (root, step) = (&*reference.root.text, |index: usize| Some(reference.steps.get(index)?.name()?.as_str()));
    Some([root, step(0)?, if root == "data" { step(1)? } else { "" }])
}

/// Whether `name` is the variable that `block` declares.
fn is_own(block: Option<&Block>, name: &Name<'_>) -> bool {
    block.is_some_and(|block| {
        block.kind.text == "variable" && name[0] == "var" && block.labels.first().is_some_and(|it| it.text == name[1])
    })
}

fn can_remove(subject: &Subject<'_>, declaration: Span) -> bool {
    let hides_another = |file: &File| {
        let name = file.path.name();
        name.contains(".tofu") && file.path.dir().join(&name.replace(".tofu", ".tf")).as_path().exists()
    };
    let file = subject.file(declaration);
    !file.is_json()
        && !subject.blocks.is_overridden(declaration)
        && !file.path.as_path().is_symlink()
        && !subject.module.files.iter().any(|file| hides_another(file))
}
