use std::sync::Arc;

use terrane_pattern::{Regex, RegexCache};

#[test]
fn replaces_as_go_does() {
    for (pattern, text, template, expected) in [
        (r"\w+", "é a_1", "<$0>", "é <a_1>"),
        (r"\s", "a\u{b}b\u{a0} ", "_", "a\u{b}b\u{a0}_"),
        (r"\b", "éa", "|", "é|a|"),
        (r"\Qa.\E+", "a..ab", "_", "_ab"),
        ("a{|b{,2}|c{01}", "a{ b{,2} c{01}", "_", "_ _ _"),
        ("[[a]", "[a]", "_", "__]"),
        ("[a&&b~~]", "a&~c", "_", "___c"),
        ("[]a-]", "]-b", "_", "__b"),
        (r"[\d-z[:upper:]]", "1-zyQ", "_", "___y_"),
        ("a(?i)b|c", "aB Ab C", "_", "_ Ab _"),
        ("(?U)a+(?-U:b+)", "aabb", "_", "_"),
        ("(?m)^a$", "a\na\r\n", "_", "_\na\r\n"),
        (r"\101\x42\x{43}\<", "ABC<", "_", "_"),
        (r"\p{^Greek}\PL", "αa1", "_", "α_"),
        ("a*", "baaé", "-", "-b-é-"),
        ("", "aé", "-", "-a-é-"),
        ("(a)(b)?", "a", "$1x|${1}x|$2|$$1|$|${1|$01", "|ax||$1|$|${1|"),
        ("(?P<n>a)|(?<n>b)", "ab", "[$n]", "[a][b]"),
    ] {
        let replaced = Regex::new(pattern).unwrap().replace_all(text, template, 100);
        assert_eq!(replaced.as_deref(), Some(expected), "{pattern}");
    }
}

#[test]
fn refuses_what_go_refuses() {
    let patterns = r"( ) [a [] a** a*+ a{2}{3} * (|*) a{1001} (a{100}){11} a{2,1} \1 \e \Z \u0041 \ (?x)a (?=a) (?<!a)
        (?i-) (?P<>a) [z-a] [a-\d] [\b] [[:nope:]] \p{Alphabetic} \x4";
    for pattern in patterns.split_whitespace() {
        assert!(Regex::new(pattern).is_err(), "{pattern}");
    }
    assert!(Regex::new(&format!("{}a{}", "(".repeat(100_000), ")".repeat(100_000))).is_err());
}

#[test]
fn replacing_stops_at_the_limit() {
    assert_eq!(Regex::new(".").unwrap().replace_all("abc", "$0$0", 5), None);
}

#[test]
fn the_cache_compiles_once_and_does_not_grow_without_end() {
    let cache = RegexCache::default();
    let first = cache.get("a+").unwrap();
    assert!(Arc::ptr_eq(&first, &cache.get("a+").unwrap()));
    (0..1000).for_each(|number| drop(cache.get(&number.to_string())));
    assert_eq!(Arc::strong_count(&first), 1);
}
