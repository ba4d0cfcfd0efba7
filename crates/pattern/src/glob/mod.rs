//! Globs over `/`-separated paths. The dialects differ in how they are read, and share the matcher.

mod parse;

use crate::PatternError;

/// The Go library whose reading of a glob applies. In all of them `*` stays within a name and matches a leading dot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobDialect {
    /// OpenTofu's `fileset`: `?`, `[a-z]`, `[!a]`, `[^a]`, `{a,b}`, and `**` as a whole name for any directories.
    Doublestar,
    /// Terragrunt's `fileset`: the same, but that `[!a]` is not a negation, and `**` is only `*` at the start of a
    /// choice in braces or right after another `**/`.
    DoublestarV1,
    /// Terragrunt's filters and `mark_glob_as_read`: `?`, `[a-z]`, `[!a]`, `{a,b}`, and `**` for any text at all.
    Gobwas,
    /// Terragrunt's `include_in_copy` and `exclude_from_copy`: `**/` for any directories, `{a,b}` of plain text,
    /// and classes. `?` is plain text, and so is a whole pattern that has no `*` or `{`.
    Zglob,
}

/// A parsed glob. Parsing is cheap: no automaton is built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob {
    /// One sequence for each way to choose among the braces.
    alternatives: Vec<Vec<Token>>,
}

impl Glob {
    pub fn new(pattern: &str, dialect: GlobDialect) -> Result<Self, PatternError> {
        let alternatives = parse::parse(pattern, dialect).map_err(|reason| PatternError::new(pattern, reason))?;
        Ok(Self { alternatives })
    }

    /// Whether the whole of `path` matches.
    pub fn is_match(&self, path: &str) -> bool {
        self.alternatives.iter().any(|tokens| match tokens.as_slice() {
            [Token::Text(text)] => path == text,
            [.., Token::Text(text)] if !path.ends_with(text) => false,
            _ => tokens.iter().fold(vec![0], |starts, token| token.ends(path, &starts)).last() == Some(&path.len()),
        })
    }

    /// Whether some path below the directory `dir` could match, so that a walk has to enter it.
    pub fn may_match_below(&self, dir: &str) -> bool {
        let path = if dir.is_empty() || dir.ends_with('/') { dir.to_owned() } else { format!("{dir}/") };
        self.alternatives.iter().any(|tokens| {
            let mut starts = vec![0];
            tokens.iter().any(|token| {
                let runs_past = starts.iter().any(|&start| token.may_run_past(&path[start..]));
                starts = token.ends(&path, &starts);
                runs_past
            })
        })
    }

    /// The only path that matches, when the glob has no wildcards.
    pub fn literal(&self) -> Option<&str> {
        match self.alternatives.as_slice() {
            [tokens] if tokens.len() <= 1 => tokens.first().map_or(Some(""), Token::text),
            _ => None,
        }
    }

    /// The deepest directory that holds every match, where a walk can start. It is empty when a relative glob names
    /// none, and ends with `/` only when it is the root.
    pub fn base_dir(&self) -> &str {
        let mut prefixes = self.alternatives.iter().map(|tokens| tokens.first().and_then(Token::text).unwrap_or(""));
        let first = prefixes.next().unwrap_or("");
        let shared = |other: &str| first.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let common = prefixes.map(shared).min().unwrap_or(first.len());
        first.as_bytes()[..common].iter().rposition(|&byte| byte == b'/').map_or("", |slash| &first[..slash.max(1)])
    }

    /// A pattern that matches `text` and nothing else, to put before a glob.
    pub fn escape(text: &str) -> String {
        text.chars().flat_map(|c| r"\*?[]{},!".contains(c).then_some('\\').into_iter().chain([c])).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    Text(String),
    /// One character.
    Class {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
    /// Any text without a `/`.
    Star,
    /// The same, and without this character. zglob reads `!(ab)` as one of these for `a` and one for `b`.
    StarWithout(char),
    /// Any text.
    Anything,
    /// Nothing, or any text that ends with `/`.
    Directories,
}

impl Token {
    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The offsets in `path` at which this token can end, if it begins at one of `starts`. Both are ascending.
    /// Following all of them at once needs no backtracking.
    fn ends(&self, path: &str, starts: &[usize]) -> Vec<usize> {
        let Some(&first) = starts.first() else { return Vec::new() };
        let offsets = (first..=path.len()).filter(|&offset| path.is_char_boundary(offset));
        let is_start = |offset: usize| starts.binary_search(&offset).is_ok();
        let after_slash = |offset: usize| offset > first && path.as_bytes()[offset - 1] == b'/';
        match self {
            Self::Text(text) => starts
                .iter()
                .filter(|&&start| path[start..].starts_with(text))
                .map(|start| start + text.len())
                .collect(),
            Self::Class { ranges, negated } => {
                let accepts = |c: &char| ranges.iter().any(|(low, high)| (low..=high).contains(&c)) != *negated;
                let end = |&start: &usize| Some(start + path[start..].chars().next().filter(accepts)?.len_utf8());
                starts.iter().filter_map(end).collect()
            }
            Self::Star | Self::StarWithout(_) => {
                let stops = ['/', if let Self::StarWithout(c) = self { *c } else { '/' }];
                let mut reachable = false;
                let still_reachable = |&offset: &usize| {
                    reachable = is_start(offset) || (reachable && !path[..offset].ends_with(stops));
                    reachable
                };
                offsets.filter(still_reachable).collect()
            }
            Self::Anything => offsets.collect(),
            Self::Directories => offsets.filter(|&offset| is_start(offset) || after_slash(offset)).collect(),
        }
    }

    /// Whether this token can take all of `rest`, which is empty or ends with `/`, and then some more.
    fn may_run_past(&self, rest: &str) -> bool {
        match self {
            Self::Text(text) => text.len() > rest.len() && text.starts_with(rest),
            Self::Class { .. } | Self::Star | Self::StarWithout(_) => rest.is_empty(),
            Self::Anything | Self::Directories => true,
        }
    }
}
