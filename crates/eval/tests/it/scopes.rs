//! What another crate sees: its own scope, with functions that take its own context.

use std::cell::RefCell;

use diag::Diagnostics;
use syntax::{Call, Reference};
use terrane_eval::function::{Effect, Error, Rest, Result, unknown_function};
use terrane_eval::{Resolved, Scope, evaluate, references};
use value::Value;

use crate::support::{check_with, outcome, parse};

struct Unit<'a> {
    name: &'a str,
    asked: RefCell<Vec<String>>,
}

terrane_eval::functions! {
    static FUNCTIONS for Unit<'_>;

    /// The unit's name.
    ///
    /// It is never empty.
    #[effect(Reads)]
    fn name(&unit) -> String {
        unit.name.to_owned()
    }

    /// Picks a word.
    fn word(index: i64, words: Rest<&str>) -> Result<String> {
        words.get(index as usize).map(|word| word.to_string()).ok_or(Error::argument(0, "no such word"))
    }
}

impl Scope for Unit<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let name = reference.steps[0].name().expect("a name follows the root").as_str();
        self.asked.borrow_mut().push(name.to_owned());
        Ok(Resolved { value: Value::tuple([name.into()]), consumed: 1 })
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        let function = FUNCTIONS.iter().find(|function| function.signature.name == call.name.text);
        function.ok_or_else(|| unknown_function(call, []))?.call(self, call, args)
    }
}

#[test]
fn a_scope_is_asked_only_for_what_is_evaluated() {
    check_with(
        r#"
        local.a[0] ==> "a" after ["a"]
        try(local.a[1], local["b"], local.c) ==> ["b"] after ["a", "b"]
        true ? local.a : local.b ==> ["a"] after ["a", "b"]
        [for local in [{a = 1}] : local.a] ==> [1] after []
        word(1, name(), 2) ==> "2" after []
        word(1, name()) ==> error at `1` after []
        "#,
        |source| {
            let unit = Unit { name: "vpc", asked: RefCell::default() };
            format!("{} after {:?}", outcome(source, evaluate(&parse(source), &unit)), unit.asked.take())
        },
    );
}

#[test]
fn declarations_are_data() {
    let [name, word] = FUNCTIONS else { panic!("two are declared") };
    assert_eq!(name.signature.docs(), "The unit's name.\n\nIt is never empty.");
    assert_eq!([name.signature.effect, word.signature.effect], [Effect::Reads, Effect::Pure]);
    assert_eq!(word.signature.to_string(), "word(index: number, words...: string) -> string");
}

#[test]
fn references_leave_out_loop_variables() {
    check_with(
        r#"
        a.b[0] + f(c[d], -e) ==> a.b[0] c d e
        {k = a, (b) = c[*].x[d]} ==> a b c d
        [for k, v in v : [k, v, w] if k != x] ==> v w x
        "%{for v in a}${v}%{if b}${c}%{endif}%{endfor}${v}" ==> a b c v
        "#,
        |source| {
            let expr = parse(source);
            references(&expr).iter().map(|reference| &source[reference.span().range()]).collect::<Vec<_>>().join(" ")
        },
    );
}
