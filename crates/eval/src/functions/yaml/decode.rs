//! Reads one YAML document into a value.
//!
//! OpenTofu reads YAML 1.1 as libyaml does, which takes many files that a parser of YAML 1.2 refuses, such as a
//! bracketed list or a quoted string whose later lines are not indented.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use value::{Entry, MAX_DEPTH, Value};

use super::resolve::{CORE_PREFIX, Scalar, Style};
use super::scanner::Scanner;
use crate::function::{Error, Result};

/// How far a key's `:` may be from its start.
const MAX_KEY_LENGTH: usize = 1024;

pub(crate) fn decode(text: &str) -> Result<Value> {
    let mut text = Cow::Borrowed(text.strip_prefix('\u{feff}').unwrap_or(text));
    if !text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        text = text.replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n").into();
        let is_refused = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
        if let Some(line) = text.lines().position(|line| line.contains(is_refused)) {
            return Err(Error::argument(
                0,
                format!("invalid YAML at line {}: a control character must be escaped", line + 1),
            ));
        }
    }
    let input = Scanner::new(&text);
    Decoder { input, anchors: FxHashMap::default(), tag_prefixes: Vec::new(), depth: 0, size: 0 }.document()
}

struct Decoder<'a> {
    input: Scanner<'a>,
    /// `None` while the anchored value is still being read.
    anchors: FxHashMap<&'a str, Option<Value>>,
    tag_prefixes: Vec<(&'a str, &'a str)>,
    depth: usize,
    /// That of the aliases, and the least for each other value.
    size: usize,
}

/// The anchor and the tag that may come before a node.
#[derive(Clone, Copy, Default)]
struct Properties<'a> {
    anchor: Option<&'a str>,
    tag: Option<&'a str>,
}

/// A node, before it is known whether it is a key.
enum Node<'a> {
    Scalar(Properties<'a>, Cow<'a, str>, Style),
    Other(Value),
}

impl<'a> Decoder<'a> {
    fn document(mut self) -> Result<Value> {
        self.input.skip_space()?;
        let has_directives = self.directives()?;
        if self.input.at_marker("---") {
            self.input.skip_indicator(3, false)?;
        } else if has_directives || self.input.at_document_end() {
            return self.input.fail("there is no document; an empty one is written `---`");
        }
        let value = self.block_value(-1, false)?;
        while self.input.at_marker("...") {
            self.input.skip_indicator(3, false)?;
        }
        match self.input.peek() {
            0 => Ok(value),
            _ if self.input.at_marker("---") => self.input.fail("a second document starts, but only one is allowed"),
            _ => self.input.fail("this does not fit what comes before; check the indentation and the quotes"),
        }
    }

    fn directives(&mut self) -> Result<bool> {
        let start = self.input.position;
        while self.input.column() == 0 && self.input.peek() == b'%' {
            let words = self.input.take_line().split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
            match words.collect::<Vec<_>>()[..] {
                ["%YAML", "1.1"] => {}
                ["%TAG", handle, prefix] => self.tag_prefixes.push((handle, prefix)),
                _ => return self.input.fail("the only directives are `%YAML 1.1` and `%TAG`"),
            }
            self.input.skip_space()?;
        }
        Ok(self.input.position > start)
    }

    fn block_value(&mut self, indent: isize, in_mapping: bool) -> Result<Value> {
        let node = self.block_node(indent, in_mapping, Properties::default())?;
        self.value(node)
    }

