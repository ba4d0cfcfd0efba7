use crate::support::check;

#[test]
fn what_is_known_stays_known() {
    check(
        r#"
        [unknown, 1][1] ==> 1
        length([unknown, unknown]) ==> 2
        keys(merge({a = unknown}, {b = 1})) ==> ["a", "b"]
        lookup({a = unknown, b = 1}, "b") ==> 1
        contains([unknown, 1], 1) ==> true
        unknown || true ==> true
        unknown_string == 1 ==> false
        [unknown_string] == [] ==> false
        coalesce("a", unknown) ==> "a"
        "#,
    );
}

#[test]
fn the_rest_is_unknown_of_the_right_type() {
    check(
        r#"
        unknown.a[0] ==> unknown(any)
        unknown + 1 ==> unknown(number)
        unknown ? 1 : "a" ==> unknown(string)
        unknown ? null : null ==> null
        {(unknown) = 1} ==> unknown(any)
        [for v in [1] : v if unknown] ==> unknown(any)
        [for v in unknown_list : v] ==> unknown(any)
        unknown_list[*].id ==> unknown(list(number))
        unknown_string[*] ==> unknown(any)
        length(toset([unknown_string, "a"])) ==> unknown(number)
        try([unknown], 1) ==> unknown(any)
        can(unknown.a) ==> unknown(bool)
        max(unknown...) ==> unknown(any)
        unknown_string.a ==> error at `.a`
        unknown_list[0].name ==> error at `.name`
        "#,
    );
}

#[test]
fn refinements_settle_some_questions() {
    check(
        r#"
        "a${unknown}" != null ==> true
        "arn:${unknown}" == "other" ==> false
        "arn${unknown}" == "arx" ==> unknown(bool)
        (unknown ? 1 : 2) < 3 ==> true
        (unknown ? 1 : 2) < 2 ==> unknown(bool)
        length(unknown_list) >= 0 ==> unknown(bool)
        length(unknown_list) > -1 ==> true
        length(unknown ? tolist([1]) : tolist([2])) ==> 1
        "#,
    );
}
