use terrane_pattern::Glob;
use terrane_pattern::GlobDialect::{Doublestar, DoublestarV1, Gobwas, Zglob};

#[test]
fn each_dialect_matches_in_its_own_way() {
    for (dialect, pattern, matching, others) in [
        (Doublestar, "*.tf", "a.tf .tf é.tf", "a/b.tf a.tfx"),
        (Doublestar, "a/**/*.tf", "a/b.tf a/b/c/d.tf", "ab.tf b/a/c.tf"),
        (Doublestar, "a/**", "a/b a/b/c", "a ab"),
        (Doublestar, "a**/b", "a/b ax/b", "a/x/b"),
        (Doublestar, "{a,b/{c,**}}/?", "a/é b/c/x b/x b/y/z/x", "a/xy c/x"),
        (Doublestar, r"x[!a-c]\*", "xd*", "xa* x/* xdd"),
        (DoublestarV1, "[!a]", "! a", "b"),
        (DoublestarV1, "{**/a,b/**}", "x/a b/c/d", "a x/y/a"),
        (DoublestarV1, "**/**/a", "x/a x/y/a", "a"),
        (Gobwas, "a/**/b", "a/b a/x/b a/x/y/b", "ab"),
        (Gobwas, "a/**/*.tf", "a/x/b.tf", "a/b.tf"),
        (Gobwas, "a**", "a ab/c", "b"),
        (Gobwas, "{*.tf,**/*.tf}", "a.tf a/b/c.tf", "a"),
        (Gobwas, "[^a][!a-c]", "^d ad", "bd aa"),
        (Zglob, "a/**/*.{tf,json}", "a/b.tf a/b/c.json", "a/b.hcl"),
        (Zglob, "a/**", "a/b", "a/b/c"),
        (Zglob, "?[ab]*", "?a ?bc", "xa"),
        (Zglob, "*/!(a).tf", "x/b.tf", "x/a.tf x/ba.tf"),
        (Zglob, "[ab]", "[ab]", "a"),
    ] {
        let glob = Glob::new(pattern, dialect).unwrap();
        for path in matching.split(' ') {
            assert!(glob.is_match(path), "{pattern} should match {path}");
            assert!(path.starts_with(glob.base_dir()), "{pattern} should start above {path}");
            assert!(path.match_indices('/').all(|(end, _)| glob.may_match_below(&path[..end])), "{pattern}: {path}");
        }
        others.split(' ').for_each(|path| assert!(!glob.is_match(path), "{pattern} should not match {path}"));
    }
}

#[test]
fn tells_a_walk_where_to_go() {
    let glob = |pattern: &str| Glob::new(pattern, Doublestar).unwrap();
    for (pattern, base) in [("a/b/*.tf", "a/b"), ("a/{b/c,d}/*", "a"), ("*/a", ""), ("/a*", "/"), ("a/b", "a")] {
        assert_eq!(glob(pattern).base_dir(), base, "{pattern}");
    }
    assert!(!glob("a/*/c").may_match_below("b") && !glob("a/*/c").may_match_below("a/b/c"));
    assert_eq!(glob(&Glob::escape("a[1]/{b}*")).literal(), Some("a[1]/{b}*"));
    assert_eq!(glob("a*").literal(), None);
}

#[test]
fn refuses_broken_and_explosive_globs() {
    for pattern in ["[a", "[]", "{a", "a}", "a\\", &"{a,b}".repeat(40), &"{".repeat(100_000)] {
        assert!(Glob::new(pattern, Doublestar).is_err(), "{pattern}");
    }
    assert!(!Glob::new(&"*a".repeat(50), Gobwas).unwrap().is_match(&"a".repeat(49)));
}
