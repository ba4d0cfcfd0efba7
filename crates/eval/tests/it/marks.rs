use crate::support::check;

#[test]
fn sensitivity_follows_the_value() {
    check(
        r#"
        [sensitive(1), 2] ==> [(sensitive), 2]
        sensitive({a = 1}).a ==> (sensitive)
        {a = 1}[sensitive("a")] ==> (sensitive)
        {(sensitive("a")) = 1} ==> (sensitive)
        "a${sensitive(1)}" ==> (sensitive)
        true ? 1 : sensitive(2) ==> (sensitive)
        [for v in sensitive([1]) : 0] ==> (sensitive)
        toset([sensitive(1)]) ==> (sensitive)
        sum([sensitive(1)]) ==> (sensitive)
        merge({a = sensitive(1)}, {b = 2}) ==> {"a": (sensitive), "b": 2}
        length([sensitive(1)]) ==> 1
        [sensitive(1)] == null ==> (sensitive)
        nonsensitive(sensitive([sensitive(1)])) ==> [(sensitive)]
        [issensitive(sensitive(1)), issensitive([sensitive(1)])] ==> [true, false]
        "#,
    );
}

#[test]
fn whatever_depends_on_a_mock_says_so() {
    check(
        r#"
        "x-${mock.id}" ==> mock "x-a"
        {a = 1}[mock.id] ==> mock 1
        [5][mock.zero] ==> mock 5
        {(mock.id) = 1} ==> mock {"a": 1}
        {for v in mock.list : v => 0} ==> mock {"a": 0, "b": 0}
        [for v in [1] : v if !mock.yes] ==> mock []
        "%{for v in mock.empty}x%{endfor}" ==> mock ""
        mock.none[*] ==> mock []
        mock.yes ? 1 : 2 ==> mock 1
        true ? mock.none : 2 ==> mock null(number)
        mock.id == "b" ==> mock false
        merge({}, mock.none) ==> mock {}
        merge(mock.empty...) ==> mock {}
        flatten([mock.empty]) ==> mock []
        lookup({a = 1}, mock.id) ==> mock 1
        lookup(mock, "absent", 1) ==> mock 1
        coalesce(mock.none, "real") ==> mock "real"
        try(mock.absent, "real") ==> mock "real"
        try(tonumber(mock.id), 0) ==> mock 0
        try([for v in mock.list : v.a], 0) ==> mock 0
        try(mock.list[*].a, 0) ==> mock 0
        try(mock.yes ? [][0] : 1, 0) ==> mock 0
        try([1][length(mock.list)], 0) ==> mock 0
        try(mock.yes && [][0], 0) ==> mock 0
        try([for v in [1] : v.a if mock.yes], 0) ==> mock 0
        [can(mock.id), can(mock.absent)] ==> [mock true, mock false]
        can([mock.id]) ==> mock true
        nonsensitive(sensitive(mock.id)) ==> mock "a"
        issensitive(mock.id) ==> mock false
        "#,
    );
}

#[test]
fn what_does_not_depend_on_a_mock_is_clean() {
    check(
        r#"
        false ? mock.id : "real" ==> "real"
        "%{if false}${mock.id}%{endif}" ==> ""
        [mock.id] == null ==> false
        {a = mock.id, b = 1}.b ==> 1
        merge({a = mock.id}, {a = 1}) ==> {"a": 1}
        lookup({a = 1}, "a", mock.id) ==> 1
        coalesce("real", mock.id) ==> "real"
        try("real", mock.id) ==> "real"
        try({a = mock.id}.b, "real") ==> "real"
        "#,
    );
}
