use terrane_syntax::format;

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(format(text), expected);
}

#[test]
fn spaces_between_tokens() {
    check("a=f (1 ,b ...)+c . d [ 0 ] [*]", "a = f(1, b...) + c.d[0][*]");
    check("a = ! b?- 1:c -2*- d", "a = !b ? -1 : c - 2 * -d");
    check("a = [for k,v in[1]:{k=v}if p :: f( { } )]", "a = [for k, v in [1] : { k = v } if p::f({})]");
    check(
        r#"a = " ${ b }${{c=1}} %{ if d ~} %{~ endif }${-1}""#,
        r#"a = " ${b}${ { c = 1 } } %{if d~} %{~endif}${- 1}""#,
    );
    check("b\t\"l\"{a=1}", "b \"l\" { a = 1 }");
}

#[test]
fn legacy_indexes_stay_apart() {
    check("a = b . 0 . 1 . c", "a = b.0 .1.c");
}

#[test]
fn indentation() {
    check(
        "b {\n\ta = f([{\nc = 1\n   }], [\n2\n])\n  \n# c\n }\n",
        "b {\n  a = f([{\n    c = 1\n    }], [\n    2\n  ])\n\n  # c\n}\n",
    );
    check("b {\na=<<-E\n\t x  ${ y }\n     E\n}\n", "b {\n  a = <<-E\n\t x  ${y}\n     E\n}\n");
}

#[test]
fn alignment() {
    check("a=1 # c\nbbb=22 // d\n# e\ncc=[\n]\nd=1\n", "a   = 1  # c\nbbb = 22 // d\n# e\ncc = [\n]\nd = 1\n");
    check("a = {\n\"e\u{301}\"=1\nbbbb=2\nc:3\n}", "a = {\n  \"e\u{301}\"  = 1\n  bbbb = 2\n  c : 3\n}");
}

#[test]
fn line_ends_stay_and_a_bom_goes() {
    check("\u{feff}a=1  \r\n\r\nb=2", "a = 1\r\n\r\nb = 2");
}
