use terrane_eval::functions::Dialect;

use crate::support::{check, check_in};

#[test]
fn lists() {
    check(
        r#"
        chunklist([1, 2, 3], 2) ==> list(list(number))[list(number)[1, 2], list(number)[3]]
        chunklist([1], 0) ==> list(list(number))[list(number)[1]]
        compact(["a", "", null, 1]) ==> list(string)["a", "1"]
        concat([1], tolist(["a"])) ==> [1, "a"]
        concat(tolist([1]), tolist(["a"])) ==> list(string)["1", "a"]
        concat(tolist([null]), tolist([[1]])) ==> list(tuple([number]))[null(tuple([number])), [1]]
        concat([1], toset([2])) ==> error at `toset([2])`
        distinct([2, 1, 2.0, 0, -0]) ==> list(number)[2, 1, 0]
        [element(["a", "b"], 3), element(["a", "b"], -2)] ==> ["b", "a"]
        element([], 0) ==> error at `[]`
        flatten([1, [toset([3, 2]), [null]], {a = [4]}]) ==> [1, 2, 3, null, {"a": [4]}]
        matchkeys(["a", "b", "c"], [1, 2, 1], ["1"]) ==> list(string)["a", "c"]
        range(3) ==> list(number)[0, 1, 2]
        range(2, -1) ==> list(number)[2, 1, 0]
        range(0, 1, 0.5) ==> list(number)[0, 0.5]
        range(0, 5, -1) ==> error at `-1`
        range(1025) ==> error at `range(1025)`
        reverse(toset([1, 2])) ==> list(number)[2, 1]
        slice([1, "a", true], 1, 3) ==> ["a", true]
        slice([1], 0, 2) ==> error at `2`
        sort([10, 9, "B", "a"]) ==> list(string)["10", "9", "B", "a"]
        "#,
    );
}

#[test]
fn maps() {
    check(
        r#"
        [keys({b = 1, a = 2}), values({b = 1, a = "x"})] ==> [["a", "b"], ["x", 1]]
        keys(tomap({a = 1})) ==> list(string)["a"]
        lookup({a = 1}, "b", []) ==> []
        lookup(tomap({a = "x"}), "b", 1) ==> "1"
        lookup(tomap({a = "x"}), "a", []) ==> error at `[]`
        lookup({a = 1}, "b") ==> error at `"b"`
        merge({a = 1, b = 1}, null, {b = "x"}) ==> {"a": 1, "b": "x"}
        merge(tomap({a = 1}), tomap({b = 2})) ==> map(number){"a": 1, "b": 2}
        merge() ==> {}
        merge(null, []) ==> {}
        merge({}, []) ==> error at `[]`
        transpose({b = ["x"], a = ["x"]}) ==> map(list(string)){"x": list(string)["a", "b"]}
        zipmap(["a", "a", "b"], [1, "x", 2]) ==> {"a": "x", "b": 2}
        zipmap(["a"], []) ==> error at `zipmap(["a"], [])`
        "#,
    );
}

#[test]
fn sets() {
    check(
        r#"
        toset(["b", null, "a", "b"]) ==> set(string)["a", "b", null(string)]
        toset([[2], [10]]) ==> set(tuple([number]))[[10], [2]]
        setunion([1], ["a"], []) ==> set(string)["1", "a"]
        setintersection([1, 2, 3], [2, 3], [3, 1]) ==> set(number)[3]
        setsubtract(["a", "b"], ["a"]) ==> set(string)["b"]
        setunion([1], [[1]]) ==> error at `setunion([1], [[1]])`
        setproduct([2, 1], ["a"]) ==> list(tuple([number, string]))[[2, "a"], [1, "a"]]
        setproduct([2, 1], toset(["a"])) ==> set(tuple([number, string]))[[1, "a"], [2, "a"]]
        setproduct([1], []) ==> list(tuple([number, any]))[]
        "#,
    );
}

#[test]
fn questions_and_choices() {
    check(
        r#"
        [alltrue([]), alltrue([true, null]), anytrue([null, "true"]), anytrue([])] ==> [true, false, true, false]
        coalesce(null, "", 2) ==> "2"
        coalesce("", null) ==> error at `coalesce("", null)`
        coalesce(tomap({}), {a = [], b = 1}) ==> {"a": [], "b": 1}
        coalescelist([], tolist(null), [1]) ==> [1]
        [contains([1], 1), contains([1], "1")] ==> [true, false]
        contains([null], null) ==> error at `null`
        index(["a", "b", "b"], "b") ==> 1
        [length("q\u0301\r\n"), length({a = 1}), length(toset([1, 1]))] ==> [2, 1, 1]
        length("\u0924\u094d\u0930") ==> 2
        [one([]), one(toset([1, 1]))] ==> [null, 1]
        one([1, 2]) ==> error at `[1, 2]`
        "#,
    );
}

#[test]
fn conversions() {
    check(
        r#"
        [tobool("1"), tonumber("1e2"), tostring(1.10), tostring(null)] ==> [true, 100, "1.1", null(string)]
        tolist([1, "a", null]) ==> list(string)["1", "a", null(string)]
        tolist([{a = 1}, {b = 2}]) ==> list(map(number))[map(number){"a": 1}, map(number){"b": 2}]
        tomap({a = [1], b = []}) ==> map(list(number)){"a": list(number)[1], "b": list(number)[]}
        tomap({a = [1], b = toset([])}) ==> map(set(number)){"a": set(number)[1], "b": set(number)[]}
        tolist([1, true]) ==> error at `[1, true]`
        tolist([[1], null]) ==> error at `[[1], null]`
        tobool("True") ==> error at `"True"`
        tonumber(" 1") ==> error at `" 1"`
        "#,
    );
}

#[test]
fn units_have_their_own_dialect() {
    check("defaults({}, {}) ==> error at `defaults`");
    check_in(
        Dialect::Terragrunt,
        r#"
        contains(["a", null], null) ==> true
        defaults({a = (true ? null : "x"), b = 1}, {a = 5, b = 2}) ==> {"a": "5", "b": 1}
        defaults(tolist([1, null]), 7) ==> list(number)[1, 7]
        defaults({a = (true ? null : tolist([1]))}, {}) ==> {"a": list(number)[]}
        defaults({a = 1}, {b = 1}) ==> error at `{b = 1}`
        defaults("a", "b") ==> error at `"a"`
        "#,
    );
}
