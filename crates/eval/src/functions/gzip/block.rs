//! Writes DEFLATE blocks (RFC 1951), choosing among the three kinds by Go's estimate of their sizes.

use super::Token;
use super::huffman::Code;

const END_OF_BLOCK: usize = 256;
/// The order in which a header lists the lengths of the code for code lengths.
const HEADER_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

#[derive(Default)]
pub(super) struct BlockWriter {
    bytes: Vec<u8>,
    pending: usize,
    pending_bits: usize,
}

impl BlockWriter {
    /// Writes `tokens` with the fixed code or a code of their own, or stores `original`.
    pub(super) fn write_smallest(&mut self, tokens: &[Token], original: Option<&[u8]>) {
        let (mut literals, mut distances, mut extra_bits) = ([0; 286], [0; 30], 0);
        literals[END_OF_BLOCK] = 1;
        for (literal, distance) in tokens.iter().map(symbols) {
            literals[literal.code] += 1;
            if let Some(distance) = distance {
                distances[distance.code] += 1;
                extra_bits += literal.extra_bits + distance.extra_bits;
            }
        }
        if distances == [0; 30] {
            distances[0] = 1;
        }

        let cost =
            |(literal, distance): &(Code, Code)| 3 + literal.cost(&literals) + distance.cost(&distances) + extra_bits;
        let fixed = fixed_codes();
        let dynamic = (Code::optimal(&literals, 15), Code::optimal(&distances, 15));
        let header = Header::new(&dynamic);
        let (fixed_cost, dynamic_cost) = (cost(&fixed), cost(&dynamic) + header.cost());
        match original {
            Some(bytes) if bytes.len() <= 0xffff && (bytes.len() + 5) * 8 < fixed_cost.min(dynamic_cost) => {
                self.write_stored(bytes, false);
            }
            _ if dynamic_cost < fixed_cost => {
                self.write_bits(0b100, 3);
                self.write_header(&header, &dynamic);
                self.write_tokens(tokens, &dynamic);
            }
            _ => {
                self.write_bits(0b010, 3);
                self.write_tokens(tokens, &fixed);
            }
        }
    }

    pub(super) fn write_stored(&mut self, bytes: &[u8], is_last: bool) {
        self.write_bits(usize::from(is_last), 3);
        self.write_bits(0, (8 - self.pending_bits) % 8);
        self.write_bits(bytes.len(), 16);
        self.write_bits(bytes.len() ^ 0xffff, 16);
        self.bytes.extend_from_slice(bytes);
    }

    /// The last block must have been a stored one, which ends on a whole byte.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    fn write_header(&mut self, header: &Header, (literals, distances): &(Code, Code)) {
        self.write_bits(literals.used_lengths().len() - 257, 5);
        self.write_bits(distances.used_lengths().len() - 1, 5);
        self.write_bits(header.listed - 4, 4);
        HEADER_ORDER[..header.listed].iter().for_each(|&code| self.write_bits(header.code.lengths[code].into(), 3));
        header.runs.iter().for_each(|&run| self.write_symbol(run, &header.code));
    }

    fn write_tokens(&mut self, tokens: &[Token], (literals, distances): &(Code, Code)) {
        for (literal, distance) in tokens.iter().map(symbols) {
            self.write_symbol(literal, literals);
            if let Some(distance) = distance {
                self.write_symbol(distance, distances);
            }
        }
        self.write_symbol(Symbol::plain(END_OF_BLOCK), literals);
    }

    fn write_symbol(&mut self, symbol: Symbol, code: &Code) {
        self.write_bits(code.bits[symbol.code].into(), code.lengths[symbol.code].into());
        self.write_bits(symbol.extra, symbol.extra_bits);
    }

    fn write_bits(&mut self, bits: usize, count: usize) {
        self.pending |= bits << self.pending_bits;
        self.pending_bits += count;
        while self.pending_bits >= 8 {
            self.bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.pending_bits -= 8;
        }
    }
}

/// A member of an alphabet, and the plain bits that follow it.
#[derive(Clone, Copy)]
struct Symbol {
    code: usize,
    extra: usize,
    extra_bits: usize,
}

impl Symbol {
    fn plain(code: usize) -> Self {
        Self { code, extra: 0, extra_bits: 0 }
    }

    /// Codes from `first` on come in groups of `1 << group_bits`, each group covering twice as many values.
    fn scaled(value: usize, first: usize, group_bits: usize) -> Self {
        let extra_bits = (value.max(1).ilog2() as usize).saturating_sub(group_bits);
        let code = first + (extra_bits << group_bits) + (value >> extra_bits);
        Self { code, extra: value % (1 << extra_bits), extra_bits }
    }
}

/// A token's literal or length, and its distance.
fn symbols(token: &Token) -> (Symbol, Option<Symbol>) {
    match *token {
        Token::Literal(byte) => (Symbol::plain(byte.into()), None),
        Token::Copy { length, distance } => {
            let length = if length == 258 { Symbol::plain(285) } else { Symbol::scaled(length - 3, 257, 2) };
            (length, Some(Symbol::scaled(distance - 1, 0, 1)))
        }
    }
}

fn fixed_codes() -> (Code, Code) {
    let literals = [&[8; 144][..], &[9; 112], &[7; 24], &[8; 8]].concat();
    (Code::from_lengths(literals), Code::from_lengths(vec![5; 30]))
}

/// The description of a block's own codes.
struct Header {
    runs: Vec<Symbol>,
    code: Code,
    /// How many of `code`'s lengths are written.
    listed: usize,
}

impl Header {
    fn new((literals, distances): &(Code, Code)) -> Self {
        let mut runs = Vec::new();
        for run in [literals.used_lengths(), distances.used_lengths()].concat().chunk_by(|a, b| a == b) {
            let mut left = run.len();
            while left > 0 {
                let (symbol, taken) = match (run[0], left) {
                    (0, 11..) => (Symbol { code: 18, extra: left.min(138) - 11, extra_bits: 7 }, left.min(138)),
                    (0, 3..) => (Symbol { code: 17, extra: left - 3, extra_bits: 3 }, left),
                    (_, 3..) if left < run.len() => {
                        (Symbol { code: 16, extra: left.min(6) - 3, extra_bits: 2 }, left.min(6))
                    }
                    (length, _) => (Symbol::plain(length.into()), 1),
                };
                runs.push(symbol);
                left -= taken;
            }
        }
        let mut frequencies = [0; 19];
        runs.iter().for_each(|run| frequencies[run.code] += 1);
        let listed = HEADER_ORDER.iter().rposition(|&code| frequencies[code] > 0).map_or(0, |last| last + 1).max(4);
        Self { runs, code: Code::optimal(&frequencies, 7), listed }
    }

    fn cost(&self) -> usize {
        let runs: usize = self.runs.iter().map(|run| usize::from(self.code.lengths[run.code]) + run.extra_bits).sum();
        14 + 3 * self.listed + runs
    }
}
