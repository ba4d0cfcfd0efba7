//! HCL's JSON syntax, lowered to the same tree as the native one.

mod reader;

use diag::{Diagnostic, Diagnostics, SourceFile, Span};
use rustc_hash::FxHashMap;

use self::reader::{Json, JsonString, Node, Property};
use crate::ast::{Attribute, Block, Body, Expr, ExprKind, Label, Name, ObjectItem, ObjectKey};
use crate::limits;
use crate::parser::{self, Origin};
use crate::text::normalize;

pub fn parse_json(file: &SourceFile, schema: &JsonSchema<'_>) -> (Body, Diagnostics) {
    limits::within_limits(file, Body::default, || {
        let span = Span { file: file.id, start: 0, end: file.text.len() as u32 };
        let mut lowering = Lowering { diagnostics: Vec::new() };
        match reader::read(file) {
            Ok(root) => {
                let body = Body { span, ..lowering.body(&root, schema, 0) };
                (body, parser::in_source_order(lowering.diagnostics))
            }
            Err(mistake) => (Body { span, ..Body::default() }, Diagnostics::from(*mistake)),
        }
    })
}

/// What JSON cannot say about a body. A name that is not one of its blocks is an attribute.
#[derive(Clone, Copy)]
pub struct JsonSchema<'a> {
    pub blocks: &'a [JsonBlock<'a>],
    /// Given an attribute's name, how to read the strings in its value.
    pub strings: fn(&str) -> JsonStrings,
}

impl<'a> JsonSchema<'a> {
    pub const ATTRIBUTES: Self = Self::new(&[]);

    /// A body whose strings are all templates.
    pub const fn new(blocks: &'a [JsonBlock<'a>]) -> Self {
        Self { blocks, strings: |_| JsonStrings::Templates }
    }
}

#[derive(Clone, Copy)]
pub struct JsonBlock<'a> {
    pub kind: &'a str,
    pub labels: usize,
    pub body: &'a JsonSchema<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonStrings {
    Templates,
    /// Plain text, as in a values file or a variable's `default`.
    Literal,
    /// Native expressions, as in `depends_on` or a variable's `type`.
    Expressions,
}

struct Lowering {
    diagnostics: Vec<Diagnostic>,
}

impl Lowering {
    fn body(&mut self, node: &Node<'_>, schema: &JsonSchema<'_>, depth: usize) -> Body {
        let mut body = Body { span: node.span, ..Body::default() };
        for (key, value) in self.properties(node, "attributes and blocks") {
            let name = Name { text: key.text.as_ref().into(), span: key.span };
            if let Some(block) = schema.blocks.iter().find(|block| block.kind == key.text) {
                self.blocks(&name, &mut Vec::new(), value, block, depth + 1, &mut body.blocks);
            } else if key.text != "//" {
                let value = self.expression(value, (schema.strings)(&key.text), depth);
                body.attributes.push(Attribute { name, value });
            }
        }
        parser::drop_repeated(&mut body.attributes, &mut self.diagnostics);
        body
    }

    /// Each label is one level of objects. After the last comes a body, or an array of bodies.
    fn blocks(
        &mut self,
        kind: &Name,
        labels: &mut Vec<Label>,
        node: &Node<'_>,
        schema: &JsonBlock<'_>,
        depth: usize,
        found: &mut Vec<Block>,
    ) {
        if labels.len() == schema.labels {
            for node in one_or_many(node) {
                found.push(Block {
                    kind: kind.clone(),
                    labels: labels.clone(),
                    body: self.body(node, schema.body, depth),
                });
            }
            return;
        }
        let mistakes = self.diagnostics.len();
        let properties = self.properties(node, "block labels");
        if properties.is_empty() && self.diagnostics.len() == mistakes {
            self.diagnostics.push(
                Diagnostic::error(format!("A `{}` block lacks a label", kind.text), node.span)
                    .help("Write each label as a key, with the block's contents as its value."),
            );
        }
        for (key, value) in properties {
            labels.push(Label { text: key.text.as_ref().into(), quoted: true, span: key.span });
            self.blocks(kind, labels, value, schema, depth, found);
            labels.pop();
        }
    }

    /// The properties of an object, or of all the objects in an array.
    fn properties<'n, 'a>(&mut self, node: &'n Node<'a>, contents: &str) -> Vec<&'n Property<'a>> {
        let mut found = Vec::new();
        for node in one_or_many(node) {
            match &node.value {
                Json::Object(properties) => found.extend(properties),
                _ => self.diagnostics.push(Diagnostic::error(format!("Expected an object of {contents}"), node.span)),
            }
        }
        found
    }

    /// `depth` is that of the expression's parent.
    fn expression(&mut self, node: &Node<'_>, strings: JsonStrings, depth: usize) -> Expr {
        let kind = match &node.value {
            Json::Null => ExprKind::Null,
            Json::Bool(value) => ExprKind::Bool(*value),
            Json::Number(text) => ExprKind::Number(parser::number(text, node.span, &mut self.diagnostics)),
            Json::String(string) => return self.string(string, strings, depth),
            Json::Array(items) => {
                ExprKind::Tuple(items.iter().map(|item| self.expression(item, strings, depth + 1)).collect())
            }
            Json::Object(properties) => self.object(properties, strings, depth + 1),
        };
        Expr { kind, span: node.span }
    }

    /// Unlike the native syntax, JSON does not let a later key replace an earlier one.
    fn object(&mut self, properties: &[Property<'_>], strings: JsonStrings, depth: usize) -> ExprKind {
        let mut first_spans = FxHashMap::default();
        let item = |(key, value): &Property<'_>| {
            let key = self.string(key, strings, depth);
            if let ExprKind::String(text) = &key.kind
                && let Some(first) = first_spans.insert(text.clone(), key.span)
            {
                let summary = format!("The key `{text}` is set twice");
                self.diagnostics.push(Diagnostic::error(summary, key.span).related(first, "also set here"));
            }
            ObjectItem { key: ObjectKey::Expr(key), value: self.expression(value, strings, depth) }
        };
        ExprKind::Object(properties.iter().map(item).collect())
    }

    fn string(&mut self, string: &JsonString<'_>, strings: JsonStrings, depth: usize) -> Expr {
        let JsonString { text, span, escapes } = string;
        let parse = match strings {
            JsonStrings::Expressions => parser::expression_at,
            JsonStrings::Templates if text.contains('{') => parser::template_at,
            _ => return Expr { kind: ExprKind::String(normalize(text)), span: *span },
        };
        let anchors = [&[(0, span.start + 1)], escapes.as_slice()].concat();
        let (expr, diagnostics) = parse(text, Origin { file: span.file, anchors: &anchors }, depth);
        self.diagnostics.extend(diagnostics);
        Expr { span: *span, ..expr }
    }
}

fn one_or_many<'n, 'a>(node: &'n Node<'a>) -> &'n [Node<'a>] {
    match &node.value {
        Json::Null => &[],
        Json::Array(items) => items,
        _ => std::slice::from_ref(node),
    }
}