    /// Reads what belongs to a collection at `indent`. A mapping's list may stand at the mapping's own indentation.
    /// `outer` holds the properties from earlier lines.
    fn block_node(&mut self, indent: isize, in_mapping: bool, outer: Properties<'a>) -> Result<Node<'a>> {
        let (column, start, may_open) = (self.input.column(), self.input.position, self.input.may_open_block);
        let at_entry = self.input.at_indicator(b'-');
        let may_be_flush = at_entry && in_mapping || matches!(self.input.peek(), b'|' | b'>');
        if self.input.at_document_end() || column < indent || (column == indent && !may_be_flush) {
            return Ok(Node::Scalar(outer, "".into(), Style::Plain));
        }
        if may_open && at_entry {
            return self.collection(outer, "seq", |this| this.block_sequence(column));
        }
        if may_open && self.input.at_indicator(b'?') {
            return self.collection(outer, "map", |this| this.block_mapping(column, None));
        }
        let own = self.properties()?;
        if self.input.line_start > start {
            let both = self.combine(outer, own)?;
            return self.block_node(indent, in_mapping, both);
        }
        if matches!(self.input.peek(), b'[' | b'{' | b'*') {
            let both = self.combine(outer, own)?;
            return self.content(indent, both);
        }
        match self.content(indent, own)? {
            key if may_open && self.at_colon_after(start) => {
                self.collection(outer, "map", |this| this.block_mapping(column, Some(key)))
            }
            Node::Scalar(_, text, style) => Ok(Node::Scalar(self.combine(outer, own)?, text, style)),
            other => Ok(other),
        }
    }

    fn block_sequence(&mut self, indent: isize) -> Result<Value> {
        let mut elements = Vec::new();
        while self.continues(indent)? && self.input.at_indicator(b'-') {
            self.input.skip_indicator(1, true)?;
            elements.push(self.block_value(indent, false)?);
        }
        Ok(Value::tuple(elements))
    }

    fn block_mapping(&mut self, indent: isize, mut first_key: Option<Node<'a>>) -> Result<Value> {
        let mut entries = Vec::new();
        while first_key.is_some() || self.continues(indent)? {
            let is_explicit = first_key.is_none() && self.input.at_indicator(b'?');
            let key = match first_key.take() {
                Some(key) => key,
                None if is_explicit => {
                    self.input.skip_indicator(1, true)?;
                    self.block_node(indent, true, Properties::default())?
                }
                None => self.implicit_key(indent)?,
            };
            let has_value = !is_explicit || (self.continues(indent)? && self.input.at_indicator(b':'));
            self.entry(&mut entries, key, |this| {
                if !has_value {
                    return Ok(Value::NULL);
                }
                this.input.skip_indicator(1, is_explicit)?;
                this.block_value(indent, true)
            })?;
        }
        Ok(Value::object(entries))
    }

    fn implicit_key(&mut self, indent: isize) -> Result<Node<'a>> {
        let (start, line_start) = (self.input.position, self.input.line_start);
        let key = self.inline_node(indent)?;
        if !self.at_colon_after(start) {
            (self.input.position, self.input.line_start) = (start, line_start);
            return self.input.fail("a key and a `:` were expected");
        }
        Ok(key)
    }

    /// Whether the block collection at `indent` has another line.
    fn continues(&self, indent: isize) -> Result<bool> {
        if self.input.at_document_end() || self.input.column() < indent {
            Ok(false)
        } else if self.input.column() == indent && self.input.may_open_block {
            Ok(true)
        } else {
            self.input.fail("this does not fit what comes before; check the indentation and the quotes")
        }
    }

    /// Whether a `:` here makes a key of what began at `start`.
    fn at_colon_after(&self, start: usize) -> bool {
        let is_short = |key: &str| key.len() <= MAX_KEY_LENGTH || key.chars().count() <= MAX_KEY_LENGTH;
        self.input.at_indicator(b':') && self.input.line_start <= start && is_short(self.input.since(start))
    }

    /// Reads `[ ]` or `{ }`. An entry of a list may be a single pair.
    fn flow(&mut self, indent: isize, close: u8) -> Result<Value> {
        let was_in_flow = std::mem::replace(&mut self.input.in_flow, true);
        let (mut elements, mut entries) = (Vec::new(), Vec::new());
        self.input.skip_indicator(1, false)?;
        while self.input.peek() != close {
            let is_explicit = self.input.eat(b'?');
            self.input.skip_space()?;
            let start = self.input.position;
            let node = self.inline_node(indent)?;
            let has_value = if is_explicit { self.input.peek() == b':' } else { self.at_colon_after(start) };
            if close == b']' && !has_value && !is_explicit {
                elements.push(self.value(node)?);
            } else {
                self.entry(
                    &mut entries,
                    node,
                    |this| if has_value { this.flow_value(indent) } else { Ok(Value::NULL) },
                )?;
                if close == b']' {
                    elements.push(Value::object(std::mem::take(&mut entries)));
                }
            }
            match self.input.peek() {
                b',' => self.input.skip_indicator(1, false)?,
                next if next == close => {}
                _ => return self.input.fail(format!("`,` or `{}` was expected", char::from(close))),
            }
        }
        self.input.in_flow = was_in_flow;
        self.input.skip_indicator(1, false)?;
        Ok(if close == b']' { Value::tuple(elements) } else { Value::object(entries) })
    }

    fn flow_value(&mut self, indent: isize) -> Result<Value> {
        self.input.skip_indicator(1, false)?;
        if matches!(self.input.peek(), b',' | b']' | b'}') {
            return Ok(Value::NULL);
        }
        let node = self.inline_node(indent)?;
        self.value(node)
    }

