//! The canonical layout, byte for byte that of `terragrunt hcl fmt`. Only the spaces between tokens change.

use unicode_segmentation::UnicodeSegmentation;

use crate::lexer::{BOM, tokenize};
use crate::token::{Token, TokenKind, TokenKind::*, nesting};

/// Lines that are past both of these are not aligned, since the spaces alone could fill the memory.
const WIDEST_COLUMN: usize = 1000;
const MOST_PADDING: usize = 1 << 20;

/// Lays out a configuration file, which should be free of syntax errors. Line ends stay, and a BOM goes.
pub fn format(text: &str) -> String {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    let mut tokens = tokenize(text);
    tokens.pop();
    let mut layout = Layout { text, tokens: &tokens, spaces: vec![0; tokens.len()] };
    let lines = layout.lines();
    layout.indent(&lines);
    for line in &lines {
        layout.space(line.start, line.equals);
        layout.space(line.equals, line.comment);
    }
    layout.align(&lines, |line| (line.equals < line.comment).then_some(line.equals));
    layout.align(&lines, |line| (line.comment < line.end).then_some(line.comment));
    layout.print()
}

/// Indexes of tokens, which cut a line into three cells. The last two may be empty.
struct Line {
    start: usize,
    /// The `=` of a value that ends on this line.
    equals: usize,
    /// A comment that ends the line and is not alone on it.
    comment: usize,
    end: usize,
}

struct Layout<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// How many go before each token.
    spaces: Vec<usize>,
}

impl Layout<'_> {
    fn lines(&self) -> Vec<Line> {
        let mut end = 0;
        let cut = |tokens: &[Token]| {
            let start = end;
            end += tokens.len();
            let has_comment = matches!(tokens, [_, .., Token { kind: LineComment | BlockComment, .. }]);
            let code = &tokens[..tokens.len() - usize::from(has_comment)];
            let equals = (1..code.len()).find(|&index| code[index].kind == Equals);
            let equals = equals.filter(|&index| nesting(&code[index..]) == 0).unwrap_or(code.len());
            Line { start, equals: start + equals, comment: start + code.len(), end }
        };
        self.tokens.split_inclusive(|token| token.kind.ends_line()).map(cut).collect()
    }

    /// A line that leaves brackets open indents the next lines by one level, however many it opens.
    fn indent(&mut self, lines: &[Line]) {
        let mut levels: Vec<isize> = Vec::new();
        for line in lines.iter().filter(|line| self.tokens[line.start].kind != Newline) {
            let lead = &self.tokens[line.start..line.equals];
            let mut opened = nesting(lead.split(|token| token.kind == OpenHeredoc).next().unwrap_or(lead));
            while opened < 0
                && let Some(level) = levels.pop()
            {
                let left = level + opened;
                levels.extend((left > 0).then_some(left));
                opened = left.min(0);
            }
            self.spaces[line.start] = 2 * levels.len();
            levels.extend((opened > 0).then_some(opened));
        }
    }

    fn space(&mut self, start: usize, end: usize) {
        let cell = &self.tokens[start..end];
        for index in 1..cell.len() {
            self.spaces[start + index] = usize::from(self.wants_space(cell, index));
        }
    }

    /// Whether a space goes before the token at `index`. The first rule that fits decides.
    fn wants_space(&self, cell: &[Token], index: usize) -> bool {
        let earlier = index.checked_sub(2).map(|earlier| cell[earlier].kind);
        let left = cell[index - 1];
        match (left.kind, cell[index].kind) {
            // Closed up, `.0 .1` would read as one number.
            (Number, Dot) => cell.get(index + 1).is_some_and(|next| next.kind == Number),
            (_, Newline | Dot | Comma | Ellipsis) | (Dot, _) => false,
            (Identifier, OpenParen | DoubleColon) | (DoubleColon, Identifier) => false,
            (Comma, _) => true,
            (Text | OpenQuote | OpenHeredoc, _) | (_, Text | CloseQuote | CloseHeredoc) => false,
            (Identifier, _) if earlier == Some(Identifier) && &self.text[left.range()] == "in" => true,
            (Identifier | Number | CloseBrace | CloseBracket | CloseParen | CloseSequence, OpenBracket) => false,
            (Bang, _) => false,
            (Minus, _) => !earlier.is_none_or(precedes_negation),
            (OpenBrace, CloseBrace) => false,
            (OpenBrace, _) | (_, CloseBrace) => true,
            (OpenInterpolation | OpenDirective, OpenBrace) | (CloseBrace, CloseSequence) => true,
            (CloseSequence, OpenInterpolation | OpenDirective) => false,
            (left, right) => left.nesting() <= 0 && right.nesting() >= 0,
        }
    }

    /// Lines up the token that `cell` picks, over each run of lines that have one.
    fn align(&mut self, lines: &[Line], cell: impl Fn(&Line) -> Option<usize>) {
        let mut run = Vec::new();
        for lines in lines.split(|line| cell(line).is_none()) {
            run.clear();
            run.extend(lines.iter().filter_map(|line| cell(line).map(|index| (index, self.width(line.start, index)))));
            let widest = run.iter().map(|&(_, width)| width).max().unwrap_or(0);
            let is_aligned = widest <= WIDEST_COLUMN || widest * run.len() <= MOST_PADDING;
            for &(index, width) in &run {
                self.spaces[index] = if is_aligned { widest - width + 1 } else { 1 };
            }
        }
    }

    fn width(&self, start: usize, end: usize) -> usize {
        let columns = |text: &str| {
            let is_plain = text.bytes().all(|byte| byte.is_ascii() && byte != b'\r');
            if is_plain { text.len() } else { text.graphemes(true).count() }
        };
        (start..end).map(|index| self.spaces[index] + columns(&self.text[self.tokens[index].range()])).sum()
    }

    fn print(&self) -> String {
        let mut printed = String::with_capacity(self.text.len() + self.text.len() / 8);
        for (token, &spaces) in self.tokens.iter().zip(&self.spaces) {
            printed.extend(std::iter::repeat_n(' ', spaces));
            printed.push_str(&self.text[token.range()]);
        }
        // Terragrunt keeps the spaces after the last token.
        let trailing = self.text.len() - self.tokens.last().map_or(0, |last| last.end as usize);
        printed.extend(std::iter::repeat_n(' ', trailing));
        printed
    }
}

/// Whether a minus after this token is laid out as a sign. After `${`, `=>` and keywords it is not.
fn precedes_negation(kind: TokenKind) -> bool {
    let opens = matches!(kind, OpenParen | OpenBrace | OpenBracket | Equals | Colon | Comma | Question);
    let calculates = matches!(kind, Plus | Minus | Star | Slash | Percent | And | Or | Bang);
    let compares = matches!(kind, EqualEqual | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual);
    opens || calculates || compares
}
