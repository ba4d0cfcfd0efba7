use terrane_syntax::{ExprKind, JsonBlock, JsonSchema, JsonStrings, TemplatePart, parse_json};

use crate::{file, located, outline};

pub(crate) static SCHEMA: JsonSchema<'static> = JsonSchema::new(&[
    JsonBlock { kind: "locals", labels: 0, body: &JsonSchema::ATTRIBUTES },
    JsonBlock { kind: "group", labels: 2, body: &SCHEMA },
    JsonBlock { kind: "variable", labels: 1, body: &JsonSchema { blocks: &[], strings: variable_strings } },
]);

fn variable_strings(name: &str) -> JsonStrings {
    if name == "type" { JsonStrings::Expressions } else { JsonStrings::Literal }
}

#[track_caller]
fn check(text: &str, tree: &str, errors: &[&str]) {
    let file = file(text);
    let (body, diagnostics) = parse_json(&file, &SCHEMA);
    assert_eq!(located(&file, &diagnostics), errors);
    assert_eq!(outline::body(&body), tree);
}

#[test]
fn values() {
    check("\u{feff}{\r\n\"a\": [null, true, -1.5e3, {}]\r\n}", "a = [null, true, -1.5e3, {}]", &[]);
    check(r#"{"a": "\/\\n\ud83d\ude00\ud83d e\u0301"}"#, r#"a = "/\\n😀� é""#, &[]);
    check(
        r#"{"a": {"${k}": "${f(\"x\")}", "//": "$${b} ${c}"}}"#,
        r#"a = {lone(@k) = lone(f("x")), "//" = template("${b} " @c)}"#,
        &[],
    );
}

#[test]
fn blocks() {
    check(r#"{"//": 1, "locals": {"//": 1, "//": 2, "a": 1}, "locals": null}"#, "locals {a = 1}", &[]);
    check(r#"[{"a": 1}, {"locals": [{"b": 2}, {}]}]"#, "a = 1; locals {b = 2}; locals {}", &[]);
    check(
        r#"{"group": [{"a": {"b": {"locals": {}}, "c": [{}, {}]}}, {"d": {"e": {}}}]}"#,
        r#"group "a" "b" {locals {}}; group "a" "c" {}; group "a" "c" {}; group "d" "e" {}"#,
        &[],
    );
}

#[test]
fn the_schema_says_what_strings_are() {
    check(
        r#"{"variable": {"v": {"type": "list(string)", "default": ["${a"]}}}"#,
        r#"variable "v" {type = list(@string); default = ["${a"]}"#,
        &[],
    );
}

#[test]
fn mistakes() {
    check("", "", &["1:1 Expected a JSON value, found the end of the file"]);
    check("1", "", &["1:1 Expected an object of attributes and blocks"]);
    check("{} {}", "", &["1:4 Expected the end of the file, found `{`"]);
    check(r#"{"a": 1,}"#, "", &["1:9 Expected another item, found `}`"]);
    check(r#"{"a": 01}"#, "", &["1:7 Expected a JSON value, found `0`"]);
    check(r#"{"a": "\x"}"#, "", &["1:8 Invalid escape"]);
    check("{\"a\": \"\n\"}", "", &["1:8 Expected the closing quote, found the end of the line"]);
    check(
        "{\"a\": {\"k\": 1, \"k\": 2},\n\"a\": 2,\n\"group\": {\"x\": {}},\n\"locals\": 1,\n\"b\": \"\\n\\u00e9${1 2}\"}",
        r#"a = {"k" = 1, "k" = 2}; b = ERROR; locals {}"#,
        &[
            "1:16 The key `k` is set twice",
            "2:1 `a` is set twice",
            "3:16 A `group` block lacks a label",
            "4:11 Expected an object of attributes and blocks",
            "5:19 Expected `}`, found `2`",
        ],
    );
}

#[test]
fn spans_point_past_escapes() {
    let text = r#"{"a": "\u00e9\n${b[\"c\"]}!"}"#;
    let (body, _) = parse_json(&file(text), &SCHEMA);
    let ExprKind::Template(parts) = &body.attributes[0].value.kind else { panic!() };
    let [TemplatePart::Text { span, .. }, TemplatePart::Interpolation(inner), _] = &parts[..] else { panic!() };
    assert_eq!([&text[span.range()], &text[inner.span.range()]], [r"\u00e9\n", r#"b[\"c\"]"#]);
}
