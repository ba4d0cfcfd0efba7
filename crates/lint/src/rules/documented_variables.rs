use super::{Checked, Findings, Options, Subject, support};

rule! {
    /// Reports a variable whose `description` is absent or empty.
    ///
    /// ```hcl
    /// variable "region" { type = string }
    /// ```
    name: "terraform_documented_variables", severity: Notice, preset: All, fixes: false,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    support::require_descriptions(subject, "variable", findings);
    Ok(())
}
