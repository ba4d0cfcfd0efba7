/// Among more names none is suggested, since many mistakes would take time with the square of a file's size.
pub const MOST_TO_SUGGEST_FROM: usize = 2000;

/// The name in `known` that `written` is most likely a slip for.
pub fn closest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    Vocabulary::from_iter(known.into_iter().take(MOST_TO_SUGGEST_FROM + 1)).closest(written)
}

/// Names that many others are held against.
pub struct Vocabulary<'a>(Vec<(Letters, &'a str)>);

impl<'a> FromIterator<&'a str> for Vocabulary<'a> {
    fn from_iter<T: IntoIterator<Item = &'a str>>(names: T) -> Self {
        Self(names.into_iter().map(|name| (Letters::of(name), name)).collect())
    }
}

impl<'a> Vocabulary<'a> {
    /// The name that `written` is most likely a slip for.
    pub fn closest(&self, written: &str) -> Option<&'a str> {
        if self.0.len() > MOST_TO_SUGGEST_FROM {
            return None;
        }
        let tolerance = (written.len() / 3).clamp(1, 3);
        let lowercase = written.to_lowercase();
        self.near(written, tolerance)
            .filter(|name| *name != written && name.len().abs_diff(written.len()) <= tolerance)
            .map(|name| (strsim::osa_distance(&lowercase, &name.to_lowercase()), name))
            .filter(|&(distance, _)| distance <= tolerance && distance < written.len())
            .min()
            .map(|(_, name)| name)
    }

    /// In order, every name within so many `edits` of `written`, and a few others. Case and punctuation do not count.
    pub fn near(&self, written: &str, edits: usize) -> impl Iterator<Item = &'a str> {
        let own = Letters::of(written);
        let is_near = move |other: &Letters| own.beyond(*other) <= edits && other.beyond(own) <= edits;
        self.0.iter().filter(move |(letters, _)| is_near(letters)).map(|&(_, name)| name)
    }
}

/// The letters and digits in a name, as bits. An edit adds at most one and removes at most one.
#[derive(Clone, Copy)]
struct Letters(u64);

impl Letters {
    fn of(name: &str) -> Self {
        Self(name.chars().filter_map(|c| c.to_digit(36)).fold(0, |bits, place| bits | 1 << place))
    }

    fn beyond(self, other: Self) -> usize {
        (self.0 & !other.0).count_ones() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn suggests_only_what_is_near() {
        assert_eq!(closest("regoin", ["zone", "region"]), Some("region"));
        assert_eq!(closest("Name", ["name"]), Some("name"));
        assert_eq!(closest("cidr", ["zone", "region"]), None);
        assert_eq!(closest("a", ["b"]), None);
        assert_eq!(closest("subnet_xyz", ["subnet_wxyz9", "subnet_idq", "vpc"]), Some("subnet_wxyz9"));
        assert_eq!(closest("subnet_xyz", ["subnet_idq"]), Some("subnet_idq"));
    }
}
