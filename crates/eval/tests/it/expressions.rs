use crate::support::check;

#[test]
fn operators() {
    check(
        r#"
        1 + 2 * 3 - 4 ==> 3
        "4" * "2" ==> 8
        -"3" ==> -3
        !"false" ==> true
        2 >= 2 && 1 < 2 ==> true
        1 == "1" ==> false
        [1] == tolist([1]) ==> false
        {a = [1]} == {a = [1.0]} ==> true
        tostring(null) == tonumber(null) ==> true
        [tostring(null)] == [null] ==> false
        true + 1 ==> error at `true`
        null < 1 ==> error at `null`
        "#,
    );
}

#[test]
fn a_deciding_operand_hides_the_others_faults() {
    check(
        r#"
        false && [][0] ==> false
        [][0] || true ==> true
        true && [][0] ==> error at `[0]`
        [][0] && [][1] ==> error at `[0]`, error at `[1]`
        true || "maybe" ==> error at `"maybe"`
        false && "a${null}" ==> error at `null`
        null || true ==> true
        null || false ==> error at `null`
        true && null ==> false
        "#,
    );
}

#[test]
fn both_arms_decide_the_type_of_a_conditional() {
    check(
        r#"
        true ? 1 : "a" ==> "1"
        "false" ? 1 : 2 ==> 2
        true ? null : 1 ==> null(number)
        true ? 1 : [][0] ==> 1
        true ? 1 : "a${[][0]}" ==> "1"
        false ? 1 : [][0] ==> error at `[0]`
        true ? [] : ["a"] ==> list(string)[]
        true ? [1, true] : ["a", false] ==> ["1", true]
        true ? {a = 1} : {b = "x"} ==> map(string){"a": "1"}
        true ? toset([2]) : tolist(["a"]) ==> list(string)["2"]
        true ? {a = null} : {a = [1]} ==> {"a": null}
        true ? 1 : true ==> error at `1 : true`
        true ? [] : {} ==> error at `[] : {}`
        true ? [[], [1]] : tolist([]) ==> error at `[[], [1]] : tolist([])`
        null ? 1 : 2 ==> error at `null`
        "#,
    );
}

#[test]
fn objects_and_indexes() {
    check(
        r#"
        {b = 1, a = 2, b = 3} ==> {"a": 2, "b": 3}
        {(1 + 1) = 0, null = 1, "${true}" = 2} ==> {"2": 0, "null": 1, "true": 2}
        {(null) = 1} ==> error at `(null)`
        {mock.id = 1} ==> error at `mock.id`
        ["a", "b"]["1"] ==> "b"
        {"0" = "a"}[0] ==> "a"
        tomap({a = 1}).a ==> 1
        [[1]].0[0] ==> 1
        ["a"][0.5] ==> error at `[0.5]`
        ["a"][-1] ==> error at `[-1]`
        toset(["a"])[0] ==> error at `[0]`
        null.a ==> error at `.a`
        "#,
    );
}

#[test]
fn splats() {
    check(
        r#"
        [{a = [1]}, {a = [2]}][*].a[0] ==> [1, 2]
        [{a = [1]}, {a = [2]}].*.a[0] ==> [1]
        toset([{a = 2}, {a = 1}])[*].a ==> list(number)[1, 2]
        slice(tolist([{a = "x"}]), 0, 0)[*].a ==> list(string)[]
        {a = 1}[*].a ==> [1]
        null[*] ==> []
        tolist(null)[*] ==> error at `[*]`
        [{a = 1}, {}][*].a ==> error at `.a`
        "#,
    );
}

#[test]
fn loops() {
    check(
        r#"
        [for i, v in ["a", "b"] : "${i}${v}"] ==> ["0a", "1b"]
        [for k, v in {b = 1, a = 2} : k] ==> ["a", "b"]
        [for k, v in toset(["y", "x"]) : k if v != "y"] ==> ["x"]
        {for v in [1, 2, 3] : v % 2 => v...} ==> {"0": [2], "1": [1, 3]}
        [for v in [[1], [2]] : [for v in v : v]] ==> [[1], [2]]
        [for v in [null, {a = 1}] : v.a if v != null] ==> [1]
        {for v in [1, 1] : v + 0 => v} ==> error at `v + 0`
        [for v in "text" : v] ==> error at `"text"`
        [for v in [] : v if missing] ==> error at `missing`
        [for v in [1, "a", {}] : v.b] ==> error at `.b`
        "#,
    );
}

#[test]
fn templates() {
    check(
        r#"
        "${[1]}" ==> [1]
        "${1.50}${true}" ==> "1.5true"
        "e${"\u0301"}" == "\u00e9" ==> true
        "%{if 1 > 2}${[][0]}%{else}no%{endif}" ==> "no"
        "%{for k, v in {a = 1, b = 2}}${k}=${v};%{endfor}" ==> "a=1;b=2;"
        "a${null}b${[]}" ==> error at `null`, error at `[]`
        "#,
    );
}

#[test]
fn calls() {
    check(
        r#"
        max(1, [5, 2]...) ==> 5
        core::abs("-1") ==> 1
        try([][0], nothing(), "third") ==> "third"
        try([1, 2]...) ==> 1
        try(null, 1) ==> null
        try([][0], {}.a) ==> error at `[0]`, error at `.a`
        [can(1), can({}.a)] ==> [true, false]
        abs() ==> error at `()`
        abs(1, 2) ==> error at `2`
        pow("a", null) ==> error at `"a"`, error at `null`
        max({}...) ==> error at `{}`
        "#,
    );
}
