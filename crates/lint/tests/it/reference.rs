//! `UPDATE_EXPECT=1` writes the page anew.

use terrane_lint::{Flags, Preset, RULES};

use crate::harness::Files;

const INTRODUCTION: &str = "\
# Lint rules

This page is generated from the rules' declarations. They are those of TFLint's bundled `terraform` ruleset, and look
at the root module only. [Linting](lint.md) tells how to turn them on and off. An option goes in the rule's block, beside
`enabled`.
";

#[test]
fn the_page_shows_every_rule() {
    let mut page = INTRODUCTION.to_owned();
    for rule in RULES {
        let presets = match rule.preset {
            Preset::Recommended => "In the presets `recommended` and `all`",
            Preset::All => "In the preset `all`",
            Preset::Neither => "In no preset",
        };
        let fix = if rule.fixes { " Has a fix." } else { "" };
        page += &format!("\n## `{}`\n\n{}. {presets}.{fix}\n\n{}", rule.name, rule.severity, rule.docs());
    }
    expect_test::expect_file!["../../../../docs/lint-rules.md"].assert_eq(&page);
}

#[test]
fn each_example_breaks_its_rule() {
    for rule in RULES {
        let docs = rule.docs();
        let (language, example) = docs.split("```").nth(1).unwrap().split_once('\n').unwrap();
        let files = Files::new(&format!("-- main.tf{}\n{example}", if language == "json" { ".json" } else { "" }));
        let (report, _) = files.lint(Flags { only: vec![rule.name.to_owned()], ..Flags::default() });
        assert!(!report.issues.is_empty() && report.errors.is_empty(), "{}", rule.name);
        assert!(rule.fixes || report.issues.iter().all(|issue| !issue.fixable), "{}", rule.name);
    }
}
