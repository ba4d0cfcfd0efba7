use source::{Constraint, ModuleSource, Source, Version};

use crate::{halves, nowhere};

const PASSWORD: &str = "hunter2pw";

/// No subdirectory leads out of its package, and a password is not shown, whatever follows the host.
pub fn source(text: &str) {
    shown(text);
    assert_eq!(diag::mask(text).len(), text.len());
    if let Ok(source) = Source::parse(text, &nowhere()) {
        assert!(!source.subdir.split('/').any(|name| name == ".."), "{source}");
    }
    let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
    for scheme in ["https", "git::ssh"] {
        let shown = shown(&format!("{scheme}://user:{PASSWORD}@example.com/{rest}"));
        assert!(text.contains(PASSWORD) || !shown.contains(PASSWORD), "{shown}");
    }
}

/// Every way in which an address, or its refusal, is printed.
fn shown(text: &str) -> String {
    let unit = Source::parse(text, &nowhere()).map(|source| format!("{source} {source:?}"));
    let call = ModuleSource::parse(text).map(|source| format!("{source} {source:?}"));
    [unit, call].map(|result| result.unwrap_or_else(|error| error.to_string())).join("\n")
}

/// A constraint on the first line, and a version on each of the others. Versions read back as they print, and have one
/// order.
pub fn constraint(text: &str) {
    let (constraint, versions) = halves(text);
    let constraint = constraint.parse::<Constraint>();
    let versions: Vec<Version> = versions.lines().filter_map(|line| line.parse().ok()).take(4).collect();
    for a in &versions {
        assert_eq!(a.with_metadata().parse::<Version>().ok().as_ref(), Some(a));
        assert!(format!("= {a}").parse::<Constraint>().unwrap().allows(a));
        if let Ok(constraint) = &constraint {
            assert!(!constraint.allows(a) || constraint.is_reached_by(a), "{constraint} and {a}");
        }
        for b in &versions {
            assert_eq!(a.cmp(b), b.cmp(a).reverse(), "{a} and {b}");
            assert!(versions.iter().all(|c| a > b || b > c || a <= c), "{versions:?}");
        }
    }
}
