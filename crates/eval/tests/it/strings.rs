use crate::support::check;

#[test]
fn text_is_cut_and_changed_by_characters() {
    check(
        r#"
        chomp("a\n\r\n\r") ==> "a"
        upper("straße ᾳ") ==> "STRAßE ᾼ"
        lower("İΣ") ==> "iσ"
        title("it's a_b c-d ǆ") ==> "It'S A_b C-D ǅ"
        strrev("a🇩🇪b") ==> "b🇩🇪a"
        substr("a🇩🇪bc", 1, 2) ==> "🇩🇪b"
        [substr("abc", -2, 1), substr("abc", -9, 2), substr("abc", 9, 1), substr("abc", 1, -1)] ==> ["b", "ab", "", "bc"]
        [substr("abc", 1, 0), substr("abc", -2, 0)] ==> ["", "bc"]
        [split("", "aé"), split("", ""), split(",", "")] ==> [list(string)["a", "é"], list(string)[], list(string)[""]]
        join("-", [1, true], toset(["a"])) ==> "1-true-a"
        join("-", ["a", null]) ==> error at `["a", null]`
        indent(2, "a\n\nb") ==> "a\n  \n  b"
        indent(-1, "a") ==> error at `-1`
        [trim("?!a?", "!?"), trimprefix("aab", "a"), trimsuffix("abb", "b"), trimspace("\u00a0a\n")] ==> ["a", "ab", "ab", "a"]
        [startswith("ab", "a"), endswith("ab", "a"), strcontains("ab", "")] ==> [true, false, true]
        [startswith("ab-${unknown}", "a"), startswith("ab-${unknown}", "b")] ==> [true, false]
        startswith("ab-${unknown}", "ab-c") ==> unknown(bool)
        "#,
    );
}

#[test]
fn patterns_find_and_replace() {
    check(
        r#"
        replace("ab", "", "-") ==> "-a-b-"
        replace("a/b", "/", "$0") ==> "a$0b"
        replace("k=v", "/(\\w)=(?P<v>.)/", "$${v}$1") ==> "vk"
        replace("a", "/(/", "") ==> error at `"/(/"`
        regex("\\d+", "a12b3") ==> "12"
        regex("(a)|(b)", "b") ==> [null(string), "b"]
        regex("(?P<n>\\d)", "a1") ==> {"n": "1"}
        regex("(?P<n>a)(b)", "ab") ==> error at `"(?P<n>a)(b)"`
        regex("x", "a") ==> error at `regex("x", "a")`
        regexall("a*", "baab") ==> list(string)["", "aa", ""]
        regexall("(a)", "") ==> list(tuple([string]))[]
        regex("(a)", unknown_string) ==> unknown(tuple([string]))
        "#,
    );
}

#[test]
fn verbs_format_as_in_go() {
    check(
        r#"
        format("%5s|%-5s|%05s|%.1s|%q", "é", "a", "b", "cd", "<") ==> "    é|a    |0000b|c|\"\\u003c\""
        format("%+05d|%-4d|%#x|%#X|%#o|%b|%6.3d", 7, -7, 255, 255, 8, "5", 7) ==> "+0007|-7  |0xff|0XFF|010|101|   007"
        format("%f|%.0f|%08.2f|%e|%G|%05f", 1.5, 2.5, -1.5, 1234.5, 1e-7, 1/0) ==> "1.500000|2|-0001.50|1.234500e+03|1E-07| +Inf"
        format("%v %v %v %#v %v %t", 1e21, "a", null, "a", {a = [1]}, "true") ==> "1e+21 a null \"a\" {\"a\":[1]} true"
        format("%[2]s %[1]s %s%%", "a", "b") ==> "b a b%"
        format("%d", 1.5) ==> error at `1.5`
        format("%s", null) ==> error at `null`
        format("%s", "a", "b") ==> error at `"b"`
        format("%s %s", "a") ==> error at `format("%s %s", "a")`
        format("100%") ==> error at `"100%"`
        startswith(format("id-%s", unknown), "id") ==> true
        formatlist("%s%d", "a", [1, 2]) ==> list(string)["a1", "a2"]
        formatlist("%s", ["a", unknown]) ==> list(string)["a", unknown(string)]
        formatlist("%s%s", [], "a") ==> list(string)[]
        formatlist("%s%s", ["a"], ["b", "c"]) ==> error at `["b", "c"]`
        formatlist("%s", unknown) ==> unknown(list(string))
        "#,
    );
}
