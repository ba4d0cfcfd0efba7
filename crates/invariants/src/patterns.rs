use diag::Sources;
use pattern::{Glob, GlobDialect, Regex};
use unit::Filters;

use crate::{check_diagnostics, halves, nowhere};

/// As a query and as a file of them, it is refused at a place in it, or can be applied.
pub fn filter(text: &str) {
    let (sources, root, mut filters) = (Sources::default(), nowhere(), Filters::default());
    check_diagnostics(filters.add_query(text, &sources).err().as_slice(), &sources);
    let errors = filters.add_file(&root.join("filters"), text, false, &sources).err();
    check_diagnostics(&errors.unwrap_or_default(), &sources);
    filters.selects_file(&root.join("prod/app"), &root);
}

/// A glob on the first line, and then a path. What a walk leaves out holds no match.
pub fn glob(text: &str) {
    let (pattern, path) = halves(text);
    for dialect in [GlobDialect::Doublestar, GlobDialect::DoublestarV1, GlobDialect::Gobwas, GlobDialect::Zglob] {
        let Some(glob) = Glob::new(pattern, dialect).ok().filter(|glob| glob.is_match(path)) else { continue };
        assert!(path.starts_with(glob.base_dir()), "{dialect:?}");
        assert!(glob.literal().is_none_or(|only| only == path), "{dialect:?}");
        if path.split('/').all(|name| !name.is_empty()) {
            assert!(path.match_indices('/').all(|(end, _)| glob.may_match_below(&path[..end])), "{dialect:?}");
        }
    }
    assert!(Glob::new(&Glob::escape(path), GlobDialect::Doublestar).unwrap().is_match(path));
}

/// A regular expression on the first line, and then a text. Testing, finding and replacing agree.
pub fn regex(text: &str) {
    let (pattern, text) = halves(text);
    let Ok(regex) = Regex::new(pattern) else { return };
    assert_eq!(regex.is_match(text), regex.matches(text).next().is_some());
    assert_eq!(regex.replace_all(text, "${0}", usize::MAX).as_deref(), Some(text));
    regex.replace_all(text, text, 1 << 16);
}
