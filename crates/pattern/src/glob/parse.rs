//! Reads a glob of any dialect into sequences of tokens, one for each way to choose among its braces.

use super::{GlobDialect, Token};
use crate::Cursor;

const MAX_ALTERNATIVES: usize = 4096;
const MAX_NESTING: usize = 32;

type Alternatives = Vec<Vec<Token>>;

pub(super) fn parse(pattern: &str, dialect: GlobDialect) -> Result<Alternatives, String> {
    if dialect == GlobDialect::Zglob && !pattern.contains(['*', '{']) {
        return Ok(vec![vec![Token::Text(pattern.to_owned())]]);
    }
    let alternatives = Parser { input: Cursor(pattern), dialect }.sequence(0)?;
    Ok(match dialect {
        GlobDialect::Doublestar | GlobDialect::DoublestarV1 => {
            alternatives.iter().map(|tokens| resolve_double_stars(tokens, dialect)).collect()
        }
        GlobDialect::Gobwas | GlobDialect::Zglob => alternatives,
    })
}

struct Parser<'a> {
    input: Cursor<'a>,
    dialect: GlobDialect,
}

impl Parser<'_> {
    /// Reads up to the end of the pattern or, within `depth` braces, up to the next `,` or `}`.
    fn sequence(&mut self, depth: usize) -> Result<Alternatives, String> {
        let mut alternatives = vec![Vec::new()];
        while let Some(next) = self.input.peek().filter(|&c| depth == 0 || !matches!(c, ',' | '}')) {
            self.input.take();
            let choices = match next {
                '{' => self.braces(depth + 1)?,
                '!' if self.dialect == GlobDialect::Zglob && self.input.eat("(") => {
                    let excluded = self.input.until(")").ok_or("a `!(` is never closed")?;
                    vec![excluded.chars().map(Token::StarWithout).collect()]
                }
                _ => {
                    let token = self.token(next)?;
                    alternatives.iter_mut().for_each(|tokens| append(tokens, &token));
                    continue;
                }
            };
            check_count(alternatives.len() * choices.len())?;
            alternatives =
                alternatives.iter().flat_map(|head| choices.iter().map(|tail| concat(head.clone(), tail))).collect();
        }
        if self.dialect == GlobDialect::Gobwas
            && let [only] = alternatives.as_slice()
        {
            alternatives.extend(overlaps(only));
        }
        Ok(alternatives)
    }

    fn braces(&mut self, depth: usize) -> Result<Alternatives, String> {
        const UNCLOSED: &str = "a `{` is never closed";
        if self.dialect == GlobDialect::Zglob {
            let choices = self.input.until("}").ok_or(UNCLOSED)?;
            return Ok(choices.split(',').map(|text| vec![Token::Text(text.to_owned())]).collect());
        }
        if depth > MAX_NESTING {
            return Err(format!("its braces are nested more than {MAX_NESTING} deep"));
        }
        let mut choices = Vec::new();
        loop {
            if self.dialect == GlobDialect::DoublestarV1 && self.input.0.starts_with("**") {
                self.input.take();
            }
            choices.extend(self.sequence(depth)?);
            check_count(choices.len())?;
            match self.input.take() {
                Some(',') => {}
                None if self.dialect != GlobDialect::Gobwas => return Err(UNCLOSED.into()),
                _ => return Ok(choices),
            }
        }
    }

    fn token(&mut self, first: char) -> Result<Token, String> {
        use GlobDialect::{Gobwas, Zglob};
        Ok(match first {
            '*' if self.dialect == Gobwas && self.input.eat("*") => Token::Anything,
            '*' if self.dialect == Zglob && self.input.eat("*/") => Token::Directories,
            '*' => Token::Star,
            '?' if self.dialect != Zglob => Token::Class { ranges: vec![('/', '/')], negated: true },
            '[' => self.class()?,
            '}' if self.dialect == GlobDialect::Doublestar => return Err("a `}` closes nothing".into()),
            '\\' => Token::Text(self.input.take().ok_or("it ends with a backslash")?.into()),
            c => Token::Text(c.into()),
        })
    }

    fn class(&mut self) -> Result<Token, String> {
        let negated = match self.dialect {
            GlobDialect::Doublestar => self.input.eat("!") || self.input.eat("^"),
            GlobDialect::Gobwas => self.input.eat("!"),
            GlobDialect::DoublestarV1 | GlobDialect::Zglob => self.input.eat("^"),
        };
        let mut ranges = Vec::new();
        while !self.input.eat("]") {
            let low = self.class_member()?;
            // gobwas takes either one range or a list of characters.
            let may_be_range = self.dialect != GlobDialect::Gobwas || ranges.is_empty();
            let is_range = may_be_range && !self.input.0.starts_with("-]") && self.input.eat("-");
            ranges.push((low, if is_range { self.class_member()? } else { low }));
            if is_range && self.dialect == GlobDialect::Gobwas && self.input.peek() != Some(']') {
                return Err("a class holds either one range or a list of characters".into());
            }
        }
        if ranges.is_empty() {
            return Err("a class is empty".into());
        }
        if negated && matches!(self.dialect, GlobDialect::Doublestar | GlobDialect::DoublestarV1) {
            ranges.push(('/', '/'));
        }
        Ok(Token::Class { ranges, negated })
    }

    fn class_member(&mut self) -> Result<char, String> {
        self.input.eat("\\");
        self.input.take().ok_or_else(|| "a `[` is never closed".into())
    }
}

