use terrane_source::{Constraint, Version};

#[test]
fn constraints() {
    for (constraint, allowed, refused) in [
        ("1.2", "1.2.0 v1.2+build", "1.2.1 1.2.0-rc"),
        (">= 1.2, <2, != 1.5.0", "1.2 1.99.3", "1.1.9 2.0.0 1.5 1.6.0-beta"),
        ("~> 1.2", "1.2.0 1.9.9", "1.1.0 2.0.0"),
        ("~> 1.2.3", "1.2.3 1.2.10", "1.2.2 1.3.0"),
        ("~> 1", "1.0.0 7.0.0", "0.9.0"),
        ("> 1.0.0-rc.a", "1.0.0-rc 1.0.0-rc.b", "1.0.0-rc.1"),
        ("> 1.0.0-rc.2", "1.0.0-rc.10 1.0.0-rc.2.1 1.0.0", "1.0.0-rc.1 1.0.0-beta 1.1.0-rc.3"),
    ] {
        let parsed: Constraint = constraint.parse().unwrap();
        for (versions, expected) in [(allowed, true), (refused, false)] {
            for version in versions.split(' ') {
                assert_eq!(parsed.allows(&version.parse().unwrap()), expected, "{version} {constraint}");
            }
        }
    }
}

#[test]
fn malformed_text_is_refused() {
    for text in ["", "1.", "1..2", "x1", "1.2.3-a..b", "1+", "99999999999999999999"] {
        assert!(text.parse::<Version>().is_err(), "{text}");
    }
    assert!("1.2beta".parse::<Version>().is_ok() && Version::parse_semver("1.2beta").is_err());
    assert!(">= 1,".parse::<Constraint>().is_err() && "^1".parse::<Constraint>().is_err());
}

#[test]
fn an_upper_bound_is_told_from_a_lower_one() {
    let reached = |constraint: &str| constraint.parse::<Constraint>().unwrap().is_reached_by(&Version::new(1, 0, 6));
    assert!(reached("~> 0.58.0") && reached(">= 0.50, < 0.60") && reached("0.58.1"));
    assert!(!reached(">= 1.1") && !reached("~> 1.2"));
}
