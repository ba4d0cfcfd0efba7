//! `atlantis.yaml`: a project for each unit.

use pattern::Glob;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{Error, check_name, string};
use crate::Units;

/// What a project's name cannot hold, and the `~` that stands in for it.
const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

/// The paths, from a unit's directory, in which a change calls for a plan.
pub struct Watched {
    pub files: Vec<String>,
    /// With all that is below them.
    pub dirs: Vec<String>,
}

/// The names of `units` start at the top of the checkout. `workflow` is defined on the server.
pub fn config(units: &Units, watched: &[Watched], workflow: &str) -> Result<String, Error> {
    let name_of = |unit: usize| utf8_percent_encode(&units.names[unit], UNSAFE).to_string().replace('%', "~");
    let mut text =
        String::from("# Written by `terrane ci atlantis`.\nversion: 3\nabort_on_execution_order_fail: true\n");
    text += if units.names.is_empty() { "projects: []\n" } else { "projects:\n" };
    for (unit, (dir, depth)) in units.names.iter().zip(units.graph.depths()).enumerate() {
        check_name(dir)?;
        if dir.contains("..") || dir.contains(['*', '?', '[']) {
            return Err(Error::Name { name: dir.clone(), reason: "Atlantis allows none of .. * ? [ in a directory" });
        }
        let Watched { files, dirs } = &watched[unit];
        let patterns = dirs.iter().map(|dir| Glob::escape(dir) + "/**").chain(files.iter().map(|it| Glob::escape(it)));
        text += &format!(
            "  - name: {}\n    dir: {}\n    workflow: {}\n    execution_order_group: {}\n    depends_on: {}\n    \
             autoplan:\n      enabled: true\n      when_modified:\n",
            string(&name_of(unit)),
            string(dir),
            string(workflow),
            depth.unwrap_or_default(),
            Value::from_iter(units.graph.dependencies(unit).iter().map(|&other| name_of(other))),
        );
        text.extend(patterns.map(|pattern| format!("        - {}\n", string(&pattern))));
    }
    Ok(text)
}
