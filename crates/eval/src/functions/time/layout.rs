//! The layouts of `formatdate`.

use super::Timestamp;

pub(super) fn format(mut layout: &str, timestamp: &Timestamp) -> Result<String, String> {
    let mut text = String::new();
    while let Some(first) = layout.chars().next() {
        if let Some(rest) = layout.strip_prefix("''") {
            text.push('\'');
            layout = rest;
        } else if first == '\'' {
            layout = quoted(&layout[1..], &mut text)?;
        } else {
            let (run, rest) = layout.split_at(layout.find(|c| c != first).unwrap_or(layout.len()));
            if first.is_ascii_alphabetic() {
                let field = field(run, timestamp);
                text.push_str(
                    &field.ok_or_else(|| format!("`{run}` is no part of a date; put plain letters in '...'"))?,
                );
            } else {
                text.push_str(run);
            }
            layout = rest;
        }
    }
    Ok(text)
}

/// Copies up to the closing quote, and gives what follows it. Two quotes stand for one.
fn quoted<'a>(mut layout: &'a str, text: &mut String) -> Result<&'a str, String> {
    loop {
        let (plain, rest) = layout.split_once('\'').ok_or("a `'` is never closed")?;
        text.push_str(plain);
        let Some(rest) = rest.strip_prefix('\'') else { return Ok(rest) };
        text.push('\'');
        if rest.is_empty() {
            return Ok(rest);
        }
        layout = rest;
    }
}

fn field(letters: &str, timestamp: &Timestamp) -> Option<String> {
    let directive = match letters {
        "YYYY" => return Some(format!("{:04}", timestamp.year())),
        "YY" => return Some(format!("{:02}", timestamp.year() % 100)),
        "Z" if timestamp.offset_minutes == 0 => "Z",
        "ZZZ" if timestamp.offset_minutes == 0 => "UTC",
        "ZZZ" | "ZZZZ" => return Some(timestamp.offset("")),
        "Z" | "ZZZZZ" => return Some(timestamp.offset(":")),
        "MMMM" => "%B",
        "MMM" => "%b",
        "MM" => "%m",
        "M" => "%-m",
        "DD" => "%d",
        "D" => "%-d",
        "EEEE" => "%A",
        "EEE" => "%a",
        "hh" => "%H",
        "h" => "%-H",
        "HH" => "%I",
        "H" => "%-I",
        "AA" => "%p",
        "aa" => "%P",
        "mm" => "%M",
        "m" => "%-M",
        "ss" => "%S",
        "s" => "%-S",
        _ => return None,
    };
    Some(timestamp.local.strftime(directive).to_string())
}
