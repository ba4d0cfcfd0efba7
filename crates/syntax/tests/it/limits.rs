//! These run on a test's thread, whose stack is 2 MB.

use terrane_syntax::{JsonSchema, MAX_DEPTH, format, parse, parse_json};

use crate::{file, outline};

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let (body, diagnostics) = parse(&file(text));
    assert_eq!(diagnostics.iter().map(|diagnostic| diagnostic.summary.as_str()).collect::<Vec<_>>(), expected);
    assert_eq!(outline::body(&body.clone()), outline::body(&body));
}

const NESTINGS: [(&str, &str); 10] = [
    ("(", ")"),
    ("[\n", "]"),
    ("{a = ", "}"),
    ("f(", ")"),
    ("-", ""),
    ("a ? 1 : ", ""),
    ("\"${", "}\""),
    ("[for a in ", " : a]"),
    ("", "[*]"),
    ("\"%{if ", "}%{endif}\""),
];

fn nest(open: &str, inside: &str, close: &str, times: usize) -> String {
    [&open.repeat(times), inside, &close.repeat(times)].concat()
}

#[test]
fn nesting_is_limited() {
    for (times, expected) in
        [(MAX_DEPTH - 2, &[][..]), (MAX_DEPTH + 1, &["Nested too deeply"]), (10_000, &["Nested too deeply"])]
    {
        for (open, close) in NESTINGS {
            check(&format!("a = {}", nest(open, "x", close, times)), expected);
        }
        check(&nest("a {\n", "", "}\n", times), expected);
        check(&format!("a = \"{}\"", nest("%{if a}", "", "%{endif}", times)), expected);
        let json = format!("{{\"a\": {}}}", nest("[", "1", "]", times));
        assert_eq!(parse_json(&file(&json), &JsonSchema::ATTRIBUTES).1.len(), expected.len());
    }
}

#[test]
fn left_operands_count_towards_the_limit() {
    let sunk = |times| format!("a = {}", nest("(", "x", ").a * 1 + 1 < 1 == 1 && 1 || 1 ? 1 : 1", times));
    check(&sunk((MAX_DEPTH - 1) / 9), &[]);
    check(&sunk((MAX_DEPTH - 1) / 9 + 1), &["Nested too deeply"]);
}

#[test]
fn a_file_of_too_many_tokens_is_one_error() {
    check(&"\n".repeat(4_000_001), &["The file is too long"]);
    let json = format!("[{}1]", "1,".repeat(2_000_000));
    assert_eq!(parse_json(&file(&json), &JsonSchema::ATTRIBUTES).1[0].summary, "The file is too long");
}

#[test]
fn one_huge_name_does_not_push_every_line_out() {
    let text = format!("{} = 1\n{}", "a".repeat(10_000), "b = 1\n".repeat(1000));
    assert_eq!(format(&text), text);
}

#[test]
fn chains_have_no_limit() {
    for link in [" || a.b == 1", " - 1", ".a", "[b]", ".*.a[0]"] {
        let text = format!("a = x{}", link.repeat(20_000));
        check(&text, &[]);
        assert_eq!(format(&text), text);
    }
}
