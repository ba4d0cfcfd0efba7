use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use terrane_eval::functions::Dialect;

use crate::support::{check, run};

#[test]
fn scalars_are_typed_by_their_look() {
    check(
        r#"
        yamldecode("[y, Off, yEs, ~, 'no', 017, 0x1F, 0o17, 1_0, -.5e1, 1.2.3]") ==> [true, false, "yEs", null, "no", 17, 31, 15, "1_0", -5, "1.2.3"]
        yamldecode("[2024-1-2, 2024-01-02 3:04:05.6, 2024-02-30]") ==> ["2024-01-02T00:00:00Z", "2024-01-02T03:04:05Z", "2024-02-30"]
        yamldecode("[!!str 1, !!int 1_0, !!int '1', !!null a]") ==> ["1", 10, "1", null]
        yamldecode("on: 1\n1.50: 2") ==> {"1.5": 2, "true": 1}
        yamldecode("a: |-\n  1.10") ==> {"a": "1.1"}
        "#,
    );
}

#[test]
fn structure_is_read_as_libyaml_reads_it() {
    check(
        r#"
        yamldecode("a:\n- 1\n- b: 2\n  c:\n- - 3\nd: e") ==> {"a": [1, {"b": 2, "c": null}, [3]], "d": "e"}
        yamldecode("a:\n  b: [\n1,\n]\n  c: 'x\ny'") ==> {"a": {"b": [1], "c": "x y"}}
        yamldecode("[a: 1, {b, \"c\":2}, http://x#y] # z") ==> [{"a": 1}, {"b": null, "c": 2}, "http://x#y"]
        yamldecode("? a\n: - 1\n? b") ==> {"a": [1], "b": null}
        yamldecode("a: b\n  c\n\n  d") ==> {"a": "b c\nd"}
        yamldecode("- |\n a\n\n- |+\n a\n\n- >\n a\n b\n\n  c\n- |1\n  a") ==> ["a\n", "a\n\n", "a b\n\n c\n", " a"]
        yamldecode("\"\\x41\\u00e9 \\\n  b\\n\"") ==> "Aé b\n"
        yamldecode("a: &x\n  p: 1\n  q: 1\nb: {p: 2, <<: *x, q: 2}").b ==> {"p": 1, "q": 2}
        yamldecode("\uFEFF%YAML 1.1\r\n---\r\na: |\r\n  b\r\n...\r\n") ==> {"a": "b\n"}
        yamldecode("---") ==> null
        "#,
    );
}

#[test]
fn a_fault_is_told_with_its_place() {
    for (yaml, expected) in [
        ("# nothing", "line 1, column 10: there is no document"),
        (r"a: 1\n---\nb: 2", "line 2, column 1: a second document"),
        (r"a:\n\tb: 1", "line 2, column 1: a tab cannot indent"),
        (r"a: 1\nb\nc: 2", "line 2, column 1: a key and a `:`"),
        ("a: b: c", "line 1, column 5: this does not fit"),
        ("a: [1", "`,` or `]` was expected"),
        ("a: 'b", "never closed"),
        ("a: *b", "no anchor &b"),
        ("&a [*a]", "used inside"),
        ("<<: [{a: 1}]", "merges one mapping"),
        ("a: !Ref b", "the tag !Ref is not known"),
        ("~: 1", "cannot be null"),
        (r"a\n\u0001", "line 2: a control character"),
    ] {
        let errors = run(Dialect::OpenTofu, &format!("yamldecode(\"{yaml}\")")).unwrap_err();
        let help = errors.into_iter().find_map(|error| error.help).unwrap();
        assert!(help.contains(expected), "{yaml}: {help}");
    }
}

#[test]
fn values_are_written_in_block_style() {
    check(
        r#"
        yamlencode(1) ==> "1\n...\n"
        yamlencode({a = [1, {b = [], c = {d = null}}]}) ==> "\"a\":\n- 1\n- \"b\": []\n  \"c\":\n    \"d\": null\n"
        yamlencode(["a\nb", " a\n", "a\n\n", "a \nb"]) ==> "- |-\n  a\n  b\n- |2\n   a\n- |+\n  a\n\n- \"a \\nb\"\n"
        yamlencode({"a\nb" = [1]}) ==> "? |-\n  a\n  b\n: - 1\n"
        yamlencode("é\u007f🙂") ==> "\"é\\x7F\\U0001F642\"\n"
        substr(yamlencode(format("%081d  b", 1)), 81, -1) ==> "1\n  \\ b\"\n"
        "#,
    );
}

fn any_value() -> impl Strategy<Value = String> {
    let text = || "[a \n\t#:'\"\\\\é-]{0,120}".prop_map(|text| format!("\"k{}", &value::hcl::quote(&text)[1..]));
    prop_oneof![text(), "null|true|-?[1-9]\\.5"].prop_recursive(3, 20, 3, move |inner| {
        let entry = (text(), inner.clone()).prop_map(|(key, value)| format!("{key} = {value}"));
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(|elements| format!("[{}]", elements.join(","))),
            prop::collection::vec(entry, 0..3).prop_map(|entries| format!("{{{}}}", entries.join(","))),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_reads_back(value in any_value()) {
        let read = run(Dialect::OpenTofu, &format!("yamldecode(yamlencode({value}))"));
        prop_assert_eq!(read.unwrap(), run(Dialect::OpenTofu, &value).unwrap());
    }
}
