//! `UPDATE_EXPECT=1` writes the page anew.

use eval::functions::TOPICS;

const INTRODUCTION: &str = "\
# Functions

This page is generated from the functions' declarations. The topics down to \"Constants and helpers\" are Terragrunt's,
and exist only in units and stack files. The others are OpenTofu's, and can also be called as `core::NAME`.

";

#[test]
fn the_page_shows_every_declaration() {
    let standard = TOPICS.iter().map(|(topic, functions)| (*topic, functions.iter().map(|it| &it.signature).collect()));
    let page = eval::function::reference(terrane_unit::signatures().chain(standard));
    expect_test::expect_file!["../../../../docs/functions.md"].assert_eq(&format!("{INTRODUCTION}{page}"));
}
