use diag::{Position, Span};

use super::{Checked, Findings, Location, Options, Subject};

rule! {
    /// Reports a module without a `required_version`.
    ///
    /// ```hcl
    /// terraform {}
    /// ```
    name: "terraform_required_version", severity: Warning, preset: Recommended, fixes: false,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    let files = &subject.module.files;
    if files.is_empty() || subject.blocks_of("terraform").any(|it| it.body.attribute("required_version").is_some()) {
        return Ok(());
    }
    let likely_file = match &files[..] {
        [only] => Some(&**only),
        _ => subject.file_named("terraform.tf").or_else(|| subject.file_named("main.tf")),
    };
    let at = match (subject.blocks_of("terraform").next(), likely_file) {
        (Some(block), _) => subject.header(block).into(),
        (None, Some(file)) => Span { file: file.source.id, start: 0, end: 0 }.into(),
        (None, None) => Location::Absent { name: "terraform.tf", start: Position { line: 0, column: 0 } },
    };
    findings.add(at, "No `terraform` block sets `required_version`");
    Ok(())
}
