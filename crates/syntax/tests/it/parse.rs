use diag::{Diagnostics, Span};
use terrane_syntax::{ExprKind, is_identifier, parse, parse_expression, parse_template};

use crate::{file, outline};

#[track_caller]
fn check(text: &str, expected: &str) {
    let (expr, diagnostics) = parse_expression(&file(text));
    assert_eq!((outline::expr(&expr).as_str(), diagnostics), (expected, Diagnostics::default()));
}

#[track_caller]
fn check_file(text: &str, expected: &str) {
    let (body, diagnostics) = parse(&file(text));
    assert_eq!((outline::body(&body).as_str(), diagnostics), (expected, Diagnostics::default()));
}

#[track_caller]
fn check_template(text: &str, expected: &str) {
    let (expr, diagnostics) = parse_template(&file(text));
    assert_eq!((outline::expr(&expr).as_str(), diagnostics), (expected, Diagnostics::default()));
}

#[test]
fn bodies() {
    check_file("", "");
    check_file("a = 1 # one\n/* two */ b = /* \n */ 2 // end", "a = 1; b = 2");
    check_file(
        "unit bare \"qu\\u006fted $${x}\" {\n inner {}\n a = 1\n}",
        r#"unit bare "quoted ${x}" {a = 1; inner {}}"#,
    );
    check_file("one \"\" { a = [\n1] }\n", r#"one "" {a = [1]}"#);
    check_file("größe-1 = _a", "größe-1 = @_a");
    check_file("a = (b &&\n # why\n c)", "a = parens((@b && @c))");
}

#[test]
fn a_bom_and_crlf_change_nothing_in_a_file() {
    let clean = "a = <<-E\n  x ${y}\n\n   z\n  E\nb { # c\n  d = \"\\r\\n\"\n}\n";
    let expected = r#"a = template("x " @y "\n\n z\n"); b {d = "\r\n"}"#;
    check_file(clean, expected);
    check_file(&format!("\u{feff}{}", clean.replace('\n', "\r\n")), expected);
}

#[test]
fn operators() {
    check("1 + 2 * 3 - 4", "(1 + (2 * 3) - 4)");
    check("1 * 2 + 3 < 4 == a && b || c", "((((((1 * 2) + 3) < 4) == @a) && @b) || @c)");
    check("a || b && c != 1 >= 2", "(@a || (@b && (@c != (1 >= 2))))");
    check("-a.b % !-1", "(Negate(@a.b) % Not(Negate(1)))");
    check("a ? b ? 1 : 2 : c ? 3 : 4", "(@a ? (@b ? 1 : 2) : (@c ? 3 : 4))");
    check("a-1 - 1", "(@a-1 - 1)");
}

#[test]
fn numbers() {
    check("[007, 1.50, 1e400, 1.E-3, 1.a]", "[007, 1.50, 1e400, 1.E-3, (1 .a)]");
    let integer = |text| match parse_expression(&file(text)).0.kind {
        ExprKind::Number(number) => number.integer,
        other => panic!("{other:?}"),
    };
    let texts = ["010", "9223372036854775807", "9223372036854775808", "1.0"];
    assert_eq!(texts.map(integer), [Some(10), Some(i64::MAX), None, None]);
}

#[test]
fn steps() {
    check(r#"local.a[0]["k"].1"#, r#"@local.a[0]["k"].1"#);
    check("a.b[c].d[-1]", "(@a.b [@c] .d [Negate(1)])");
    check("x.*.c.0[1].d", "(@x .*<.c .0> [1] .d)");
    check("x[*].c[0][*].d", "(@x [*]<.c [0] [*]<.d>>)");
    check("f().a", "(f() .a)");
    check("true.a", "(true .a)");
}

#[test]
fn collections_and_calls() {
    check("[\n1,\n[],\n]", "[1, []]");
    check("{a = 1, a = 2}", "{a = 1, a = 2}");
    check("{\n null: 1 # c\n \"b\" = 2,\n\n (c) = 3\n d.e = 4 }", r#"{null = 1, "b" = 2, parens(@c) = 3, @d.e = 4}"#);
    check("[for k, v in x : v if k]", "for(k, v in @x: @v if @k)");
    check("{\nfor k in x : k => c ? 1 :\n 2 ... }", "for(k in @x: @k => (@c ? 1 : 2)...)");
    check("provider :: a::f(1, b...)", "provider::a::f(1, @b...)");
    check("null(1,)", "null(1)");
}

#[test]
fn quoted_strings() {
    check(r#""""#, r#""""#);
    check(r#""\t\"\\\u00e9\U0001F600 $ % $$ $${a} %%{b} $$${c}""#, r#""\t\"\\é😀 $ % $$ ${a} %{b} $${c}""#);
    check("\"e\u{301} e\\u0301\"", r#""é é""#);
    check(r#""${a}""#, "lone(@a)");
    check(r#"" ${~a~} \n""#, "template(@a)");
    check(r#""${{a = "${1}"}}!""#, r#"template({a = lone(1)} "!")"#);
    check(
        r#""%{if a}1%{else}%{for k, v in b}${v}%{endfor}%{endif}""#,
        r#"template(if(@a: "1" else for(k, v in @b: @v)))"#,
    );
}

#[test]
fn heredocs() {
    check_file("a = <<E\n  E\nb = <<E\nx\nE\n", r#"a = ""; b = "x\n""#);
    check("<<E\n \\n $${a}\nE x\n${1}E\n E \n", r#"template(" \\n ${a}\nE x\n" 1 "E\n")"#);
    check("<<-E\n\t\ta\n \n\t\t  b\nE\n", r#""a\n \n  b\n""#);
    check("<<-E\n${a}\n  b\nE\n", r#"template(@a "\n  b\n")"#);
    check("<<-E\n  %{ for x in y ~}\n  ${x}\n  %{ endfor ~}\n  E\n", r#"template(for(x in @y: "  " @x "\n"))"#);
    check("<<E\na\n\n${~ b ~}\n\nE\n", r#"template("a\n" @b "\n")"#);
    check("<<E\r\na\r\nE\r\n", r#""a\r\n""#);
}

#[test]
fn standalone_templates() {
    check_template("", r#""""#);
    check_template("${a}", "lone(@a)");
    check_template("\"\\n\" ${a}\r\n$", r#"template("\"\\n\" " @a "\r\n$")"#);
    check_template("%{ if a ~}\r\n x\n%{ endif }", r#"template(if(@a: " x\n" else ))"#);
    check_template("${a}\r${b}", r#"template(@a "\r${b}")"#);
}

#[test]
fn spans() {
    let text = "\u{feff}b \"l\" {\n  a = ( x.y [0] ) + f ( 1 ) # c\n  h = <<E\n E\n}\n";
    let (body, _) = parse(&file(text));
    let at = |span: Span| &text[span.range()];
    let block = &body.blocks[0];
    assert_eq!(at(block.header_span()), "b \"l\"");
    assert_eq!(at(block.span()), text[3..].trim_end());
    let [sum, heredoc] = &block.body.attributes[..] else { panic!() };
    assert_eq!([at(sum.span()), at(heredoc.value.span)], ["a = ( x.y [0] ) + f ( 1 )", "<<E\n E"]);
    let ExprKind::Binary(binary) = &sum.value.kind else { panic!() };
    let (ExprKind::Parentheses(inner), ExprKind::Call(call)) = (&binary.first.kind, &binary.rest[0].1.kind) else {
        panic!()
    };
    let ExprKind::Reference(reference) = &inner.kind else { panic!() };
    let spans = [binary.first.span, inner.span, reference.steps[0].span, reference.steps[1].span, call.arguments_span];
    assert_eq!(spans.map(at), ["( x.y [0] )", "x.y [0]", ".y", "[0]", "( 1 )"]);
}

#[test]
fn identifiers() {
    assert!(["a", "_", "a-1", "naïve-名", "for"].into_iter().all(is_identifier));
    assert!(!["", "1a", "-a", "a.b", "a b", "é!"].into_iter().any(is_identifier));
}
