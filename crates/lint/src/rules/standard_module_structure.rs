use diag::Position;

use super::{Checked, Findings, Location, Options, Subject};

rule! {
    /// Reports a module that lacks `main.tf`, `variables.tf` or `outputs.tf`, and a variable or an output that is in
    /// another file. `.tofu` does as well as `.tf`, and JSON files are exempt.
    ///
    /// ```hcl
    /// # In main.tf
    /// variable "region" {}
    /// ```
    name: "terraform_standard_module_structure", severity: Warning, preset: All, fixes: false,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    if subject.module.files.iter().all(|file| file.is_json()) {
        return Ok(());
    }
    let absent = |name| Location::Absent { name, start: Position { line: 1, column: 1 } };
    if subject.file_named("main.tf").is_none() {
        findings.add(absent("main.tf"), "The module lacks a main.tf");
    }
    for (kind, name) in [("variable", "variables.tf"), ("output", "outputs.tf")] {
        let home = subject.file_named(name).map(|file| file.source.id);
        if home.is_none() && subject.blocks_of(kind).next().is_none() {
            findings.add(absent(name), format!("The module lacks its {name}, which may be empty"));
        }
        for block in subject.blocks_of(kind) {
            if home != Some(block.kind.span.file) && !subject.file(block.kind.span).is_json() {
                findings.add(block.header_span(), format!("The {kind} `{}` belongs in {name}", block.labels[0].text));
            }
        }
    }
    Ok(())
}
