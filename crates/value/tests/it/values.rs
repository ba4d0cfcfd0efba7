use std::sync::Arc;

use terrane_value::{Marks, Number, Type, Value};

use crate::parse;

#[test]
fn identity_is_stricter_than_equality() {
    let one = || parse("[1]");
    for other in [
        one().with_marks(Marks::MOCK),
        Value::tuple([parse("1").with_marks(Marks::SENSITIVE)]),
        Value::tuple([Number::from_f64(1.0).unwrap().into()]),
    ] {
        assert_eq!((one().equals(&other), one().is_identical(&other)), (Some(true), false), "{other:?}");
    }
    assert!(one().is_identical(&one()));
    assert!(!Value::list(Type::Bool, []).is_identical(&Value::list(Type::String, [])));
    assert!(!Value::null(Type::Bool).is_identical(&Value::NULL));
}

#[test]
fn marks_come_off_one_at_a_time() {
    let value = Value::object([("a", Value::tuple([Value::from(true).with_marks(Marks::MOCK | Marks::SENSITIVE)]))]);
    assert_eq!((value.marks(), value.is_sensitive()), (Marks::NONE, true));
    assert_eq!(format!("{:?}", value.without_deep_marks(Marks::SENSITIVE)), r#"{"a": [mock true]}"#);
    assert_eq!(value.unmarked(), parse(r#"{"a": [true]}"#));
}

#[test]
fn large_text_is_shared() {
    let text: Arc<str> = "x".repeat(1000).into();
    let value = Value::from(text.clone());
    assert!(std::ptr::eq(value.clone().as_str().unwrap(), &*text));
    assert!(size_of::<Value>() <= Value::BASE_SIZE);
}
