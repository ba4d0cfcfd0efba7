use std::collections::BTreeSet;

use super::{Mark, escape, folders, split};
use crate::Units;

/// A flowchart. `marks` has an entry for each unit.
pub fn mermaid(units: &Units, marks: &[Option<Mark>]) -> String {
    let mut text = String::from("flowchart RL\n");
    for (number, (folder, members)) in folders(units).into_iter().enumerate() {
        text += &format!("  subgraph f{number}[\"{}\"]\n", escape(folder, ""));
        for unit in members {
            let class = marks[unit].map(|mark| format!(":::{}", mark.look().0)).unwrap_or_default();
            text += &format!("    u{unit}[\"{}\"]{class}\n", escape(split(&units.names[unit]).1, ""));
        }
        text += "  end\n";
    }
    for unit in 0..units.names.len() {
        text.extend(units.graph.dependencies(unit).iter().map(|other| format!("  u{unit} --> u{other}\n")));
    }
    let used = BTreeSet::from_iter(marks.iter().flatten()).into_iter().map(|mark| mark.look());
    text.extend(used.map(|(class, _, color)| format!("  classDef {class} fill:{color},color:#000\n")));
    text
}
