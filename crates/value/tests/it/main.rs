#![allow(clippy::unwrap_used)]

mod hcl;
mod json;
mod msgpack;
mod numbers;
mod values;

fn parse(json: &str) -> terrane_value::Value {
    terrane_value::json::parse(json).expect(json)
}
