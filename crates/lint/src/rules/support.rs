//! What several rules ask of a module.

use diag::Span;
use eval::{Constant, evaluate};
use module::Named;
use source::ModuleSource;
use syntax::{Attribute, Block, Expr, ExprKind, TokenKind};
use value::SmolStr;

use super::Findings;
use crate::subject::Subject;

/// Reports the blocks of `kind` whose `description` is absent or empty.
pub(super) fn require_descriptions(subject: &Subject<'_>, kind: &str, findings: &mut Findings) {
    for block in subject.blocks_of(kind) {
        let is_empty = |attribute: &Attribute| {
            evaluate(&attribute.value, &Constant).is_ok_and(|text| text.is_null() || text.as_str() == Some(""))
        };
        if block.body.attribute("description").is_none_or(is_empty) {
            findings.add(subject.header(block), format!("The {kind} `{}` lacks a description", block.labels[0].text));
        }
    }
}

/// A `module` block whose source is known.
pub(super) struct Call<'a> {
    pub(super) name: &'a str,
    pub(super) block: &'a Block,
    pub(super) expr: &'a Expr,
    pub(super) text: SmolStr,
    /// `None` when the text is no address.
    pub(super) source: Option<ModuleSource>,
}

pub(super) fn calls<'a>(subject: &'a Subject<'_>) -> impl Iterator<Item = Call<'a>> {
    subject.blocks_of("module").filter_map(|block| {
        let expr = &block.body.attribute("source")?.value;
        let text = subject.text_value(expr)?;
        let source = ModuleSource::parse(&text).ok();
        Some(Call { name: &block.labels[0].text, block, expr, text, source })
    })
}

/// The `data` blocks, those inside `check` blocks too.
pub(super) fn data_sources<'a>(subject: &'a Subject<'_>) -> impl Iterator<Item = &'a Block> {
    let scoped = subject.blocks_of("check").flat_map(|check| check.body.blocks_of("data"));
    subject.blocks_of("data").chain(scoped.filter(|data| data.labels.len() == 2))
}

pub(super) fn locals<'a>(subject: &'a Subject<'_>) -> impl Iterator<Item = &'a Attribute> {
    subject.blocks_of("locals").flat_map(|block| &block.body.attributes)
}

/// The entries of `required_providers`. Of two with one name, the later counts.
pub(super) fn required_providers<'a>(subject: &'a Subject<'_>) -> Named<&'a Attribute, &'a str> {
    let blocks = subject.blocks_of("terraform").flat_map(|block| block.body.blocks_of("required_providers"));
    blocks.flat_map(|block| &block.body.attributes).map(|entry| (entry.name.text.as_str(), entry)).collect()
}

/// The local name of each provider that the module uses, with its first use.
pub(super) fn used_providers(subject: &Subject<'_>) -> Named<Span> {
    let mut uses = Named::<Span>::default();
    let mut note = |name: &str, span: Span| _ = uses.entry(name.into()).or_insert(span);
    for block in subject.blocks_of("provider") {
        note(&block.labels[0].text, subject.header(block));
    }
    for resource in subject.module.resources.values() {
        note(&resource.provider.name.name, subject.header(&resource.block));
    }
    for call in subject.module.calls.values() {
        call.providers.iter().for_each(|passed| note(&passed.in_caller.name.name, subject.header(&call.block)));
    }
    for node in &subject.nodes {
        if let ExprKind::Call(call) = &node.expr.kind
            && let Some((name, _)) = call.name.text.strip_prefix("provider::").and_then(|rest| rest.split_once("::"))
        {
            note(name, node.expr.span);
        }
    }
    uses
}

/// Whether `expr` is made of operators, so that another operator or an index next to it would take only a part.
pub(super) fn is_compound(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Binary(_) | ExprKind::Conditional(_) | ExprKind::Unary(..))
}

/// Whether an index or an attribute after `expr` would apply to all of it.
pub(super) fn takes_steps(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Traversal(traversal) => !matches!(traversal.steps.last(), Some(syntax::Postfix::Splat(_))),
        ExprKind::Number(_) => false,
        _ => !is_compound(expr),
    }
}

/// Whether the expression in `text` has a line break that only the brackets around it make harmless.
pub(super) fn breaks_line(text: &str) -> bool {
    let mut depth = 0;
    text.contains('\n')
        && syntax::tokenize(text).iter().any(|token| {
            depth += token.kind.nesting();
            depth == 0 && matches!(token.kind, TokenKind::Newline | TokenKind::LineComment)
        })
}
