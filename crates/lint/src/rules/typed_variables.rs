use super::{Checked, Findings, Options, Subject};

rule! {
    /// Reports a variable without a `type`.
    ///
    /// ```hcl
    /// variable "region" { default = "eu-west-1" }
    /// ```
    name: "terraform_typed_variables", severity: Warning, preset: Recommended, fixes: false,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for block in subject.blocks_of("variable").filter(|block| block.body.attribute("type").is_none()) {
        findings.add(subject.header(block), format!("The variable `{}` lacks a type", block.labels[0].text));
    }
    Ok(())
}
