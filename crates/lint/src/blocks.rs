//! Blocks as a linter wants them: every one that is written, also a repeated or an unknown one.

use std::borrow::Cow;

use diag::Span;
use module::{File, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Attribute, Block, Body, Expr, ExprKind, Label, Name, ObjectItem, ObjectKey};

/// The top-level blocks of a module's ordinary files, with its override files applied.
pub(crate) struct Blocks<'a> {
    all: Vec<Cow<'a, Block>>,
    /// The declarations that an override file has a part in.
    overridden: FxHashSet<Span>,
}

impl<'a> Blocks<'a> {
    pub(crate) fn of(module: &'a Module) -> Self {
        let (overrides, ordinary): (Vec<&File>, Vec<&File>) =
            module.files.iter().map(|file| &**file).partition(|file| file.is_override());
        let all = ordinary.iter().flat_map(|file| &file.blocks).map(|block| Cow::Borrowed(&**block)).collect();
        let mut blocks = Self { all, overridden: FxHashSet::default() };
        if !overrides.is_empty() {
            blocks.apply(module, overrides.iter().flat_map(|file| &file.blocks).map(|block| &**block).collect());
        }
        blocks
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Block> {
        self.all.iter().map(|block| &**block)
    }

    /// Given the span of a whole block or local.
    pub(crate) fn is_overridden(&self, declaration: Span) -> bool {
        self.overridden.contains(&declaration)
    }

    /// The module has merged its named blocks and its locals already.
    fn apply(&mut self, module: &'a Module, overrides: Vec<&'a Block>) {
        let merged: FxHashMap<Span, &Block> = (module.variables.values().map(|it| &it.block))
            .chain(module.outputs.values().map(|it| &it.block))
            .chain(module.resources.values().map(|it| &it.block))
            .chain(module.calls.values().map(|it| &it.block))
            .chain(module.providers.values().map(|it| &it.block))
            .map(|block| (block.span(), &**block))
            .collect();
        let labels = |block: &Block| block.labels.iter().map(|label| label.text.clone()).collect::<Vec<_>>();
        let named: FxHashSet<_> = overrides.iter().map(|over| (&over.kind.text, labels(over))).collect();
        for block in &mut self.all {
            if block.kind.text == "locals" {
                for attribute in &mut block.to_mut().body.attributes {
                    let local = module.locals.get(&attribute.name.text).map(|local| local.attribute());
                    if let Some(local) = local.filter(|local| local.name.span != attribute.name.span) {
                        *attribute = local.clone();
                        self.overridden.insert(local.span());
                    }
                }
            } else if named.contains(&(&block.kind.text, labels(block)))
                && let Some(merged) = merged.get(&block.span())
            {
                self.overridden.insert(block.span());
                *block = Cow::Borrowed(merged);
            }
        }
        // TFLint drops a `terraform` block that has none to override.
        let has_base = self.all.iter().any(|block| block.kind.text == "terraform");
        for over in overrides.into_iter().filter(|over| has_base && over.kind.text == "terraform") {
            for base in self.all.iter_mut().filter(|block| block.kind.text == "terraform") {
                withdraw_settings(&mut base.to_mut().body, &over.body);
            }
            self.all.push(Cow::Borrowed(over));
        }
    }
}

/// Takes from a `terraform` block what one in an override file sets anew.
fn withdraw_settings(base: &mut Body, over: &Body) {
    fn setting(block: &Block) -> &str {
        if block.kind.text == "cloud" { "backend" } else { &block.kind.text }
    }
    base.attributes.retain(|attribute| over.attribute(&attribute.name.text).is_none());
    for replacement in &over.blocks {
        if replacement.kind.text == "required_providers" {
            let entries = base.blocks.iter_mut().filter(|block| block.kind.text == replacement.kind.text);
            entries.for_each(|entries| withdraw_settings(&mut entries.body, &replacement.body));
        } else {
            base.blocks.retain(|block| setting(block) != setting(replacement));
        }
    }
}

/// Where TFLint says that a block is. In JSON that is its opening brace.
pub(crate) fn header(block: &Block, is_json: bool) -> Span {
    if is_json { Span { end: block.body.span.start + 1, ..block.body.span } } else { block.header_span() }
}

/// Reads an attribute of a JSON file as blocks with so many labels, since only a schema tells the two apart there.
pub(crate) fn from_json(attribute: &Attribute, labels: usize) -> Vec<Block> {
    let mut found = Vec::new();
    collect(&attribute.name, &attribute.value, &[], labels, &mut found);
    found
}

fn collect(kind: &Name, expr: &Expr, labels: &[Label], wanted: usize, found: &mut Vec<Block>) {
    fn member(item: &ObjectItem) -> Option<(Name, &Expr)> {
        let ObjectKey::Expr(Expr { kind: ExprKind::String(text), span }) = &item.key else { return None };
        (text != "//").then(|| (Name { text: text.clone(), span: *span }, &item.value))
    }
    match &expr.kind {
        ExprKind::Tuple(elements) => elements.iter().for_each(|it| collect(kind, it, labels, wanted, found)),
        ExprKind::Object(items) if labels.len() == wanted => {
            let attributes = items.iter().filter_map(member).map(|(name, it)| Attribute { name, value: it.clone() });
            let body = Body { attributes: attributes.collect(), blocks: Vec::new(), span: expr.span };
            found.push(Block { kind: kind.clone(), labels: labels.to_vec(), body });
        }
        ExprKind::Object(items) => {
            for (Name { text, span }, inner) in items.iter().filter_map(member) {
                collect(kind, inner, &[labels, &[Label { text, quoted: true, span }]].concat(), wanted, found);
            }
        }
        _ => {}
    }
}
