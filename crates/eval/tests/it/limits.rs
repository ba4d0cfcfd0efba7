use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use terrane_eval::functions::Dialect;

use crate::support::run;

/// `step` applied `times` over to `start`, which it calls `x`.
fn repeated(start: &str, step: &str, times: usize) -> String {
    (0..times).fold(start.to_owned(), |inner, _| format!("[for x in [{inner}] : {step}][0]"))
}

#[track_caller]
fn check_refused(source: &str, summary: &str) {
    let errors = run(Dialect::OpenTofu, source).map(|_| ()).expect_err("over a limit");
    assert_eq!(errors.iter().map(|error| error.summary.as_str()).collect::<Vec<_>>(), [summary]);
}

#[test]
fn runaway_values_are_refused() {
    let shared = repeated("1", "[x, x]", 20);
    for source in [
        repeated(r#""a""#, r#""${x}${x}""#, 40),
        repeated("1", "[x, x]", 40),
        format!("[for x in [{shared}] : [for i in range(1000) : x]]"),
        format!("[for x in [{shared}] : concat(x, x, x, x, x)]"),
        "setproduct(range(1000), range(1000), range(1000))".to_owned(),
    ] {
        check_refused(&source, "The value is too large");
    }
    check_refused(&repeated("1", "[[[[[[[[[[x]]]]]]]]]]", 30), "The value is nested too deeply");
    for step in ["true ? null : [[[[[[[[[[x]]]]]]]]]]", "slice(tolist([[[[[[[[[[x]]]]]]]]]]), 0, 0)"] {
        check_refused(&repeated("1", step, 30), "The value is nested too deeply");
    }
    check_refused("1e999999999", "Invalid number");
    check_refused(&repeated("10", "x * x", 30), "The operation failed");
}

#[test]
fn a_limit_is_not_mistaken_for_a_failure_to_fall_back_from() {
    check_refused("try(setproduct(range(1000), range(1000), range(1000)), [])", "The value is too large");
}

#[test]
fn the_deepest_and_longest_expressions_fit_on_the_stack() {
    let nested = |open: &str, close: &str, times: usize| format!("{}1{}", open.repeat(times), close.repeat(times));
    for source in [
        nested("abs(", ")", 195),
        nested("try(", ")", 195),
        nested("true ? ", " : 2", 195),
        nested("(0 + ", ")", 95),
        nested("[for x in [1] : ", "][0]", 95),
        nested("", " * 1", 50_000),
    ] {
        assert_eq!(format!("{:?}", run(Dialect::OpenTofu, &source)), "Ok(1)");
    }
}

#[test]
fn runaway_text_is_refused_before_it_is_built() {
    let with_long = |call: &str| format!(r#"[for long in [replace(format("%99999s", ""), " ", "\n")] : {call}]"#);
    for call in [
        r#"format("%999999999s", "")"#,
        r#"format("%.99999999999999999999f", 1)"#,
        r#"indent(99999, long)"#,
        r#"replace(long, "", long)"#,
        r#"replace(long, "/\\n/", long)"#,
        r#"join(long, split("", long))"#,
    ] {
        check_refused(&with_long(call), "The value is too large");
    }
}

#[test]
fn large_parts_are_refused_before_all_are_built() {
    let parts = [r#"format("%40000000s", "")"#; 100].join(", ");
    check_refused(&format!("length(coalesce({parts}))"), "The value is too large");
    check_refused("[for a in range(1000) : [for b in range(1000) : 1e19000][*]]", "The value is too large");
}

#[test]
fn work_is_counted_in_functions_and_across_templates() {
    let long = r#"format("%11000000s", "")"#;
    let forks = r#"[for t in ["%%{ for i in slice([1, 2], 0, min(n, 2)) }$${templatestring(t, {t = t, n = n - 1})}%%{ endfor }${format("$${\"\" /* %100000s */}", "")}"] : templatestring(t, {t = t, n = 60})]"#;
    for source in [
        format!(r#"[for long in [{long}] : [for i in range(1024) : startswith(long, "a")]]"#),
        r#"[for all in [split("", format("%1000000s", ""))] : [for i in range(1000) : contains(all, " ")]]"#.to_owned(),
        format!(
            r#"[for long in [{long}] : [for i in range(1024) : templatestring("$${{startswith(t, 1)}}", {{t = long}})]]"#
        ),
        forks.to_owned(),
        r#"try(bcrypt("a", 31), "")"#.to_owned(),
    ] {
        check_refused(&source, "The expression takes too much work");
    }
}

#[test]
fn deep_json_is_not_a_failure_to_fall_back_from() {
    check_refused(&format!(r#"try(jsondecode("{}"), 1)"#, "[".repeat(1000)), "The value is nested too deeply");
}

#[test]
fn a_gzip_bomb_is_refused() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&vec![b' '; 1 << 20]).unwrap();
    let bomb = format!("base64gunzip({:?})", BASE64_STANDARD.encode(member.finish().unwrap().repeat(300)));
    check_refused(&bomb, "The value is too large");
}

#[test]
fn runaway_yaml_is_refused() {
    let aliases: String = (1..40).map(|n| format!(r"- &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let chain: String = (1..300).map(|n| format!(r"- &a{n} [*a{}]\n", n - 1)).collect();
    for (yaml, summary) in [
        (format!(r"- &a0 x\n{aliases}"), "The value is too large"),
        (format!(r"- &a0 x\n{chain}"), "The value is nested too deeply"),
        ("[".repeat(100_000), "The value is nested too deeply"),
        ("- ? ".repeat(100_000), "The value is nested too deeply"),
    ] {
        check_refused(&format!(r#"try(yamldecode("{yaml}"), 1)"#), summary);
    }
}
