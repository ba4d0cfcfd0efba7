//! The parts of a module or a config that a schema asks for, as `BodyContent` messages.

use std::borrow::Cow;

use diag::{Diagnostic, Diagnostics, Span};
use module::{Bindings, Evaluator, Repetition};
use plugin::wire::Writer;
use syntax::{Attribute, Block, Body, Label};
use value::{Type, Value, msgpack};

use super::files::Shown;
use super::schema::{BlockSchema, Schema};
use crate::config::Options;
use crate::{Context, blocks};

/// Fails on what the schema does not have, or requires in vain.
pub(super) fn of_options(options: &Options, schema: &Schema, context: &Context) -> Result<Writer, Diagnostics> {
    if !schema.takes_any_attribute {
        let names = schema.attributes.iter().map(|(name, _)| name).chain(schema.blocks.iter().map(|it| &it.kind));
        options.refuse_all_but(&names.map(String::as_str).collect::<Vec<_>>())?;
    }
    let mut errors = Diagnostics::default();
    let content =
        Extractor { context, evaluator: None, errors: &mut errors }.body(&options.body, options.header, schema, None);
    errors.or(content)
}

/// What cannot be had is left out, or unknown, and `errors` says why.
pub(super) struct Extractor<'a> {
    pub(super) context: &'a Context,
    /// With one, `count`, `for_each` and `dynamic` are expanded. What has an unknown count is left out.
    pub(super) evaluator: Option<&'a Evaluator<'a>>,
    pub(super) errors: &'a mut Diagnostics,
}

