use terrane_value::json::{self, Style, WriteError};
use terrane_value::{Number, Type, Value};

use crate::parse;

#[test]
fn text_is_read_and_written_back() {
    for (text, expected) in [
        (" {\"b\": [1, true, null],\r\n \"a\": {}} ", r#"{"a":{},"b":[1,true,null]}"#),
        ("[12345678901234567890123, 1.50, 1E3, -0, 2e-3]", "[12345678901234567890123,1.5,1000,-0,0.002]"),
        (r#""<&> \u2028 € \/ \b \u0001""#, r#""\u003c\u0026\u003e \u2028 € / \b \u0001""#),
        (r#""\ud83d\ude00 \ud83d\u0041 e\u0301""#, "\"\u{1f600} \u{fffd}A \u{e9}\""),
        (r#"{"a": 1, "a": 2}"#, r#"{"a":2}"#),
    ] {
        assert_eq!(json::to_string(&parse(text)).unwrap(), expected);
    }
}

#[test]
fn bad_text_is_refused_with_its_place() {
    let deep = "[".repeat(100_000);
    for text in ["", "[1,]", "[,1]", "{a: 1}", "01", "1.", "-", "\"\n\"", r#""\x""#, r#""\u12é""#, "1 2", "nul", &deep]
    {
        assert!(json::parse(text).is_err(), "{text}");
    }
    assert!(json::parse(r#"{"a": 1, "a": "x"}"#).is_err());
    assert_eq!(
        json::parse("[\n 1 2]").unwrap_err().to_string(),
        "invalid JSON at line 2, column 4: expected `,` or `]`"
    );
}

#[test]
fn rendering_rounds_numbers_and_blanks_unknowns() {
    let value = Value::tuple([parse("[9007199254740993, 0.1, 1e21, 1e-7]"), Value::unknown(Type::Number)]);
    let mut out = String::new();
    json::write(&value, Style::Rendered, &mut out).unwrap();
    assert_eq!(out, r#"[[9007199254740992,0.1,1e+21,1e-7],""]"#);
    assert_eq!(json::to_string(&value), Err(WriteError::Unknown));
    assert_eq!(json::to_string(&Number::INFINITY.into()), Err(WriteError::Infinite));
}

#[test]
fn a_type_guides_the_reading() {
    for (text, ty, expected) in [
        ("[2, 1, 2]", r#"["set","number"]"#, Some("set(number)[1, 2]")),
        ("{}", r#"["map",["list","bool"]]"#, Some("map(list(bool)){}")),
        (r#"[{}]"#, r#"["tuple",[["object",{"a":"string"},["a"]]]]"#, Some(r#"[{"a": null(string)}]"#)),
        (r#"{"a": null}"#, r#"["object",{"a":"dynamic"}]"#, Some(r#"{"a": null}"#)),
        (r#"{"value": [1], "type": ["list", "number"]}"#, r#""dynamic""#, Some("list(number)[1]")),
        (r#"{"b": 1}"#, r#"["object",{}]"#, None),
        ("[]", r#""string""#, None),
    ] {
        let parsed = json::parse_type(ty).unwrap();
        assert_eq!(json::to_string(&json::type_to_value(&parsed)).unwrap(), ty);
        assert_eq!(json::parse_typed(text, &parsed).ok().map(|value| format!("{value:?}")).as_deref(), expected);
    }
}
