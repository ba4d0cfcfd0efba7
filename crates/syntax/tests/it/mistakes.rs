use terrane_syntax::{parse, parse_expression};

use crate::{file, located, outline};

/// All that is reported, and what is left of the tree.
#[track_caller]
fn check(text: &str, expected: &[&str], tree: &str) {
    let file = file(text);
    let (body, diagnostics) = parse(&file);
    assert_eq!(located(&file, &diagnostics), expected);
    assert_eq!(outline::body(&body), tree);
}

#[test]
fn each_bad_expression_gets_one_error() {
    for (text, expected) in [
        ("", "1:1 Expected an expression, found the end of the text"),
        ("1 2", "1:3 Expected the end of the expression, found `2`"),
        ("a.0.1", "1:3 Expected one index, found `0.1`"),
        ("a.*.*", "1:5 Expected a name, found `*`"),
        ("a[*", "1:2 This `[` is never closed"),
        ("1.2.3", "1:1 Invalid number"),
        ("1e99999999999", "1:1 Invalid number"),
        ("'a'", "1:1 Unexpected character `'`"),
        ("1\u{a0}", "1:2 Unexpected character `\\u{a0}`"),
        ("1 /* a", "1:3 This comment is never closed"),
        ("a ? b", "1:6 Expected `:` and the value for a false condition, found the end of the text"),
        ("[1 2]", "1:4 Expected `,` or `]`, found `2`"),
        ("{a =\n1}", "1:5 Expected an expression, found the end of the line"),
        ("{a = 1\n, b = 2}", "2:1 Expected an expression, found `,`"),
        ("{a = 1 ~}", "1:8 Expected `,`, a new line or `}`, found `~}`"),
        ("{for = 1}", "1:6 Expected a variable's name after `for`, found `=`"),
        ("{for a in b : a}", "1:16 Expected `=>` between the key and the value, found `}`"),
        ("[for a in b : a => a]", "1:17 Expected `if` or `]`, found `=>`"),
        ("f(a..., b)", "1:7 Expected `)`, found `,`"),
        ("a::b", "1:5 Expected `(` after the function's name, found the end of the text"),
        ("\"a\nb\"", "1:1 This string is not closed on its line"),
        (r#""a\d\e""#, "1:3 Invalid escape"),
        (r#""\ud800""#, "1:2 Invalid escape"),
        (r#""\u+123""#, "1:2 Invalid escape"),
        (r#""${a b}""#, "1:6 Expected `}`, found `b`"),
        (r#""%{endif}""#, "1:2 This `endif` closes nothing"),
        (r#""%{if a}""#, "1:2 This directive has no `endif`"),
        (r#""%{for a in b}%{else}%{endfor}""#, "1:15 Expected `endfor`, found `else`"),
        (r#""%{endfi}""#, "1:4 Unknown directive `endfi`"),
        ("<<E\na\nE", "1:1 This heredoc is never closed"),
        ("<<E\na\rb\nE\n", "2:2 Unexpected character `\\r`"),
    ] {
        let file = file(text);
        assert_eq!(located(&file, &parse_expression(&file).1), [expected], "{text}");
    }
}

#[test]
fn bodies() {
    check("a = 1\na = 2", &["2:1 `a` is set twice"], "a = 1");
    check("a = 1, b = 2\nc = 3", &["1:6 Expected the end of the line, found `,`"], "a = 1; c = 3");
    check("a { b = 1, c = 2 }\nd {}", &["1:10 Expected `}`, found `,`"], "a {b = 1}; d {}");
    check("a { b {} }", &["1:7 Expected `=`, found `{`"], "a {}");
    check("a \"${b}\" {\n  c = 1\n}\nd {}", &["1:4 Expected plain text, found `${`"], "d {}");
    check("a b\n{\n  c = 1\n}\nd {}", &["1:4 Expected a label or `{`, found the end of the line"], "d {}");
    check("a {\n  b = 1\n", &["1:3 This `{` is never closed"], "a {b = 1}");
    check("a {\n}\n}\nb = 1", &["3:1 Expected an attribute or a block, found `}`"], "b = 1; a {}");
    check("a {\n  b = 1 }\nc = 2", &["2:9 Expected the end of the line, found `}`"], "c = 2; a {b = 1}");
}

#[test]
fn one_run_finds_every_mistake() {
    check(
        r#"locals {
  a = 1 +
  b = [
    f(1 2),
    "x"
    "y",
  ]
  c = {
    d = @
    e = 1
    f 2
  }
}
g = "\q"
"#,
        &[
            "2:10 Expected an expression, found the end of the line",
            "4:9 Expected `,` or `)`, found `2`",
            "6:5 Expected `,` or `]`, found a string",
            "9:9 Unexpected character `@`",
            "11:7 Expected `=` after the key, found `2`",
            "14:6 Invalid escape",
        ],
        r#"g = "�"; locals {a = ERROR; b = [ERROR, ERROR, "y"]; c = {ERROR = ERROR, e = 1, ERROR = ERROR}}"#,
    );
}

#[test]
fn what_is_left_open_does_not_cascade() {
    let rest = "l {a = ERROR; b = \"y\"}; m {}";
    let around = |value: &str| format!("l {{\n  a = {value}\n  b = \"y\"\n}}\nm {{\n}}\n");
    check(&around("f(\"x)"), &["2:9 This string is not closed on its line"], rest);
    check(&around("\"${x\""), &["2:11 Expected `}`, found a string"], rest);
    check(&around("\"x\ny\""), &["2:7 This string is not closed on its line"], rest);
    check(&around("f(g(1)"), &["3:3 Expected `,` or `)`, found `b`"], rest);
    check(&around("[\n    1,\n    2"), &["5:3 Expected `,` or `]`, found `b`"], rest);
    check(&around("[1, 2}"), &["2:12 Expected `,` or `]`, found `}`"], rest);
    check(&around("<<E \n    some text\n  E"), &["2:7 Expected an expression, found `<`"], rest);
    check(
        "a = {\n  b = 1\n\nc \"d\" {\n  e = 1\n}\nf {}\n",
        &["4:3 Expected `=` after the key, found a string"],
        "a = ERROR; f {}",
    );
}

#[test]
fn an_expression_that_needs_parentheses_is_one_mistake() {
    check("a = b\n  ? 1\n  : 2\nc = 3", &["2:3 Expected an attribute or a block, found `?`"], "a = @b; c = 3");
    check(
        "a = b &&\n  c &&\n  d\ne = 3",
        &["1:9 Expected an expression, found the end of the line"],
        "a = ERROR; e = 3",
    );
}

#[test]
fn balanced_brackets_count_for_more_than_indentation() {
    check("l {\na = {\nb = @\nc = 1\n}\nd = 2\n}", &["3:5 Unexpected character `@`"], "l {a = ERROR; d = 2}");
}

#[test]
fn carriage_returns_alone_do_not_make_a_file_one_comment() {
    check("# A unit\ra = 1\r", &["1:1 This comment never ends"], "");
    check("# Nothing here\r", &[], "");
}