    fn inline_node(&mut self, indent: isize) -> Result<Node<'a>> {
        let properties = self.properties()?;
        self.content(indent, properties)
    }

    /// Reads any node but a block collection, and the space after it.
    fn content(&mut self, indent: isize, properties: Properties<'a>) -> Result<Node<'a>> {
        let is_bare = properties.anchor.is_none() && properties.tag.is_none();
        let at_end = self.input.at_document_end();
        let (text, style) = match self.input.peek() {
            b'[' => return self.collection(properties, "seq", |this| this.flow(indent, b']')),
            b'{' => return self.collection(properties, "map", |this| this.flow(indent, b'}')),
            b'*' if is_bare => return self.alias().map(Node::Other),
            b'"' | b'\'' => (self.input.quoted()?, Style::Quoted),
            b'|' | b'>' if !self.input.in_flow => (self.input.block(indent)?.into(), Style::Block),
            next if !is_bare && (at_end || b",]}".contains(&next) || self.input.at_indicator(b':')) => {
                ("".into(), Style::Plain)
            }
            _ if at_end => return self.input.fail("the document ends inside brackets"),
            _ => (self.input.plain(indent)?, Style::Plain),
        };
        self.input.skip_space()?;
        Ok(Node::Scalar(properties, text, style))
    }

    /// Outside brackets, stops at the end of the line: what is on the next may belong to a key.
    fn properties(&mut self) -> Result<Properties<'a>> {
        let mut properties = Properties::default();
        let line_start = self.input.line_start;
        while self.input.in_flow || self.input.line_start == line_start {
            match self.input.peek() {
                b'&' if properties.anchor.is_none() => properties.anchor = Some(self.input.anchor()?),
                b'!' if properties.tag.is_none() => properties.tag = Some(self.core_tag()?),
                _ => break,
            }
        }
        Ok(properties)
    }

    fn combine(&self, outer: Properties<'a>, own: Properties<'a>) -> Result<Properties<'a>> {
        if outer.anchor.and(own.anchor).or(outer.tag.and(own.tag)).is_some() {
            return self.input.fail("a value has two anchors or two tags");
        }
        Ok(Properties { anchor: outer.anchor.or(own.anchor), tag: outer.tag.or(own.tag) })
    }

    /// Reads a tag, and gives its name among YAML's own, such as `str`. No other tag has a meaning.
    fn core_tag(&mut self) -> Result<&'a str> {
        let written = self.input.tag()?;
        let verbatim = written.strip_prefix("!<").and_then(|uri| uri.strip_suffix('>')?.strip_prefix(CORE_PREFIX));
        let (handle, name) = written.split_at(written.rfind('!').unwrap_or(0) + 1);
        let declared = self.tag_prefixes.iter().find(|(declared, _)| *declared == handle);
        let is_core = declared.map_or(handle == "!!", |(_, prefix)| *prefix == CORE_PREFIX);
        verbatim
            .or(is_core.then_some(name))
            .map_or_else(|| self.input.fail(format!("the tag {written} is not known")), Ok)
    }

    fn alias(&mut self) -> Result<Value> {
        let name = self.input.anchor()?;
        let value = match self.anchors.get(name) {
            Some(Some(value)) => value.clone(),
            Some(None) => return self.input.fail(format!("*{name} is used inside the value that it names")),
            None => return self.input.fail(format!("no anchor &{name} comes before")),
        };
        self.grow(value.size())?;
        self.check_depth(value.depth())?;
        Ok(value)
    }

    fn collection(
        &mut self,
        properties: Properties<'a>,
        tag: &str,
        read: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Node<'a>> {
        if let Some(other) = properties.tag.filter(|written| *written != tag) {
            return self.input.fail(format!("a !!{tag} cannot be read as !!{other}"));
        }
        self.check_depth(1)?;
        self.anchors.extend(properties.anchor.map(|name| (name, None)));
        self.depth += 1;
        let value = read(self)?;
        self.depth -= 1;
        self.anchors.extend(properties.anchor.map(|name| (name, Some(value.clone()))));
        Ok(Node::Other(value))
    }

    fn check_depth(&self, more: usize) -> Result<()> {
        if self.depth + more > MAX_DEPTH { Err(Error::TooDeep) } else { Ok(()) }
    }

    fn grow(&mut self, size: usize) -> Result<()> {
        self.size += size;
        Error::check_size(self.size)
    }

    fn value(&mut self, node: Node<'a>) -> Result<Value> {
        self.grow(Value::BASE_SIZE)?;
        match node {
            Node::Other(value) => Ok(value),
            Node::Scalar(Properties { anchor, tag }, text, style) => {
                let value = Scalar { text: &text, tag, style }.value().or_else(|reason| self.input.fail(reason))?;
                self.anchors.extend(anchor.map(|name| (name, Some(value.clone()))));
                Ok(value)
            }
        }
    }

    /// Adds a pair or, for the key `<<`, all the pairs of its value. Whatever comes later wins.
    fn entry(
        &mut self,
        entries: &mut Vec<Entry>,
        key: Node<'a>,
        read_value: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<()> {
        let Node::Scalar(Properties { tag, .. }, text, style) = key else {
            return self.input.fail("a key must be a string, a number or a bool");
        };
        let key = Scalar { text: &text, tag, style }.key().or_else(|reason| self.input.fail(reason))?;
        let value = read_value(self)?;
        match value.entries() {
            _ if key != "<<" || tag.is_some() => entries.push((key, value)),
            Some(merged) => entries.extend_from_slice(merged),
            None => return self.input.fail(format!("`<<` merges one mapping, not {}", value.describe())),
        }
        Ok(())
    }
}
