//! Regular expressions with the syntax and the results of Go's `regexp`.

mod cache;
mod translate;

pub use self::cache::RegexCache;
use crate::PatternError;

/// A compiled expression. Compiling is the costly part, so keep it.
#[derive(Clone, Debug)]
pub struct Regex {
    pattern: Box<str>,
    /// `None` for a pattern that is plain text, which a substring search finds.
    engine: Option<regex::Regex>,
    group_names: Vec<Option<String>>,
}

impl Regex {
    pub fn new(pattern: &str) -> Result<Self, PatternError> {
        if !pattern.contains(|c| r"\.+*?()|[{^$".contains(c)) {
            return Ok(Self { pattern: pattern.into(), engine: None, group_names: Vec::new() });
        }
        let translated = translate::translate(pattern).map_err(|reason| PatternError::new(pattern, reason))?;
        let engine = regex::RegexBuilder::new(&translated.pattern)
            .size_limit(128 << 20)
            .build()
            .map_err(|_| PatternError::new(pattern, "it is too large or too deeply nested"))?;
        Ok(Self { pattern: pattern.into(), engine: Some(engine), group_names: translated.group_names })
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    /// One entry for each capture group, from group 1 on. Several groups may have one name.
    pub fn group_names(&self) -> &[Option<String>] {
        &self.group_names
    }

    /// Whether the pattern matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        self.engine.as_ref().map_or_else(|| text.contains(&*self.pattern), |engine| engine.is_match(text))
    }

    /// The matches that do not overlap, from the left. An empty match right after another match does not count.
    pub fn matches<'a>(&'a self, text: &'a str) -> Box<dyn Iterator<Item = Match<'a>> + 'a> {
        let plain = |(start, text)| Match { start, text, groups: None };
        match &self.engine {
            None => Box::new(text.match_indices(&*self.pattern).map(plain)),
            Some(engine) if self.group_names.is_empty() => {
                Box::new(engine.find_iter(text).map(move |found| plain((found.start(), found.as_str()))))
            }
            Some(engine) => Box::new(engine.captures_iter(text).map(|groups| {
                let whole = groups.get_match();
                Match { start: whole.start(), text: whole.as_str(), groups: Some(groups) }
            })),
        }
    }

    /// Replaces every match with `template`, in which `$1`, `${1}`, `$name` and `${name}` stand for groups and `$$`
    /// for a dollar sign. Gives up once the result is longer than `max_len` bytes.
    pub fn replace_all(&self, text: &str, template: &str, max_len: usize) -> Option<String> {
        let mut replaced = String::with_capacity(text.len());
        let mut copied = 0;
        for found in self.matches(text) {
            replaced.push_str(&text[copied..found.start]);
            copied = found.start + found.text.len();
            let mut rest = template;
            while !rest.is_empty() {
                replaced.push_str(self.next_piece(&mut rest, &found));
                if replaced.len() > max_len {
                    return None;
                }
            }
        }
        replaced.push_str(&text[copied..]);
        Some(replaced)
    }

    /// Takes plain text or one reference from the front of `template`, and gives what it stands for.
    fn next_piece<'a>(&self, template: &mut &'a str, found: &Match<'a>) -> &'a str {
        let Some(reference) = template.strip_prefix('$') else {
            let (plain, rest) = template.split_at(template.find('$').unwrap_or(template.len()));
            *template = rest;
            return plain;
        };
        let (inner, close) = reference.strip_prefix('{').map_or((reference, ""), |inner| (inner, "}"));
        let (name, rest) =
            inner.split_at(inner.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(inner.len()));
        let Some(rest) = rest.strip_prefix(close).filter(|_| !name.is_empty()) else {
            *template = reference.strip_prefix('$').unwrap_or(reference);
            return "$";
        };
        *template = rest;
        match name.parse() {
            Ok(number) if name == "0" || !name.starts_with('0') => found.group(number),
            _ => (1..)
                .zip(&self.group_names)
                .filter(|(_, group)| group.as_deref() == Some(name))
                .find_map(|(number, _)| found.group(number)),
        }
        .unwrap_or_default()
    }
}

impl PartialEq for Regex {
    fn eq(&self, other: &Self) -> bool {
        self.pattern == other.pattern
    }
}

/// One place where a [`Regex`] matched.
pub struct Match<'a> {
    start: usize,
    text: &'a str,
    groups: Option<regex::Captures<'a>>,
}

impl<'a> Match<'a> {
    /// The text of a group, or `None` if it took no part. Group 0 is the whole match.
    pub fn group(&self, number: usize) -> Option<&'a str> {
        if number == 0 { Some(self.text) } else { Some(self.groups.as_ref()?.get(number)?.as_str()) }
    }
}
