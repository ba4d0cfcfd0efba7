use terrane_value::{Marks, Type, Value, hcl};

use crate::parse;

#[test]
fn values_are_laid_out_as_hclwrite_does() {
    for (json, expected) in [
        (r#"[1, -2.5, null, true, {}, []]"#, "[1, -2.5, null, true, {}, []]"),
        (r#""${a} %{b} $ \" \\ \n \u0007 é""#, r#""$${a} %%{b} $ \" \\ \n \u0007 é""#),
        (r#"{"a": 1, "a b": [], "long-name": 2}"#, "{\n  a         = 1\n  \"a b\"     = []\n  long-name = 2\n}"),
        (r#"{"a": 1, "bbb": {"c": 1}, "dd": 2}"#, "{\n  a = 1\n  bbb = {\n    c = 1\n  }\n  dd = 2\n}"),
        (r#"{"a": [{"x": 1}, {"x": 2}]}"#, "{\n  a = [{\n    x = 1\n    }, {\n    x = 2\n  }]\n}"),
        (r#"{"for": 1}"#, "{\n  \"for\" = 1\n}"),
    ] {
        assert_eq!(hcl::to_string(&parse(json)), expected);
    }
}

#[test]
fn people_are_not_shown_what_is_sensitive() {
    let value = Value::tuple([Value::from("key").with_marks(Marks::SENSITIVE), Value::unknown(Type::String)]);
    assert_eq!(hcl::to_redacted_string(&value), "[(sensitive), (unknown)]");
    assert_eq!(hcl::to_string(&value), r#"["key", ""]"#);
}

#[test]
fn quoting() {
    assert_eq!(
        terrane_value::hcl::quote("\"\\\n\t ${a} %{b} $ é\u{301}\u{1}\u{a0}\u{e0001}"),
        "\"\\\"\\\\\\n\\t $${a} %%{b} $ é\u{301}\\u0001\\u00a0\\U000e0001\""
    );
}
