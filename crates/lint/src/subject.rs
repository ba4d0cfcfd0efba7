//! A root module as the bundled rules see it.

use diag::Span;
use module::{Bindings, Evaluator, File, Module};
use pattern::RegexCache;
use syntax::{Block, Expr};
use value::{SmolStr, Type};

use crate::blocks::Blocks;
use crate::walk::{self, Node};

pub(crate) struct Subject<'a> {
    pub(crate) module: &'a Module,
    pub(crate) blocks: Blocks<'a>,
    pub(crate) nodes: Vec<Node<'a>>,
    pub(crate) regexes: &'a RegexCache,
    evaluator: &'a Evaluator<'a>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(evaluator: &'a Evaluator<'a>, regexes: &'a RegexCache) -> Self {
        let module = evaluator.module;
        Self { module, blocks: Blocks::of(module), nodes: walk::nodes(module), regexes, evaluator }
    }

    /// The top-level blocks of one of the language's kinds, each with the right count of labels.
    pub(crate) fn blocks_of(&self, kind: &str) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.kind.text == kind && module::is_well_formed(block))
    }

    /// The file that `span` is in, which must be one of the module's.
    pub(crate) fn file(&self, span: Span) -> &'a File {
        self.module.files.iter().find(|file| file.source.id == span.file).expect("the span is in the module")
    }

    /// The file of this name, or its `.tofu` twin.
    pub(crate) fn file_named(&self, name: &str) -> Option<&'a File> {
        let is_named =
            |own: &str| own == name || own.strip_suffix(".tofu").is_some_and(|it| name == format!("{it}.tf"));
        self.module.files.iter().map(|file| &**file).find(|file| is_named(file.path.name()))
    }

    pub(crate) fn text(&self, span: Span) -> &'a str {
        &self.file(span).source.text[span.range()]
    }

    pub(crate) fn header(&self, block: &Block) -> Span {
        crate::blocks::header(block, self.file(block.kind.span).is_json())
    }

    /// The value as a string, if it is known and may be shown.
    pub(crate) fn text_value(&self, expr: &Expr) -> Option<SmolStr> {
        let value = self.evaluator.evaluate(expr, &Bindings::default()).ok().filter(|value| !value.is_sensitive())?;
        value.convert(&Type::String).ok()?.as_text().cloned()
    }
}
