use terrane_value::{Number, Type, Value, json, msgpack};

use crate::parse;

#[track_caller]
fn check(value: Value, ty: &str, bytes: &[u8]) {
    let ty = json::parse_type(ty).unwrap();
    assert_eq!(msgpack::encode(&value, &ty).unwrap(), bytes);
    let shown = |value: Value| format!("{value:?}: {}", value.ty());
    assert_eq!(shown(msgpack::decode(bytes, &ty).unwrap()), shown(value.convert(&ty).unwrap()));
}

#[test]
fn numbers_take_the_shortest_exact_form() {
    check(parse("-1"), r#""number""#, b"\xff");
    check(parse("300"), r#""number""#, b"\xcd\x01\x2c");
    check(parse("0.5"), r#""number""#, b"\xcb\x3f\xe0\0\0\0\0\0\0");
    check(parse("0.1"), r#""number""#, b"\xa30.1");
    check(Number::INFINITY.into(), r#""number""#, b"\xcb\x7f\xf0\0\0\0\0\0\0");
}

#[test]
fn the_type_shapes_collections() {
    check(parse(r#"["b", 1]"#), r#"["set","string"]"#, b"\x92\xa11\xa1b");
    check(parse("[]"), r#"["list","bool"]"#, b"\x90");
    check(parse(r#"{"b": null, "a": true}"#), r#"["map","bool"]"#, b"\x82\xa1a\xc3\xa1b\xc0");
}

#[test]
fn any_carries_the_type() {
    check(parse(r#""a""#), r#""dynamic""#, b"\x92\xc4\x08\"string\"\xa1a");
    check(parse(r#"{"a": true}"#), r#"["object",{"a":"dynamic"}]"#, b"\x81\xa1a\x92\xc4\x06\"bool\"\xc3");
    check(Value::unknown(Type::Bool), r#""dynamic""#, b"\x92\xc4\x06\"bool\"\xd4\0\0");
    check(Value::unknown(Type::Dynamic), r#""dynamic""#, b"\xd4\0\0");
    check(Value::NULL, r#""dynamic""#, b"\xc0");
}

#[test]
fn broken_data_is_refused() {
    let endless = b"\x92\xc4\x09\"dynamic\"".repeat(10_000);
    for bytes in [&b""[..], b"\xc0\xc0", b"\x92\xc4\x08\"string\"\xa5a", b"\xdd\xff\xff\xff\xff", &endless] {
        assert!(msgpack::decode(bytes, &Type::Dynamic).is_err());
    }
}
