//! Canonical prefix codes of limited length.

pub(super) struct Code {
    /// For each symbol, the number of its bits. An unused symbol has none.
    pub lengths: Vec<u8>,
    /// For each symbol, its bits in the order in which they are written.
    pub bits: Vec<u16>,
}

impl Code {
    /// The best code with no length above `max_length`, by package-merge. Ties fall as they do in Go: a package
    /// comes before a symbol of the same weight, and a lower symbol before a higher one.
    pub(super) fn optimal(frequencies: &[usize], max_length: usize) -> Self {
        let mut symbols: Vec<usize> = (0..frequencies.len()).filter(|&symbol| frequencies[symbol] > 0).collect();
        symbols.sort_by_key(|&symbol| frequencies[symbol]);

        // Each level holds weights, and whether they belong to a symbol rather than to a package.
        let mut levels: Vec<Vec<(usize, bool)>> = Vec::new();
        for _ in 0..max_length.min(symbols.len() - 1).max(1) {
            let pairs = levels.last().map_or(&[][..], Vec::as_slice).chunks_exact(2);
            let packages = pairs.map(|pair| (pair[0].0 + pair[1].0, false));
            let mut level: Vec<_> = symbols.iter().map(|&symbol| (frequencies[symbol], true)).chain(packages).collect();
            level.sort_unstable();
            levels.push(level);
        }

        let mut lengths = vec![0; frequencies.len()];
        let mut taken = (2 * symbols.len() - 2).max(1);
        for level in levels.iter().rev() {
            let taken_symbols = level[..taken].iter().filter(|(_, is_symbol)| *is_symbol).count();
            symbols[..taken_symbols].iter().for_each(|&symbol| lengths[symbol] += 1);
            taken = 2 * (taken - taken_symbols);
        }
        Self::from_lengths(lengths)
    }

    pub(super) fn from_lengths(lengths: Vec<u8>) -> Self {
        let mut bits = vec![0; lengths.len()];
        let mut next = 0_u32;
        for length in 1..=15 {
            for symbol in (0..lengths.len()).filter(|&symbol| lengths[symbol] == length) {
                bits[symbol] = (next as u16).reverse_bits() >> (16 - length);
                next += 1;
            }
            next <<= 1;
        }
        Self { lengths, bits }
    }

    /// The bits that symbols with these frequencies take.
    pub(super) fn cost(&self, frequencies: &[usize]) -> usize {
        frequencies.iter().zip(&self.lengths).map(|(frequency, &length)| frequency * usize::from(length)).sum()
    }

    /// The lengths up to the last symbol in use.
    pub(super) fn used_lengths(&self) -> &[u8] {
        &self.lengths[..self.lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1)]
    }
}
