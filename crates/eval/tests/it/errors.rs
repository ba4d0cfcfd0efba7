use terrane_eval::functions::Dialect;

use crate::support::{check, check_with, run};

fn messages(source: &str) -> String {
    let errors = run(Dialect::OpenTofu, source).expect_err(source);
    let message = |error: &diag::Diagnostic| format!("{}: {}", error.summary, error.help.as_deref().unwrap_or("-"));
    errors.iter().map(message).collect::<Vec<_>>().join(" | ")
}

#[test]
fn every_fault_is_reported_once() {
    check(
        r#"[a, {x = b}, "${c}!", max(d, e), f.g.h + 1] ==> error at `a`, error at `b`, error at `c`, error at `d`, error at `e`, error at `f`"#,
    );
}

#[test]
fn errors_give_advice() {
    check_with(
        r#"
        {region = 1}.regoin ==> No attribute named `regoin`: Did you mean `region`?
        {a = 1, b = 2}["zone"] ==> Invalid index: There is no member with the key "zone". It has only `a`, `b`.
        [{id = 1}].id ==> No attribute named `id`: The value before it is a tuple. To read this from each element, write `[*].id`.
        [1, 2][2] ==> Invalid index: The index must be a whole number from 0 to 1.
        lenght([]) ==> Unknown function `lenght`: Did you mean `length`?
        mokc ==> Unknown variable `mokc`: Did you mean `mock`?
        pow(2) ==> Missing argument `power` of `pow`: It is declared as `pow(number: number, power: number) -> number`.
        sort(["a", []]) ==> Invalid argument `list` of `sort`: At `[1]`: expected a string, found a tuple.
        true ? {a = {b = 1}} : {a = {b = []}} ==> The two results have no type in common: At `.a.b`, the first is a number and the second a tuple.
        "#,
        messages,
    );
}

#[test]
fn nothing_sensitive_is_told() {
    let leaks = [
        r#"{a = 1}[sensitive("hunter2")]"#,
        r#"sensitive({hunter2 = 1}).hunter"#,
        r#"sensitive({hunter2 = 1})["other"]"#,
        r#"sensitive([{hunter2 = 1}])[*].other"#,
        r#"lookup({}, sensitive("hunter2"))"#,
        r#"lookup(sensitive({hunter2 = 1}), "other")"#,
        r#"parseint(sensitive("hunter2"), 10)"#,
        r#"transpose(sensitive({hunter2 = 1}))"#,
        r#"{for v in [1, 2] : sensitive("hunter2") => v}"#,
        r#"{for v in sensitive(["hunter2", "hunter2"]) : v => 1}"#,
        r#"[for v in sensitive(["hunter2"]) : parseint(v, 10)]"#,
        r#"[for v in sensitive(["hunter2"]) : {}[v]]"#,
        r#""%{for v in sensitive(["hunter2"])}${{}[v]}%{endfor}""#,
        r#"true ? sensitive({hunter2 = 1}) : {other = []}"#,
        r#"max(sensitive(["hunter2"])...)"#,
    ];
    for source in leaks {
        assert!(!messages(source).contains("hunter2"), "{source}: {}", messages(source));
    }
}
