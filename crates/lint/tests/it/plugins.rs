//! TFLint's bundled ruleset is a real plugin. It is `tflint` that runs here.

use terrane_lint::{Flags, Target};

use crate::harness::{Files, dedent, only};

const PLUGIN: &str = "home/.tflint.d/plugins/tflint-ruleset-terraform";

/// Puts TFLint's ruleset in the place of Terrane's. Each start leaves a line in the file `starts`.
pub(crate) fn hosting(files: &Files) -> &Files {
    files.write(PLUGIN, "#!/bin/sh\necho >> \"$HOME/starts\"\nexec tflint --act-as-bundled-plugin\n");
    files
}

#[test]
fn one_process_serves_directories_with_different_configs() {
    let files = Files::new(
        r#"
        -- a/main.tofu
        variable "v" {}
        -- a/.tflint.hcl
        config { disabled_by_default = true }
        rule "terraform_typed_variables" { enabled = true }
        -- b/main.tf
        terraform { required_version = "1" }
        variable "v" { type = string }"#,
    );
    let linter = hosting(&files).linter(Flags::default());
    let issues = |dir| {
        let report = linter.lint(vec![Target::Directory(files.root.join(dir))]);
        assert_eq!(&*report.errors, &[]);
        report.issues.iter().map(|issue| format!("{} {}", issue.place, issue.rule)).collect::<Vec<_>>()
    };
    assert_eq!(issues("a"), ["a/main.tofu:1,1-13 terraform_typed_variables"]);
    assert_eq!(issues("b"), ["b/main.tf:2,1-13 terraform_unused_declarations"]);
    assert_eq!(std::fs::read_to_string(files.root.join("home/starts")).unwrap(), "\n");
}

#[test]
fn a_plugin_fixes_files() {
    let files = Files::new("variable \"a\" {}\nlocals {\n  b = \"${var.a}\"\n}\noutput \"c\" { value = x.0 }");
    let after = "locals {\n}\noutput \"c\" { value = x[0] }\n";
    crate::fixes::check_files("deprecated_index deprecated_interpolation unused_declarations", hosting(&files), after);
}

#[test]
fn a_value_that_fails_does_not_stop_a_plugins_other_rules() {
    let files = Files::new("terraform { required_version = local.none }\n-- b.tf\nvariable \"v\" {}");
    let expected = "b.tf:1,1-13 typed_variables\nmain.tf:1 Error: Undeclared local `local.none`";
    assert_eq!(hosting(&files).summary(only("workspace_remote typed_variables")), dedent(expected));
}

#[test]
fn failures_are_told() {
    let config = |body: &str| {
        Files::new(&format!("-- main.tf\n-- .tflint.hcl\nplugin \"terraform\" {{\nenabled = true\n{body}\n}}"))
    };
    let summary = |files: &Files| files.summary(Flags::default());
    assert_eq!(summary(hosting(&config("typo = 1"))), ".tflint.hcl:3 Error: Unknown option `typo`\n");
    assert_eq!(
        summary(hosting(&config("preset = \"x\""))),
        ".tflint.hcl:1 Error: The plugin `terraform` refuses its config\n"
    );
    let files = config("");
    files.write(PLUGIN, "#!/bin/sh\nexit 3\n");
    assert_eq!(summary(&files), ".tflint.hcl:1 Error: Cannot use the plugin `terraform`\n");
}
