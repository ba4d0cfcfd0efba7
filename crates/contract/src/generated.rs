//! The module files that a unit generates, read without being written.

use std::sync::Arc;

use diag::Span;
use module::{File, Loader};
use paths::AbsPath;
use syntax::{Body, Expr, ExprKind};

/// One text of one `generate` block.
pub(crate) struct Generated {
    pub(crate) file: Arc<File>,
    pub(crate) block: Span,
    /// Whether `null` stands in it for values that are not known, so that its own faults may be false.
    pub(crate) is_sketch: bool,
    /// The text without the settings of providers and backends. Those differ from unit to unit, and no check reads them.
    pub(crate) skeleton: Arc<str>,
}

impl Generated {
    pub(crate) fn parse(loader: &Loader, path: AbsPath, text: &str, block: Span, is_sketch: bool) -> Self {
        let file = loader.file_from_text(path, text);
        let mut settings = Vec::new();
        for block in file.blocks.iter().filter(|_| !file.syntax_errors.has_errors()) {
            match block.kind.text.as_str() {
                "provider" => strings_in(&block.body, &mut settings),
                "terraform" => block.body.blocks_of("backend").for_each(|it| strings_in(&it.body, &mut settings)),
                _ => {}
            }
        }
        settings.sort();
        let (mut skeleton, mut from) = (String::new(), 0);
        for setting in settings.into_iter().map(Span::range) {
            skeleton.push_str(text.get(from..setting.start).unwrap_or_default());
            skeleton.push_str("\"\"");
            from = setting.end;
        }
        skeleton.push_str(text.get(from..).unwrap_or_default());
        Self { file, block, is_sketch, skeleton: skeleton.into() }
    }
}

fn strings_in(body: &Body, found: &mut Vec<Span>) {
    let settings =
        body.attributes.iter().filter(|it| !matches!(it.name.text.as_str(), "alias" | "version" | "for_each"));
    let mut pending: Vec<&Expr> = settings.map(|attribute| &attribute.value).collect();
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::String(_) => found.push(expr.span),
            ExprKind::Tuple(elements) => pending.extend(elements),
            ExprKind::Object(items) => pending.extend(items.iter().map(|item| &item.value)),
            _ => {}
        }
    }
    body.blocks.iter().for_each(|block| strings_in(&block.body, found));
}
