use expect_test::{Expect, expect};
use terrane_lint::Format;

use crate::harness::{Files, only};

/// An issue whose message needs escaping, and an error.
fn check(format: Format, expected: Expect) {
    let files = Files::new("locals { a = { \"<&\" = 1, \"<&\" = 2 } }\n# tflint-ignore-file: all");
    let (mut report, linter) = files.lint(only("map_duplicate_keys"));
    report.issues[0].link = "LINK".to_owned();
    let (text, others) = format.print(&report, &linter.context, false);
    assert_eq!(others.len(), usize::from(format == Format::Default));
    let compact = || serde_json::from_str::<serde_json::Value>(&text).unwrap()["runs"].to_string();
    expected.assert_eq(&if format == Format::Sarif { compact() } else { text });
}

#[test]
fn for_people() {
    check(
        Format::Default,
        expect![[r#"
        1 issue(s) found:

        Warning: The key "<&" is already set on line 1 (terraform_map_duplicate_keys)

          on main.tf line 1:
           1: locals { a = { "<&" = 1, "<&" = 2 } }

        Reference: LINK

    "#]],
    );
    check(
        Format::Compact,
        expect![[r#"
        1 issue(s) found:

        main.tf:1:26: Warning - The key "<&" is already set on line 1 (terraform_map_duplicate_keys)
        main.tf:2:1: error - `tflint-ignore-file` is out of place. Move the comment to the very start of the file.
    "#]],
    );
}

#[test]
fn as_json() {
    check(
        Format::Json,
        expect![[
            r#"{"issues":[{"rule":{"name":"terraform_map_duplicate_keys","severity":"warning","link":"LINK"},"message":"The key \"<&\" is already set on line 1","range":{"filename":"main.tf","start":{"line":1,"column":26},"end":{"line":1,"column":30}},"callers":[],"fixable":false,"fixed":false}],"errors":[{"summary":"`tflint-ignore-file` is out of place","message":"Move the comment to the very start of the file.","severity":"error","range":{"filename":"main.tf","start":{"line":2,"column":1},"end":{"line":3,"column":1}}}]}"#
        ]],
    );
    check(
        Format::Sarif,
        expect![[
            r#"[{"results":[{"level":"warning","locations":[{"physicalLocation":{"artifactLocation":{"uri":"main.tf"},"region":{"endColumn":30,"endLine":1,"startColumn":26,"startLine":1}}}],"message":{"text":"The key \"<&\" is already set on line 1"},"ruleId":"terraform_map_duplicate_keys","ruleIndex":0}],"tool":{"driver":{"informationUri":"https://github.com/terraform-linters/tflint","name":"tflint","rules":[{"helpUri":"LINK","id":"terraform_map_duplicate_keys","shortDescription":{"text":""}}],"version":"0.62.1"}}},{"results":[{"level":"error","locations":[{"physicalLocation":{"artifactLocation":{"uri":"main.tf"},"region":{"endColumn":1,"endLine":3,"startColumn":1,"startLine":2}}}],"message":{"text":"Move the comment to the very start of the file."},"ruleId":"`tflint-ignore-file` is out of place","ruleIndex":0}],"tool":{"driver":{"informationUri":"https://github.com/terraform-linters/tflint","name":"tflint-errors","rules":[{"id":"`tflint-ignore-file` is out of place","shortDescription":{"text":""}}],"version":"0.62.1"}}}]"#
        ]],
    );
}

#[test]
fn as_xml() {
    check(
        Format::Checkstyle,
        expect![[r#"
        <?xml version="1.0" encoding="UTF-8"?>
        <checkstyle>
          <file name="main.tf">
            <error source="terraform_map_duplicate_keys" line="1" column="26" severity="warning" message="The key &#34;&lt;&amp;&#34; is already set on line 1" link="LINK" rule="terraform_map_duplicate_keys"></error>
            <error source="`tflint-ignore-file` is out of place" line="2" column="1" severity="error" message="Move the comment to the very start of the file." link="" rule="`tflint-ignore-file` is out of place"></error>
          </file>
        </checkstyle>"#]],
    );
    check(
        Format::Junit,
        expect![[r#"
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuites>
          <testsuite tests="2" failures="2" time="0" name="">
            <properties></properties>
            <testcase classname="main.tf" name="terraform_map_duplicate_keys" time="0">
              <failure message="main.tf:1,26-30: The key &#34;&lt;&amp;&#34; is already set on line 1" type="Warning">Warning: The key &#34;&lt;&amp;&#34; is already set on line 1&#xA;Rule: terraform_map_duplicate_keys&#xA;Range: main.tf:1,26-30</failure>
            </testcase>
            <testcase classname="main.tf" name="`tflint-ignore-file` is out of place" time="0">
              <failure message="main.tf:2,1-3,1: Move the comment to the very start of the file." type="error">error: Move the comment to the very start of the file.&#xA;Summary: `tflint-ignore-file` is out of place&#xA;Range: main.tf:2,1-3,1</failure>
            </testcase>
          </testsuite>
        </testsuites>"#]],
    );
}

#[test]
fn an_excerpt_shows_no_credentials() {
    let files = Files::new(r#"module "a" { source = "git::https://me:secret@example.com/a.git" }"#);
    let (report, linter) = files.lint(only("module_pinned_source"));
    let (text, _) = Format::Default.print(&report, &linter.context, false);
    assert!(text.contains(r#"1: module "a" { source = "git::https://*********@example.com/a.git" }"#), "{text}");
}
