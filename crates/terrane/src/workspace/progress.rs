//! A line on the terminal for each download that is under way.

use std::collections::HashMap;

use indicatif::{HumanBytes, MultiProgress, ProgressBar, ProgressStyle};
use source::Progress;

/// Draws nothing unless standard error is a terminal.
#[derive(Default)]
pub(super) struct Downloads {
    lines: MultiProgress,
    by_package: HashMap<String, ProgressBar>,
}

impl Downloads {
    pub(super) fn update(&mut self, package: &str, progress: Progress) {
        match (progress, self.by_package.get(package)) {
            (Progress::Started, None) if !self.lines.is_hidden() => {
                let style = ProgressStyle::with_template("Fetching {wide_msg} {prefix}");
                let line =
                    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
                let line = self.lines.add(line.with_message(package.to_owned()));
                // No timer redraws it, since git or ssh may be asking for a password on the same terminal.
                line.tick();
                self.by_package.insert(package.to_owned(), line);
            }
            (Progress::Received(bytes), Some(line)) => {
                line.inc(bytes);
                line.set_prefix(HumanBytes(line.position()).to_string());
            }
            (Progress::Ended, _) => self.by_package.remove(package).iter().for_each(ProgressBar::finish_and_clear),
            _ => {}
        }
    }
}
