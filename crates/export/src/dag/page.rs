//! One HTML file. The picture is complete without its script, which adds search, zoom and selection.

use std::collections::BTreeSet;

use super::layout::{Rect, layout};
use super::{Mark, escape, split};
use crate::Units;

/// With more arrows between folders than this, only those of the selected unit are shown.
const MAX_FAR_ARROWS: usize = 150;

/// `marks` has an entry for each unit.
pub fn page(units: &Units, marks: &[Option<Mark>]) -> String {
    let layout = layout(units);
    let mut picture = String::new();
    for (name, rect) in &layout.folders {
        picture += &format!("<g class=\"folder\">{}</g>\n", labelled(*rect, name, 12.0, 21.0));
    }
    let mut far_arrows = 0;
    for (from, name) in units.names.iter().enumerate() {
        for &to in units.graph.dependencies(from) {
            let is_far = split(name).0 != split(&units.names[to]).0;
            far_arrows += usize::from(is_far);
            let (class, path) = (if is_far { " far" } else { "" }, arrow(layout.units[from], layout.units[to]));
            picture += &format!("<path class=\"arrow{class}\" data-from=\"{from}\" data-to=\"{to}\" d=\"{path}\"/>\n");
        }
    }
    for ((name, mark), rect) in units.names.iter().zip(marks).zip(layout.units) {
        let (class, words, _) = mark.map(Mark::look).unwrap_or_default();
        let (path, shape) = (escape(name, "&"), labelled(rect, split(name).1, 6.0, 17.0));
        picture +=
            &format!("<g class=\"unit {class}\" data-name=\"{path}\"><title>{path} {words}</title>{shape}</g>\n");
    }
    let (mut style, mut legend) = (include_str!("page.css").to_owned(), String::new());
    for mark in BTreeSet::from_iter(marks.iter().flatten().copied()) {
        let ((class, words, color), count) = (mark.look(), marks.iter().filter(|&&it| it == Some(mark)).count());
        style += &format!(".{class} {{ --fill: {color}; }}\n");
        legend += &format!("<span class=\"key {class}\">{count} {words}</span>");
    }
    format!(
        include_str!("page.html"),
        style = style,
        count = units.names.len(),
        legend = legend,
        class = if far_arrows > MAX_FAR_ARROWS { "crowded" } else { "" },
        picture = picture,
        script = include_str!("page.js"),
    )
}

/// The text starts `right` and `down` of the corner.
fn labelled(Rect { x, y, width, height }: Rect, text: &str, right: f64, down: f64) -> String {
    format!(
        r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" rx="5"/><text x="{:.0}" y="{:.0}">{}</text>"#,
        x + right,
        y + down,
        escape(text, "&"),
    )
}

/// From the left side of one to the right side of the other.
fn arrow(from: Rect, to: Rect) -> String {
    let (x1, y1, x2, y2) = (from.x, from.y + from.height / 2.0, to.x + to.width, to.y + to.height / 2.0);
    let bend = ((x1 - x2).abs() / 2.0).clamp(20.0, 120.0);
    format!("M{x1:.0} {y1:.0}C{:.0} {y1:.0} {:.0} {y2:.0} {x2:.0} {y2:.0}", x1 - bend, x2 + bend)
}
