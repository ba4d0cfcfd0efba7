use crate::support::check;

#[test]
fn arithmetic_is_exact_where_it_can_be() {
    check(
        r#"
        0.1 + 0.2 == 0.3 ==> true
        9223372036854775807 + 1 ==> 9223372036854775808
        4294967296 * 4294967296 * 3 ==> 55340232221128654848
        7 / 2 ==> 3.5
        length("a") / length("abc") ==> 0.33333333333333333334
        length(tostring(2 / 3)) ==> 156
        [-7 % 3, 7.5 % 2, 5 % 0] ==> [-1, 1.5, 5]
        [-0, 0 * -1, -0 + 0] ==> [-0, -0, 0]
        [1 / 0, -1 / 0] ==> [+Inf, -Inf]
        0 / 0 ==> error at `0 / 0`
        1 / 0 - 1 / 0 ==> error at `1 / 0 - 1 / 0`
        "#,
    );
}

#[test]
fn functions() {
    check(
        r#"
        [ceil(1.2), ceil(-0.5), floor(-1.2), abs(-2.5), signum(-9)] ==> [2, 0, -2, 2.5, -1]
        [min(3, "2", 4), max(-1)] ==> [2, -1]
        [pow(3, 4), pow(10, -2), pow(2, 70)] ==> [81, 0.01, 1180591620717411300000]
        [log(16, 4), log(243, 3)] ==> [2, 5]
        [parseint("-ff", 16), parseint("FF", 16), parseint("Z", 62)] ==> [-255, 255, 61]
        sum([1, "2", 0.5]) ==> 3.5
        pow(-8, 0.5) ==> error at `pow(-8, 0.5)`
        parseint("12", 2) ==> error at `"12"`
        parseint(12, 10) ==> error at `12`
        signum(0.5) ==> error at `0.5`
        sum([]) ==> error at `[]`
        "#,
    );
}
