//! The summary as a comment on a pull request.

use anstyle::AnsiColor;
use run::changes::Changes;

use super::{actions, caveats, counts, headline, losses, noteworthy, remark, title, trouble, units};
use crate::log::printable;

/// In bytes, for each of the three parts. GitHub takes a comment of 65,536 characters.
const ROOM: usize = 20_000;

pub(super) fn render(changes: &Changes) -> String {
    let stress = |color, text: &str| if color == AnsiColor::Red { format!("**{text}**") } else { text.to_owned() };
    let (shown, quiet) = noteworthy(changes);
    let (mut lost, mut rows, mut all) = (Vec::new(), Vec::new(), Vec::new());
    for unit in shown {
        let name = code(&unit.name);
        for (verb, addresses) in losses(changes, unit) {
            lost.extend(addresses.iter().map(|address| format!("> - {verb} in {name}: {}\n", code(address))));
        }
        let trouble = trouble(unit).map(|trouble| stress(AnsiColor::Red, trouble));
        let cells: Vec<_> = trouble.into_iter().chain(counts(changes, &[unit], stress)).chain(remark(unit)).collect();
        let row = [name.clone(), cells.join(", "), caveats(unit, code).join("<br>")].map(|it| it.replace('|', "\\|"));
        rows.push(format!("| {} |\n", row.join(" | ")));
        for (action, verb, _) in actions(changes) {
            all.extend(unit.addresses(action).iter().map(|address| format!("- {verb} in {name}: {}\n", code(address))));
        }
    }
    [
        format!("### {}: {}\n", title(changes), headline(changes, stress)),
        part("\n> [!CAUTION]\n", &lost, "> - ", ""),
        part("\n| Unit | Changes | Notes |\n| --- | --- | --- |\n", &rows, "\n", ""),
        if quiet > 0 { format!("\nNo changes in {}.\n", units(quiet)) } else { String::new() },
        part("\n<details><summary>Resources</summary>\n\n", &all, "- ", "\n</details>\n"),
    ]
    .concat()
}

/// As many of `lines` as there is room for, and then after `lead` how many are left out. Nothing without lines.
fn part(start: &str, lines: &[String], lead: &str, end: &str) -> String {
    let mut length = 0;
    let fits = |line: &&String| {
        length += line.len();
        length <= ROOM
    };
    let (kept, rest) = lines.split_at(lines.iter().take_while(fits).count());
    let more = if rest.is_empty() { String::new() } else { format!("{lead}and {} more\n", rest.len()) };
    if lines.is_empty() { String::new() } else { [start, &kept.concat(), &more, end].concat() }
}

/// Nothing in a code span is markup, a link or a mention.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", printable(text))
}
