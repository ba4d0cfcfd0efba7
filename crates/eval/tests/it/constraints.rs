use terrane_eval::TypeConstraint;
use terrane_eval::functions::Dialect;

use crate::support::{check_with, outcome, parse, run};

#[test]
fn types_are_read() {
    check_with(
        r#"
        any ==> any
        map(set(bool)) ==> map(set(bool))
        tuple([string, number]) ==> tuple([string, number])
        object({b = optional(number, 1), a = string}) ==> object({a = string, b = optional(number)})
        list ==> error at `list`
        "string" ==> error at `"string"`
        list(optional(string)) ==> error at `optional(string)`
        object({a = strng, "b" = bool, c = bool, c = bool}) ==> error at `strng`, error at `"b"`, error at `c`
        object({a = optional(number, "x")}) ==> error at `"x"`
        object({a = optional(number, abs(1))}) ==> error at `abs`
        "#,
        |source| match TypeConstraint::parse(&parse(source)) {
            Ok(constraint) => constraint.ty.to_string(),
            Err(errors) => outcome(source, Err(errors)),
        },
    );
}

#[test]
fn defaults_are_filled_in() {
    check_with(
        r#"
        {c = 1} as object({a = optional(string, 5), b = optional(bool)}) ==> {"a": "5", "b": null(bool)}
        {a = null} as object({a = optional(number, 1)}) ==> {"a": 1}
        null as object({a = optional(number, 1)}) ==> null(object({a = number}))
        {} as object({a = optional(object({b = optional(number, 1)}), {})}) ==> {"a": {"b": 1}}
        {} as object({a = optional(object({b = optional(number, 1)}))}) ==> {"a": null(object({b = number}))}
        [{}, {a = "2"}] as list(object({a = optional(number, 1)})) ==> list(object({a = number}))[{"a": 1}, {"a": 2}]
        {k = {}} as map(object({a = optional(any, 1)})) ==> map(object({a = number})){"k": {"a": 1}}
        [{a = 1}, {a = "x"}] as list(object({a = any})) ==> list(object({a = string}))[{"a": "1"}, {"a": "x"}]
        [{a = 1}, {}] as list(object({a = number})) ==> at `[1]`: the attribute `a` is required
        {a = {b = "x"}} as object({a = map(bool)}) ==> at `.a["b"]`: expected a bool, found a string other than "true" and "false"
        "#,
        |case| {
            let (value, ty) = case.split_once(" as ").unwrap();
            let applied = TypeConstraint::parse(&parse(ty)).unwrap().apply(&run(Dialect::OpenTofu, value).unwrap());
            applied.map_or_else(|error| error.to_string(), |value| format!("{value:?}"))
        },
    );
}
