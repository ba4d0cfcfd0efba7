//! `--source` and `--source-map`, which put a local checkout in the place of a unit's source.

use crate::AddressError;
use crate::address::{split_query, split_subdir};

/// `source` after `--source-map`. An entry matches the package without its query; the subdirectory is kept.
pub fn map_source(source: &str, map: &[(String, String)]) -> Result<String, AddressError> {
    let (package, _) = split_subdir(source);
    match map.iter().rfind(|(from, _)| from == split_query(&package).0) {
        Some((_, to)) => graft(to, source),
        None => Ok(source.to_owned()),
    }
}

/// What `--source` means for one of several units, or for a dependency: its package, with the unit's own subdirectory.
pub fn source_for_unit(flag: &str, unit_source: &str) -> Result<String, AddressError> {
    graft(&split_subdir(flag).0, unit_source)
}

/// `package`, with the subdirectory of `source` or else the name of its repository.
fn graft(package: &str, source: &str) -> Result<String, AddressError> {
    let (original, subdir) = split_subdir(source);
    let subdir = subdir.as_deref().filter(|subdir| !subdir.is_empty()).or_else(|| repository_name(&original));
    let subdir = subdir.ok_or_else(|| AddressError::new(source, "it has no `//subdirectory` to look for elsewhere"))?;
    let (location, query) = package.split_at(package.find('?').unwrap_or(package.len()));
    Ok(format!("{}//{}{query}", location.trim_end_matches(['/', '\\']), subdir.trim_start_matches(['/', '\\'])))
}

/// The last component, up to its extension.
fn repository_name(package: &str) -> Option<&str> {
    let (_, last) = split_query(package).0.trim_end_matches('/').rsplit_once('/')?;
    let extension = last.char_indices().skip(1).find(|&(_, c)| c == '.');
    Some(extension.map_or(last, |(at, _)| &last[..at]))
}
