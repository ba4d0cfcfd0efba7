//! Finds repeated text with hash chains and lazy matching. Every constant here decides the output.

use super::Token;

const WINDOW: usize = 1 << 15;
const MIN_MATCH: usize = 4;
const MAX_MATCH: usize = 258;
/// A match of the least length pays only when it is this near.
const MAX_SHORT_DISTANCE: usize = 4096;
/// A match this long is taken without looking for a better one at the next byte.
const LAZY_LENGTH: usize = 16;
/// A match this long ends the search.
const NICE_LENGTH: usize = 128;
const MAX_CANDIDATES: usize = 128;
const BLOCK_TOKENS: usize = 1 << 14;
const HASH_BITS: u32 = 17;

/// Hands each block's tokens to `emit`, with the bytes that they stand for if Go would still hold them.
pub(super) fn tokenize(input: &[u8], mut emit: impl FnMut(&[Token], Option<&[u8]>)) {
    let mut chains = Chains { input, newest: vec![0; 1 << HASH_BITS], previous: vec![0; WINDOW], buffer_start: 0 };
    let mut tokens = Vec::new();
    let (mut block_start, mut position) = (0, 0);
    // The match at `position`, when the step before found it while looking ahead.
    let mut known = None;
    while position < input.len() {
        let here = known.take().unwrap_or_else(|| chains.advance(position, true));
        let length = here.map_or(1, |(length, _)| length);
        let next = chains.advance(position + 1, length < LAZY_LENGTH);
        match here {
            Some((length, distance)) if next.is_none_or(|(next_length, _)| next_length <= length) => {
                tokens.push(Token::Copy { length, distance });
                (position + 2..position + length).for_each(|covered| chains.insert(covered));
                position += length;
            }
            _ => {
                tokens.push(Token::Literal(input[position]));
                known = Some(next);
                position += 1;
            }
        }
        if tokens.len() == BLOCK_TOKENS || position == input.len() {
            emit(&tokens, (block_start >= chains.buffer_start).then(|| &input[block_start..position]));
            tokens.clear();
            block_start = position;
        }
    }
}

/// Earlier positions, linked by the hash of their first four bytes. Each is stored plus one, and zero ends a chain.
struct Chains<'a> {
    input: &'a [u8],
    newest: Vec<usize>,
    previous: Vec<usize>,
    /// Go holds two windows of input at a time, and forgets the older one when it nears the end of the newer.
    buffer_start: usize,
}

impl Chains<'_> {
    /// Records `position` and, if asked to `search`, gives the length and distance of the best match there.
    fn advance(&mut self, position: usize, search: bool) -> Option<(usize, usize)> {
        let buffer_end = self.buffer_start + 2 * WINDOW;
        if buffer_end < self.input.len() && position + MIN_MATCH + MAX_MATCH > buffer_end {
            self.buffer_start += WINDOW;
        }
        self.insert(position);
        (search && position + MIN_MATCH <= self.input.len()).then(|| self.longest_match(position)).flatten()
    }

    fn insert(&mut self, position: usize) {
        if let Some(&bytes) = self.input[position..].first_chunk() {
            let hash = u32::from_be_bytes(bytes).wrapping_mul(0x1e35_a7bd) >> (32 - HASH_BITS);
            self.previous[position % WINDOW] = std::mem::replace(&mut self.newest[hash as usize], position + 1);
        }
    }

    fn longest_match(&self, position: usize) -> Option<(usize, usize)> {
        let wanted = &self.input[position..self.input.len().min(position + MAX_MATCH)];
        let oldest = position.saturating_sub(WINDOW).max(self.buffer_start);
        let (mut best_length, mut best_distance) = (MIN_MATCH - 1, 0);
        let mut candidate = position;
        for _ in 0..MAX_CANDIDATES {
            match self.previous[candidate % WINDOW].checked_sub(1) {
                Some(earlier) if (oldest..candidate).contains(&earlier) => candidate = earlier,
                _ => break,
            }
            if self.input[candidate + best_length] != wanted[best_length] {
                continue;
            }
            let length = wanted.iter().zip(&self.input[candidate..]).take_while(|(a, b)| a == b).count();
            let distance = position - candidate;
            if length > best_length && (length > MIN_MATCH || distance <= MAX_SHORT_DISTANCE) {
                (best_length, best_distance) = (length, distance);
                if length >= NICE_LENGTH.min(wanted.len()) {
                    break;
                }
            }
        }
        (best_length >= MIN_MATCH).then_some((best_length, best_distance))
    }
}
