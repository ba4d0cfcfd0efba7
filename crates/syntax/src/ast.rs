//! The tree that both syntaxes parse into. Spans are HCL's own ranges.
//!
//! Runs of operators and of postfix steps are flat, so a tree is never deeper than [`MAX_DEPTH`] and code may recurse
//! over it freely.

use diag::Span;
use smol_str::SmolStr;

/// How deeply blocks, expressions, splats and template directives may nest, all counted together.
pub const MAX_DEPTH: usize = 200;

/// The contents of a file or a block, each list in source order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// No two have the same name.
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    /// The whole file, or a block's braces and what is between them.
    pub span: Span,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }

    pub fn blocks_of<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind.text == kind)
    }
}

/// `name = value`
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
}

impl Attribute {
    pub fn span(&self) -> Span {
        self.name.span.to(self.value.span)
    }
}

/// `kind "label" { body }`
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Label>,
    pub body: Body,
}

impl Block {
    pub fn span(&self) -> Span {
        self.kind.span.to(self.body.span)
    }

    /// The kind and the labels.
    pub fn header_span(&self) -> Span {
        self.labels.last().map_or(self.kind.span, |last| self.kind.span.to(last.span))
    }
}

/// An identifier, as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: SmolStr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// Unescaped.
    pub text: SmolStr,
    pub quoted: bool,
    /// Includes the quotes.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Bool(bool),
    Number(Number),
    /// A quoted string or heredoc with only text in it: unescaped, dedented and in NFC.
    String(SmolStr),
    /// `"${x}"` and nothing else: the value of `x`, not converted to a string.
    Interpolation(Box<Expr>),
    /// Any other template. Its value is a string.
    Template(Box<[TemplatePart]>),
    Tuple(Box<[Expr]>),
    Object(Box<[ObjectItem]>),
    /// `local.a.b[0]["k"]`
    Reference(Reference),
    /// Steps after anything but a reference, or after a reference from its first computed index or splat on.
    Traversal(Box<Traversal>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(Box<Binary>),
    Conditional(Box<Conditional>),
    For(Box<For>),
    Parentheses(Box<Expr>),
    /// Text that did not parse. The parser has reported it.
    Error,
}

/// A number as written. It has no sign in native syntax, where `-` is an operator, but may have one in JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    /// Decimal digits with an optional fraction and exponent, such as `007`, `1.5` or `1E+3`.
    pub text: SmolStr,
    /// The value, when the text is only digits and fits.
    pub integer: Option<i64>,
}

/// A root name and the steps after it that need no evaluation.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub root: Name,
    pub steps: Box<[Step]>,
}

impl Reference {
    pub fn span(&self) -> Span {
        self.steps.last().map_or(self.root.span, |last| self.root.span.to(last.span))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub kind: StepKind,
    /// Includes the dot or the brackets.
    pub span: Span,
}

impl Step {
    /// The `name` of `.name` or `["name"]`.
    pub fn name(&self) -> Option<&SmolStr> {
        match &self.kind {
            StepKind::Attribute(name) | StepKind::Key(name) => Some(name),
            StepKind::Index(_) | StepKind::LegacyIndex(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// `.name`
    Attribute(SmolStr),
    /// `["name"]`
    Key(SmolStr),
    /// `[0]`
    Index(Number),
    /// `.0`
    LegacyIndex(Number),
}

/// `base` with each of `steps` applied in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Traversal {
    pub base: Expr,
    pub steps: Box<[Postfix]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Postfix {
    Step(Step),
    /// `[key]`, where the key is not a literal string or number. The span includes the brackets.
    Index {
        key: Expr,
        span: Span,
    },
    Splat(Splat),
}

impl Postfix {
    pub fn span(&self) -> Span {
        match self {
            Self::Step(Step { span, .. }) | Self::Index { span, .. } => *span,
            Self::Splat(splat) => splat.each.last().map_or(splat.marker, |last| splat.marker.to(last.span())),
        }
    }
}

/// `[*]`, which takes all later steps as its own, or the legacy `.*`, which takes only `.name` and `.0`.
#[derive(Clone, Debug, PartialEq)]
pub struct Splat {
    pub legacy: bool,
    pub marker: Span,
    /// Applied to each element.
    pub each: Box<[Postfix]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// With its namespace and no spaces, as in `provider::aws::arn_parse`.
    pub name: Name,
    pub arguments: Box<[Expr]>,
    /// Whether `...` follows the last argument.
    pub expands_last: bool,
    /// The parentheses and what is between them.
    pub arguments_span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ObjectItem {
    pub key: ObjectKey,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectKey {
    /// A lone identifier, `true`, `false` and `null` included. It stands for its own text.
    Bare(Name),
    /// Anything else. A [`Reference`] here has steps, as in `{ a.b = 1 }`: HCL parses that, but refuses to evaluate it.
    Expr(Expr),
}

impl ObjectKey {
    /// The key's text, where that needs no evaluation.
    pub fn literal(&self) -> Option<&SmolStr> {
        match self {
            Self::Bare(Name { text, .. }) | Self::Expr(Expr { kind: ExprKind::String(text), .. }) => Some(text),
            Self::Expr(_) => None,
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.literal().is_some_and(|text| text == name)
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Bare(Name { span, .. }) | Self::Expr(Expr { span, .. }) => *span,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
}

/// Operators of one precedence, applied from the left: `a - b + c` is `first` = `a` and `rest` = `- b`, `+ c`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binary {
    pub first: Expr,
    /// Never empty.
    pub rest: Box<[(BinaryOperator, Expr)]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
        }
    }
}

/// `condition ? then : otherwise`
#[derive(Clone, Debug, PartialEq)]
pub struct Conditional {
    pub condition: Expr,
    pub then: Expr,
    pub otherwise: Expr,
}

/// `[for ... : value if condition]`, or with a `key`, `{for ... : key => value if condition}`.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub clause: ForClause,
    pub key: Option<Expr>,
    pub value: Expr,
    /// Whether `...` follows the value. Only with a `key`.
    pub groups: bool,
    pub condition: Option<Expr>,
}

/// `for key_variable, value_variable in collection`
#[derive(Clone, Debug, PartialEq)]
pub struct ForClause {
    pub key_variable: Option<Name>,
    pub value_variable: Name,
    pub collection: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePart {
    /// Unescaped, dedented, stripped by `~` and in NFC. Never empty, and never next to another.
    Text {
        text: SmolStr,
        span: Span,
    },
    /// `${expr}`
    Interpolation(Expr),
    If(Box<TemplateIf>),
    For(Box<TemplateFor>),
}

/// `%{ if condition }then%{ else }otherwise%{ endif }`
#[derive(Clone, Debug, PartialEq)]
pub struct TemplateIf {
    pub condition: Expr,
    pub then: Box<[TemplatePart]>,
    pub otherwise: Box<[TemplatePart]>,
    pub span: Span,
}

/// `%{ for ... }body%{ endfor }`
#[derive(Clone, Debug, PartialEq)]
pub struct TemplateFor {
    pub clause: ForClause,
    pub body: Box<[TemplatePart]>,
    pub span: Span,
}
