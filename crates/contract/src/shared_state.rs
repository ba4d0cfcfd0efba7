//! Units that would keep their state in one place.

use std::fmt::Display;
use std::hash::Hash;

use diag::Span;
use paths::AbsPath;
use rustc_hash::FxHashMap;

use crate::Finding;
use crate::rules::SHARED_STATE;

/// How many of the units that share a place are named.
const MAX_NAMED: usize = 10;

/// Where one unit keeps its state.
pub struct Claim<L> {
    pub location: L,
    /// The unit's directory.
    pub unit: AbsPath,
    /// What says so.
    pub span: Span,
    /// Whether that is in the unit's own file.
    pub is_own: bool,
    /// Whether the location is made from a sensitive value.
    pub is_secret: bool,
}

/// One finding for each place with several claims, at one in a unit's own file if there is any. Units are named from `base`.
pub fn shared_states<'c, L: Hash + Eq + Display + 'c>(
    claims: impl IntoIterator<Item = &'c Claim<L>>,
    base: &AbsPath,
) -> Vec<Finding> {
    let mut by_location: FxHashMap<&L, Vec<&Claim<L>>> = FxHashMap::default();
    claims.into_iter().for_each(|claim| by_location.entry(&claim.location).or_default().push(claim));
    let mut groups = Vec::from_iter(by_location.into_values().filter(|group| group.len() > 1));
    groups.sort_by_key(|group| &group[0].unit);
    let describe = |group: Vec<&Claim<L>>| {
        let blamed = group.iter().rposition(|claim| claim.is_own).unwrap_or(1);
        let (first, second) = (group[usize::from(blamed == 0)], group[blamed]);
        let mut names = Vec::from_iter(group.iter().take(MAX_NAMED).map(|claim| claim.unit.relative_to(base)));
        names.extend((group.len() > MAX_NAMED).then(|| format!("{} more", group.len() - MAX_NAMED)));
        let last = names.pop().unwrap_or_default();
        let is_secret = group.iter().any(|claim| claim.is_secret);
        let place = if is_secret { "one place".to_owned() } else { first.location.to_string() };
        let finding = SHARED_STATE.at(second.span, format!("{} and {last} share one state", names.join(", "))).help(
            format!("It is in {place}, and each unit would destroy what the other creates. Give each its own key."),
        );
        if first.span == second.span { finding } else { finding.related(first.span, "the same place") }
    };
    groups.into_iter().map(describe).collect()
}
