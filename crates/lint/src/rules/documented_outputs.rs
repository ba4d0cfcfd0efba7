use super::{Checked, Findings, Options, Subject, support};

rule! {
    /// Reports an output whose `description` is absent or empty.
    ///
    /// ```hcl
    /// output "port" { value = 443 }
    /// ```
    name: "terraform_documented_outputs", severity: Notice, preset: All, fixes: false,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    support::require_descriptions(subject, "output", findings);
    Ok(())
}
