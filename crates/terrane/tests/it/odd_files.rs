//! Each kind of file that Terrane reads, as editors save it.

use std::fs;

use crate::harness::Repo;

const NEIGHBOURS: &str = r#"
    -- café/main.tf
    -- café/terragrunt.hcl
    -- other/terragrunt.hcl
    inputs = values
    -- reader/terragrunt.hcl
    inputs = jsondecode(read_tfvars_file("in.tfvars.json"))
    -- root/main.tf
    variable "name" {}
    module "it" { source = "../${var.name}" }
"#;

/// A file, its text with an accent in the second line, and a command that prints the accent.
const FILES: [(&str, &str, &str); 10] = [
    ("terragrunt.hcl", "inputs = {\n  a = \"café\"\n}\n", "render --json"),
    ("terragrunt.hcl.json", "{\n\"inputs\": {\"a\": \"café\"}}\n", "render --json"),
    ("other/terragrunt.values.hcl", "a = <<E\ncafé\nE\n", "render --json --working-dir other"),
    ("reader/in.tfvars.json", "{\n\"a\": \"café\"}\n", "render --json --working-dir reader"),
    ("main.tf", "module \"it\" {\n  source = \"./café\"\n}\n", "tree"),
    ("main.tf.json", "{\"module\": {\n\"it\": {\"source\": \"./café\"}}}\n", "tree"),
    ("root/terraform.tfvars", "# A name.\nname = \"café\"\n", "tree --working-dir root"),
    ("data", "a: |\n  café\n", "eval 'yamldecode(file(\"data\"))'"),
    ("data", "a,b\ncafé,1\n", "eval 'csvdecode(file(\"data\"))'"),
    (".terragrunt-filters", "# One unit.\n./café\n", "find"),
];

#[test]
fn a_file_gives_the_clean_result_or_an_error_that_names_its_encoding() {
    for (name, text, line) in FILES {
        let repo = Repo::new(NEIGHBOURS);
        let run = |bytes: Vec<u8>| {
            fs::write(repo.path(name), bytes).unwrap();
            repo.run(line)
        };
        let clean = run(text.into()).exits(0).shows("café").stdout;
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(run(marked.clone().into()).exits(0).stdout, clean, "{name}");
        run(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()).fails_with("is saved as UTF-16");
        run(text.chars().map(|letter| letter as u8).collect()).fails_with("ine 2 is not saved as UTF-8");
    }
}

#[test]
fn a_table_with_other_separators_is_refused_for_them() {
    let repo = Repo::new("");
    repo.run(r#"eval 'csvdecode("a;b\n1,5;2\n")'"#).fails_with("not semicolons");
    repo.run(r#"eval 'csvdecode("a,b\r\"1\",2\r")'"#).fails_with("carriage return");
}
