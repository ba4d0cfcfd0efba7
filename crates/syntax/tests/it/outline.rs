//! A tree on one line, with its structure spelled out and without its spans.

use terrane_syntax::*;

pub(crate) fn body(body: &Body) -> String {
    let attributes =
        body.attributes.iter().map(|attribute| format!("{} = {}", attribute.name.text, expr(&attribute.value)));
    let blocks = body.blocks.iter().map(|block| {
        let label =
            |label: &Label| if label.quoted { format!(" {:?}", label.text) } else { format!(" {}", label.text) };
        format!("{}{} {{{}}}", block.kind.text, join(&block.labels, label, ""), self::body(&block.body))
    });
    attributes.chain(blocks).collect::<Vec<_>>().join("; ")
}

pub(crate) fn expr(node: &Expr) -> String {
    match &node.kind {
        ExprKind::Null => "null".into(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Number(number) => number.text.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Interpolation(inner) => format!("lone({})", expr(inner)),
        ExprKind::Template(all) => format!("template({})", parts(all)),
        ExprKind::Tuple(items) => format!("[{}]", join(items, expr, ", ")),
        ExprKind::Object(items) => format!("{{{}}}", join(items, item, ", ")),
        ExprKind::Reference(reference) => format!("@{}{}", reference.root.text, join(&reference.steps, step, "")),
        ExprKind::Traversal(node) => format!("({} {})", expr(&node.base), join(&node.steps, postfix, " ")),
        ExprKind::Call(call) => {
            let dots = if call.expands_last { "..." } else { "" };
            format!("{}({}{dots})", call.name.text, join(&call.arguments, expr, ", "))
        }
        ExprKind::Unary(operator, operand) => format!("{operator:?}({})", expr(operand)),
        ExprKind::Binary(binary) => {
            let rest =
                join(&binary.rest, |(operator, operand)| format!(" {} {}", operator.symbol(), expr(operand)), "");
            format!("({}{rest})", expr(&binary.first))
        }
        ExprKind::Conditional(node) => {
            format!("({} ? {} : {})", expr(&node.condition), expr(&node.then), expr(&node.otherwise))
        }
        ExprKind::For(node) => {
            let key = join(node.key.as_slice(), |key| format!("{} => ", expr(key)), "");
            let condition = join(node.condition.as_slice(), |condition| format!(" if {}", expr(condition)), "");
            let dots = if node.groups { "..." } else { "" };
            format!("for({}: {key}{}{dots}{condition})", clause(&node.clause), expr(&node.value))
        }
        ExprKind::Parentheses(inner) => format!("parens({})", expr(inner)),
        ExprKind::Error => "ERROR".into(),
    }
}

fn item(item: &ObjectItem) -> String {
    match &item.key {
        ObjectKey::Bare(name) => format!("{} = {}", name.text, expr(&item.value)),
        ObjectKey::Expr(key) => format!("{} = {}", expr(key), expr(&item.value)),
    }
}

fn step(step: &Step) -> String {
    match &step.kind {
        StepKind::Attribute(name) => format!(".{name}"),
        StepKind::Key(key) => format!("[{key:?}]"),
        StepKind::Index(index) => format!("[{}]", index.text),
        StepKind::LegacyIndex(index) => format!(".{}", index.text),
    }
}

fn postfix(node: &Postfix) -> String {
    match node {
        Postfix::Step(fixed) => step(fixed),
        Postfix::Index { key, .. } => format!("[{}]", expr(key)),
        Postfix::Splat(splat) => {
            format!("{}<{}>", if splat.legacy { ".*" } else { "[*]" }, join(&splat.each, postfix, " "))
        }
    }
}

fn parts(all: &[TemplatePart]) -> String {
    let part = |part: &TemplatePart| match part {
        TemplatePart::Text { text, .. } => format!("{text:?}"),
        TemplatePart::Interpolation(inner) => expr(inner),
        TemplatePart::If(node) => {
            format!("if({}: {} else {})", expr(&node.condition), parts(&node.then), parts(&node.otherwise))
        }
        TemplatePart::For(node) => format!("for({}: {})", clause(&node.clause), parts(&node.body)),
    };
    join(all, part, " ")
}

fn clause(clause: &ForClause) -> String {
    let key = join(clause.key_variable.as_slice(), |name| format!("{}, ", name.text), "");
    format!("{key}{} in {}", clause.value_variable.text, expr(&clause.collection))
}

fn join<T>(items: &[T], show: impl Fn(&T) -> String, separator: &str) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}