impl Extractor<'_> {
    pub(super) fn top_level<'b>(&mut self, blocks: impl Iterator<Item = &'b Block>, schema: &Schema) -> Writer {
        let mut content = Writer::new();
        for (block, wanted) in blocks.filter_map(|block| Some((block, schema.block(&block.kind.text)?))) {
            let repeats = matches!(block.kind.text.as_str(), "resource" | "module");
            let (Some(evaluator), Some(repetition), true) = (self.evaluator, Repetition::of(&block.body), repeats)
            else {
                content = self.add_block(content, block, wanted, None);
                continue;
            };
            for instance in self.errors.absorb(evaluator.instances(Some(repetition))).flatten().into_iter().flatten() {
                content = self.add_block(content, block, wanted, Some(&instance));
            }
        }
        content
    }

    /// With `bindings`, each attribute comes with its value, since the plugin cannot ask for that of one instance.
    fn body(&mut self, body: &Body, header: Option<Span>, schema: &Schema, bindings: Option<&Bindings>) -> Writer {
        for (name, _) in schema.attributes.iter().filter(|(name, needed)| *needed && body.attribute(name).is_none()) {
            self.errors.push(Diagnostic::error(format!("A plugin needs `{name}` in this block"), header));
        }
        let mut content = Writer::new();
        for attribute in body.attributes.iter().filter(|attribute| schema.has_attribute(&attribute.name.text)) {
            let entry =
                Writer::new().bytes(1, attribute.name.text.as_str()).bytes(2, self.attribute(attribute, bindings));
            content = content.bytes(1, entry);
        }
        for block in self.nested_blocks(body, schema) {
            if let Some(wanted) = schema.block(&block.kind.text) {
                content = self.add_block(content, &block, wanted, bindings);
            } else if let ("dynamic", [kind]) = (block.kind.text.as_str(), &block.labels[..])
                && let Some(wanted) = schema.block(&kind.text)
            {
                content = self.add_dynamic(content, &block, wanted, bindings);
            }
        }
        content
    }

    /// In JSON they look like attributes.
    fn nested_blocks<'b>(&self, body: &'b Body, schema: &Schema) -> Vec<Cow<'b, Block>> {
        let labels = |name: &str| schema.block(name).map(|it| it.labels).or((name == "dynamic").then_some(1));
        let is_json = |attribute: &&Attribute| Shown::of(attribute.name.span, self.context).is_json();
        let candidates = body.attributes.iter().filter(|it| labels(&it.name.text).is_some()).filter(is_json);
        let lowered = candidates.flat_map(|it| blocks::from_json(it, labels(&it.name.text).unwrap_or_default()));
        body.blocks.iter().map(Cow::Borrowed).chain(lowered.map(Cow::Owned)).collect()
    }

    fn add_dynamic(
        &mut self,
        mut content: Writer,
        dynamic: &Block,
        wanted: &BlockSchema,
        outer: Option<&Bindings>,
    ) -> Writer {
        let in_json = dynamic.body.attribute("content").and_then(|content| blocks::from_json(content, 0).pop());
        let template = dynamic.body.blocks_of("content").next().or(in_json.as_ref());
        let (Some(evaluator), Some(template)) = (self.evaluator, template) else { return content };
        let instances = evaluator.dynamic_blocks(dynamic, outer.unwrap_or(&Bindings::default()));
        for bindings in self.errors.absorb(instances).flatten().into_iter().flatten() {
            let Label { text, span, .. } = dynamic.labels[0].clone();
            let labels =
                dynamic.body.attribute("labels").and_then(|labels| evaluator.evaluate(&labels.value, &bindings).ok());
            let labels = labels.iter().flat_map(Value::members).filter_map(Value::as_text);
            let labels = labels.map(|text| Label { text: text.clone(), quoted: true, span }).collect();
            let block = Block { kind: syntax::Name { text, span }, labels, body: template.body.clone() };
            content = self.add_block_at(content, &block, dynamic.header_span(), wanted, Some(&bindings));
        }
        content
    }

    fn add_block(
        &mut self,
        content: Writer,
        block: &Block,
        wanted: &BlockSchema,
        bindings: Option<&Bindings>,
    ) -> Writer {
        let header = blocks::header(block, Shown::of(block.kind.span, self.context).is_json());
        self.add_block_at(content, block, header, wanted, bindings)
    }

    fn add_block_at(
        &mut self,
        content: Writer,
        block: &Block,
        header: Span,
        wanted: &BlockSchema,
        bindings: Option<&Bindings>,
    ) -> Writer {
        if block.labels.len() != wanted.labels {
            let summary = format!("A plugin expects {} label(s) on a `{}` block", wanted.labels, wanted.kind);
            self.errors.push(Diagnostic::error(summary, header));
            return content;
        }
        let file = Shown::of(header, self.context);
        let body = self.body(&block.body, Some(header), &wanted.body, bindings);
        let message = Writer::new().bytes(1, &wanted.kind).bytes(3, body);
        let message = message.bytes(4, file.range(header)).bytes(5, file.range(block.kind.span));
        let labelled = |message: Writer, it: &Label| message.bytes(2, it.text.as_str()).bytes(6, file.range(it.span));
        content.bytes(2, block.labels.iter().fold(message, labelled))
    }

    fn attribute(&mut self, attribute: &Attribute, bindings: Option<&Bindings>) -> Writer {
        let Attribute { name, value: expr } = attribute;
        let file = Shown::of(name.span, self.context);
        let mut expression =
            Writer::new().bytes(1, &file.source.text[expr.span.range()]).bytes(2, file.range(expr.span));
        if let (Some(evaluator), Some(bindings)) = (self.evaluator, bindings) {
            let value = self.errors.absorb(evaluator.evaluate(expr, bindings)).unwrap_or(Value::unknown(Type::Dynamic));
            // A sensitive value is left for `EvaluateExpr`, whose answer keeps the marks.
            if let Some(bytes) = msgpack::encode(&value, &Type::Dynamic).ok().filter(|_| !value.is_sensitive()) {
                expression = expression.bytes(3, bytes);
            }
        }
        let message = Writer::new().bytes(1, name.text.as_str()).bytes(4, file.range(attribute.span()));
        message.bytes(5, file.range(name.span)).bytes(6, expression)
    }
}
