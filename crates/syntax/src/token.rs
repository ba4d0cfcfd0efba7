use std::ops::Range;

/// A range of bytes in the text. Only spaces, tabs and a leading BOM lie between tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    Number,
    Newline,
    /// From `#` or `//`, with the line's end.
    LineComment,
    BlockComment,

    OpenBrace,
    CloseBrace,
    OpenBracket,
    CloseBracket,
    OpenParen,
    CloseParen,

    OpenQuote,
    CloseQuote,
    /// `<<NAME` or `<<-NAME`, with the line's end.
    OpenHeredoc,
    /// The line that holds the name, without its end.
    CloseHeredoc,
    /// Literal text in a template, still escaped. A heredoc has at least one a line.
    Text,
    /// `${` or `${~`
    OpenInterpolation,
    /// `%{` or `%{~`
    OpenDirective,
    /// The `}` or `~}` of an interpolation or a directive.
    CloseSequence,

    Equals,
    Comma,
    Dot,
    Ellipsis,
    Colon,
    DoubleColon,
    Question,
    Arrow,
    Bang,
    Or,
    And,
    EqualEqual,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,

    /// A character that HCL does not use, or a `/*` comment that never ends.
    Invalid,
    /// Empty, at the end of a line that leaves a quoted string open. It closes all that the string holds.
    MissingQuote,
    /// Empty, and always last.
    End,
}

impl TokenKind {
    /// 1 for a token that opens a bracket or a template sequence, -1 for one that closes it.
    pub fn nesting(self) -> isize {
        match self {
            Self::OpenBrace | Self::OpenBracket | Self::OpenParen | Self::OpenInterpolation | Self::OpenDirective => 1,
            Self::CloseBrace | Self::CloseBracket | Self::CloseParen | Self::CloseSequence => -1,
            _ => 0,
        }
    }

    pub(crate) fn ends_line(self) -> bool {
        matches!(self, Self::Newline | Self::LineComment)
    }
}

/// How many more brackets `tokens` open than they close.
pub(crate) fn nesting(tokens: &[Token]) -> isize {
    tokens.iter().map(|token| token.kind.nesting()).sum()
}