fn check_count(alternatives: usize) -> Result<(), String> {
    if alternatives > MAX_ALTERNATIVES {
        return Err(format!("its braces give more than {MAX_ALTERNATIVES} alternatives"));
    }
    Ok(())
}

/// Keeps adjacent text in one token.
fn append(tokens: &mut Vec<Token>, token: &Token) {
    match (tokens.last_mut(), token) {
        (_, Token::Text(more)) if more.is_empty() => {}
        (Some(Token::Text(text)), Token::Text(more)) => text.push_str(more),
        _ => tokens.push(token.clone()),
    }
}

fn concat(mut head: Vec<Token>, tail: &[Token]) -> Vec<Token> {
    tail.iter().for_each(|token| append(&mut head, token));
    head
}

/// gobwas tests `text**text` as a prefix and a suffix, which may overlap. That is why `a/**/b` matches `a/b`, while
/// `a/**/*.tf` does not match `a/b.tf`.
fn overlaps(tokens: &[Token]) -> Alternatives {
    let [Token::Text(prefix), Token::Anything, Token::Text(suffix)] = tokens else { return Vec::new() };
    (1..=suffix.len())
        .filter_map(|shared| suffix.split_at_checked(shared))
        .filter(|(shared, _)| prefix.ends_with(shared))
        .map(|(_, rest)| vec![Token::Text(format!("{prefix}{rest}"))])
        .collect()
}

/// Gives two stars their meaning where they make up a whole name. Elsewhere they are no more than one.
fn resolve_double_stars(mut tokens: &[Token], dialect: GlobDialect) -> Vec<Token> {
    let mut resolved: Vec<Token> = Vec::new();
    loop {
        let starts_name = match resolved.last() {
            None => true,
            Some(Token::Directories) => dialect == GlobDialect::Doublestar,
            Some(token) => token.text().is_some_and(|text| text.ends_with('/')),
        };
        match tokens {
            [] => return resolved,
            [Token::Star, Token::Star] if starts_name => return concat(resolved, &[Token::Anything]),
            [Token::Star, Token::Star, Token::Text(text), rest @ ..] if starts_name && text.starts_with('/') => {
                resolved.push(Token::Directories);
                append(&mut resolved, &Token::Text(text[1..].to_owned()));
                tokens = rest;
            }
            [token, rest @ ..] => {
                append(&mut resolved, token);
                tokens = rest;
            }
        }
    }
}
