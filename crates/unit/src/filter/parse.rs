//! Reads a query: `term | term …`, where a term is `[!] [[N]...] [^] test [...[N]]`.

use std::ops::Range;
use std::path::Path;

use diag::{Diagnostic, SourceFile, Span};
use paths::AbsPath;
use pattern::{Glob, GlobDialect};

use super::{GitRange, Query, Reach, Term, Test};
use crate::ComponentKind;

const ATTRIBUTES: [&str; 5] = ["name", "type", "external", "reading", "source"];
const OPERATORS: [char; 8] = ['!', '|', '=', '{', '}', '[', ']', '^'];

pub(super) fn query(file: &SourceFile, range: Range<usize>) -> Result<Query, Diagnostic> {
    let text = file.text[range.clone()].trim_end();
    let mut parser = Parser { file, rest: text, end: range.start + text.len() };
    let mut terms = vec![parser.term()?];
    while parser.eat("|") {
        terms.push(parser.term()?);
    }
    if !parser.rest.is_empty() {
        let error = Diagnostic::error("The filter goes on after its end", parser.span(parser.rest.len()));
        return Err(error.help("Join terms with `|`, and put a path that holds any of ! | = [ ] ^ in braces."));
    }
    Ok(terms)
}

struct Parser<'a> {
    file: &'a SourceFile,
    rest: &'a str,
    /// Where `rest` ends in the file.
    end: usize,
}

impl<'a> Parser<'a> {
    fn term(&mut self) -> Result<Term, Diagnostic> {
        let mut is_negated = false;
        while self.eat("!") {
            is_negated = !is_negated;
        }
        let has_dependents = self.rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("...");
        let dependents = has_dependents.then(|| {
            let reach = self.reach();
            self.eat("...");
            reach
        });
        let omits_target = self.eat("^");
        let test = self.test()?;
        let dependencies = self.eat("...").then(|| self.reach());
        Ok(Term { is_negated, test, dependents, dependencies, omits_target })
    }

    /// No number, 0 and a number beyond counting all mean no limit.
    fn reach(&mut self) -> Reach {
        let digits = self.rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(self.rest.len());
        self.take(digits).0.parse().ok().filter(|&steps| steps > 0)
    }

    fn test(&mut self) -> Result<Test, Diagnostic> {
        if self.rest.starts_with('{') {
            let (path, span) = self.braced()?;
            return Test::path(path).map_err(|reason| Diagnostic::error(reason, span));
        }
        if self.rest.starts_with('[') {
            return self.git_range().map(Test::Changed);
        }
        let (word, span) = self.word("a name, a path or `attribute=value`")?;
        if self.eat("=") {
            return self.attribute(word, span);
        }
        let is_path = word.contains(std::path::is_separator) || word == "." || word == "..";
        if is_path { Test::path(word) } else { glob(word).map(Test::Name) }
            .map_err(|reason| Diagnostic::error(reason, span))
    }

    fn attribute(&mut self, name: &str, name_span: Span) -> Result<Test, Diagnostic> {
        if !ATTRIBUTES.contains(&name) {
            let error = Diagnostic::error(format!("A filter has no attribute `{name}`"), name_span);
            return Err(error.help(format!("There are {}.", ATTRIBUTES.join(", "))).suggest(name, ATTRIBUTES));
        }
        let (value, span) = self.word("a value")?;
        let test = match (name, value) {
            ("type", "unit") => Ok(Test::Kind(ComponentKind::Unit)),
            ("type", "stack") => Ok(Test::Kind(ComponentKind::Stack)),
            ("type", _) => Err("`type` is either `unit` or `stack`".to_owned()),
            ("external", _) => {
                value.parse().map(Test::External).map_err(|_| "`external` is either `true` or `false`".into())
            }
            ("reading", _) => Test::reading(value),
            ("source", _) => glob(value).map(Test::Source),
            _ => glob(value).map(Test::Name),
        };
        test.map_err(|reason| Diagnostic::error(reason, span))
    }

    /// `[from...to]`, or `[from]` up to `HEAD`.
    fn git_range(&mut self) -> Result<GitRange, Diagnostic> {
        let end = self.rest.find(']').ok_or_else(|| Diagnostic::error("This `[` is never closed", self.span(1)))?;
        let (text, span) = self.take(end + 1);
        let (from, to) = text[1..end].split_once("...").unwrap_or((&text[1..end], "HEAD"));
        if from.trim().is_empty() || to.trim().is_empty() {
            return Err(Diagnostic::error("A commit is missing", span).help("Write `[main...HEAD]`, or `[main]`."));
        }
        Ok(GitRange { from: Some(from.trim().to_owned()), to: to.trim().to_owned(), changes: None })
    }

    /// What stands between a `{` and its `}`.
    fn braced(&mut self) -> Result<(&'a str, Span), Diagnostic> {
        let mut depth = 0;
        let closes = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        };
        let end = self.rest.find(closes).ok_or_else(|| Diagnostic::error("This `{` is never closed", self.span(1)))?;
        let (text, span) = self.take(end + 1);
        match text[1..end].trim() {
            "" => Err(Diagnostic::error("There is no path in these braces", span)),
            path => Ok((path, span)),
        }
    }

    /// Everything up to the next operator. It may hold spaces.
    fn word(&mut self, expected: &str) -> Result<(&'a str, Span), Diagnostic> {
        let word = self.rest.split(OPERATORS).next().and_then(|text| text.split("...").next()).unwrap_or_default();
        match word.trim_end().len() {
            0 => Err(Diagnostic::error(format!("The filter needs {expected} here"), self.span(self.rest.len().min(1)))),
            length => Ok(self.take(length)),
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let is_next = self.rest.starts_with(token);
        if is_next {
            self.take(token.len());
        }
        is_next
    }

    fn take(&mut self, length: usize) -> (&'a str, Span) {
        let (span, (taken, rest)) = (self.span(length), self.rest.split_at(length));
        self.rest = rest.trim_start();
        (taken, span)
    }

    /// Of the next `length` bytes.
    fn span(&self, length: usize) -> Span {
        let start = self.end - self.rest.len();
        Span { file: self.file.id, start: start as u32, end: (start + length) as u32 }
    }
}

impl Test {
    pub(super) fn path(written: &str) -> Result<Self, String> {
        path_glob(written).map(if Path::new(written).is_absolute() { Self::AbsolutePath } else { Self::RelativePath })
    }

    pub(super) fn dir(dir: &AbsPath) -> Result<Self, String> {
        glob(&Glob::escape(dir.as_str())).map(Self::AbsolutePath)
    }

    pub(super) fn reading(written: &str) -> Result<Self, String> {
        path_glob(written).map(Self::Reading)
    }
}

/// On Windows `\` separates, as in Terragrunt, and so cannot escape.
fn path_glob(written: &str) -> Result<Glob, String> {
    let path = written.replace(std::path::MAIN_SEPARATOR, "/");
    glob(&if Path::new(&path).is_absolute() { paths::clean_absolute(&path) } else { paths::clean(&path) })
}

fn glob(written: &str) -> Result<Glob, String> {
    Glob::new(written, GlobDialect::Gobwas).map_err(|error| error.to_string())
}
