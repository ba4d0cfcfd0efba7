//! Versions and constraints as HashiCorp's go-version reads them: `1.2`, `v1.2.3-rc.1`, `~> 1.2, != 1.2.5`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VersionError {
    #[error("`{0}` is not a version such as 1.2.3")]
    Version(String),
    #[error("`{0}` is not a version constraint such as `>= 1.2, < 2`")]
    Constraint(String),
}

/// Any count of numbers, then an optional pre-release. Build metadata is read and has no part in comparisons.
#[derive(Clone, Debug)]
pub struct Version {
    numbers: Vec<u64>,
    prerelease: String,
    metadata: Option<String>,
}

impl Version {
    pub fn new(major: u64, minor: u64, patch: u64) -> Self {
        Self { numbers: vec![major, minor, patch], prerelease: String::new(), metadata: None }
    }

    /// As [`FromStr`], but a pre-release must follow a hyphen, as `constraint_check` demands.
    pub fn parse_semver(text: &str) -> Result<Self, VersionError> {
        Self::read(text, true).ok_or_else(|| VersionError::Version(text.to_owned()))
    }

    fn read(text: &str, needs_hyphen: bool) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, metadata) = text.split_once('+').map_or((text, None), |(text, metadata)| (text, Some(metadata)));
        let (numbers, suffix) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let numbers = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let prerelease = suffix.strip_prefix('-').or((suffix.is_empty() || !needs_hyphen).then_some(suffix))?;
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'~'))
        };
        (metadata.is_none_or(|it| it.split('.').all(is_word))
            && (suffix.is_empty() || prerelease.split('.').all(is_word)))
        .then(|| Self { numbers, prerelease: prerelease.to_owned(), metadata: metadata.map(str::to_owned) })
    }

    fn number(&self, index: usize) -> u64 {
        self.numbers.get(index).copied().unwrap_or(0)
    }

    fn width(&self) -> usize {
        self.numbers.len().max(3)
    }

    fn compare_numbers(&self, other: &Self) -> Ordering {
        let places = 0..self.width().max(other.width());
        places.clone().map(|index| self.number(index)).cmp(places.map(|index| other.number(index)))
    }

    /// In go-version `rc` comes before `rc.1` but after `rc.a`. That is a circle, so nothing can be sorted by it.
    fn compare_to_bound(&self, bound: &Self) -> Ordering {
        self.compare(bound, Ordering::Greater)
    }

    /// In a pre-release, numbers come before words, and a part that is missing before a number.
    fn compare(&self, other: &Self, missing_to_word: Ordering) -> Ordering {
        let number = |part: &str| part.parse::<i64>().ok();
        let missing_to = |part| if number(part).is_some() { Ordering::Less } else { missing_to_word };
        self.compare_numbers(other).then(other.is_prerelease().cmp(&self.is_prerelease())).then_with(|| {
            let (mut left, mut right) = (self.prerelease.split('.'), other.prerelease.split('.'));
            let mut orders = std::iter::from_fn(|| match (left.next(), right.next()) {
                (None, None) => None,
                (None, Some(part)) => Some(missing_to(part)),
                (Some(part), None) => Some(missing_to(part).reverse()),
                (Some(left), Some(right)) => Some(number(left).ok_or(left).cmp(&number(right).ok_or(right))),
            });
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        })
    }

    /// As it is shown, and then its build metadata.
    pub fn with_metadata(&self) -> String {
        self.metadata.as_ref().map_or_else(|| self.to_string(), |metadata| format!("{self}+{metadata}"))
    }

    pub(crate) fn is_prerelease(&self) -> bool {
        !self.prerelease.is_empty()
    }
}

impl FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        Self::read(text, false).ok_or_else(|| VersionError::Version(text.to_owned()))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.compare(other, Ordering::Less)
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<_> = (0..self.width()).map(|index| self.number(index).to_string()).collect();
        write!(f, "{}{}{}", numbers.join("."), if self.is_prerelease() { "-" } else { "" }, self.prerelease)
    }
}

/// Comma-separated requirements, all of which must hold.
#[derive(Clone, Debug)]
pub struct Constraint {
    requirements: Vec<(Operator, Version)>,
    written: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// `~>`: only the last number written may grow.
    Compatible,
}

impl Constraint {
    pub fn allows(&self, version: &Version) -> bool {
        self.requirements.iter().all(|(operator, bound)| operator.holds(version, bound))
    }

    /// The one version that it asks for. To the engines, a pre-release after `= ` with its space is not that.
    pub(crate) fn exact(&self) -> Option<&Version> {
        match &self.requirements[..] {
            [(Operator::Equal, version)] if !version.is_prerelease() || !self.written.trim().contains(' ') => {
                Some(version)
            }
            _ => None,
        }
    }

    /// Whether `version` reaches every lower bound, so that at worst it is newer than what was asked for.
    pub fn is_reached_by(&self, version: &Version) -> bool {
        self.requirements.iter().all(|(operator, bound)| match operator {
            Operator::Less | Operator::AtMost => true,
            Operator::NotEqual | Operator::Greater => operator.holds(version, bound),
            Operator::Equal | Operator::AtLeast | Operator::Compatible => version.compare_to_bound(bound).is_ge(),
        })
    }
}

impl Operator {
    fn holds(self, version: &Version, bound: &Version) -> bool {
        // A range takes a pre-release only when it names a pre-release of the same version.
        let in_range = !version.is_prerelease() || (bound.is_prerelease() && version.compare_numbers(bound).is_eq());
        let order = version.compare_to_bound(bound);
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => in_range && order.is_lt(),
            Self::AtMost => in_range && order.is_le(),
            Self::Greater => in_range && order.is_gt(),
            Self::AtLeast => in_range && order.is_ge(),
            Self::Compatible => {
                in_range
                    && version.is_prerelease() == bound.is_prerelease()
                    && order.is_ge()
                    && version.width() >= bound.width()
                    && (0..bound.numbers.len() - 1).all(|index| version.number(index) == bound.number(index))
                    && version.number(bound.width() - 1) >= bound.number(bound.width() - 1)
            }
        }
    }
}

impl FromStr for Constraint {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        const OPERATORS: [(&str, Operator); 8] = [
            ("<=", Operator::AtMost),
            (">=", Operator::AtLeast),
            ("!=", Operator::NotEqual),
            ("~>", Operator::Compatible),
            ("<", Operator::Less),
            (">", Operator::Greater),
            ("=", Operator::Equal),
            ("", Operator::Equal),
        ];
        let requirement = |text: &str| {
            let (operator, rest) =
                OPERATORS.iter().find_map(|&(sign, operator)| Some((operator, text.trim().strip_prefix(sign)?)))?;
            Some((operator, rest.trim().parse().ok()?))
        };
        let requirements = text.split(',').map(requirement).collect::<Option<_>>();
        let requirements = requirements.ok_or_else(|| VersionError::Constraint(text.to_owned()))?;
        Ok(Self { requirements, written: text.to_owned() })
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}
