//! The version constraints on a provider. The engines read these by other rules than those on modules, and write them
//! in one normal form. Only plain releases are understood here.

use std::collections::BTreeSet;
use std::fmt;

type Release = [u64; 3];

#[derive(Clone, Debug, Default)]
pub(crate) struct Constraint(BTreeSet<(Release, Operator)>);

/// In the order in which a lock file has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Operator {
    Above,
    AtLeast,
    Exactly,
    /// `~> 1.2.3`
    SameMinor,
    /// `~> 1.2`, and `~> 1`
    SameMajor,
    AtMost,
    Below,
    Not,
}

impl Constraint {
    /// Adds comma-separated terms, or gives `None` if one is not understood.
    pub(crate) fn add(&mut self, written: &str) -> Option<()> {
        for term in written.split(',') {
            let (operator, version) = term.split_at(term.find(|c: char| c.is_ascii_digit())?);
            let operator = match operator.trim() {
                ">" => Operator::Above,
                ">=" => Operator::AtLeast,
                "" | "=" => Operator::Exactly,
                "~>" if version.matches('.').count() == 2 => Operator::SameMinor,
                "~>" => Operator::SameMajor,
                "<=" => Operator::AtMost,
                "<" => Operator::Below,
                "!=" => Operator::Not,
                _ => return None,
            };
            self.0.insert((release(version.trim())?, operator));
        }
        Some(())
    }

    pub(crate) fn allows(&self, version: &str) -> bool {
        release(version).is_some_and(|version| {
            self.0.iter().all(|&(bound, operator)| match operator {
                Operator::Above => version > bound,
                Operator::AtLeast => version >= bound,
                Operator::Exactly => version == bound,
                Operator::SameMinor => version >= bound && version[..2] == bound[..2],
                Operator::SameMajor => version >= bound && version[0] == bound[0],
                Operator::AtMost => version <= bound,
                Operator::Below => version < bound,
                Operator::Not => version != bound,
            })
        })
    }

    /// Without its lower bounds. Constraints that agree in the rest have the same newest release, if both allow it.
    pub(crate) fn ceiling(&self) -> Self {
        let terms = self.0.iter().filter_map(|&([major, minor, patch], operator)| match operator {
            Operator::Above | Operator::AtLeast => None,
            Operator::SameMinor => Some(([major, minor, 0], operator)),
            Operator::SameMajor => Some(([major, 0, 0], operator)),
            _ => Some(([major, minor, patch], operator)),
        });
        Self(terms.collect())
    }
}

fn release(text: &str) -> Option<Release> {
    let mut release = [0; 3];
    for (index, number) in text.split('.').enumerate() {
        *release.get_mut(index)? = number.parse().ok()?;
    }
    Some(release)
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.0.iter().map(|([major, minor, patch], operator)| {
            let sign = match operator {
                Operator::Above => "> ",
                Operator::AtLeast => ">= ",
                Operator::Exactly => "",
                Operator::SameMinor => "~> ",
                Operator::SameMajor => return format!("~> {major}.{minor}"),
                Operator::AtMost => "<= ",
                Operator::Below => "< ",
                Operator::Not => "!= ",
            };
            format!("{sign}{major}.{minor}.{patch}")
        });
        f.write_str(&terms.collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_allows_and_writes_as_the_engines_do() {
        for (written, normal, allowed, refused) in [
            ("<9, != 3.2.0, >=3.1, ~> 3", "~> 3.0, >= 3.1.0, != 3.2.0, < 9.0.0", "3.9.0", "4.0.0"),
            ("~> 1.2.3, >= 1.2.3, >= 1.2.3", ">= 1.2.3, ~> 1.2.3", "1.2.10", "1.3.0"),
            ("= 2, <= 2", "2.0.0, <= 2.0.0", "2.0.0", "2.0.0-beta"),
        ] {
            let mut constraint = Constraint::default();
            constraint.add(written).unwrap();
            assert_eq!(constraint.to_string(), normal);
            assert!(constraint.allows(allowed) && !constraint.allows(refused), "{written}");
        }
        for written in ["1.0.0-beta", "^1.0", "1.2.3.4", ""] {
            assert_eq!(Constraint::default().add(written), None, "{written}");
        }
    }
}
