//! A finding, and the comments that silence one.

use diag::{Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;
use unit::Written;
use value::SmolStr;

use crate::Rule;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    pub rule: &'static Rule,
    pub diagnostic: Diagnostic,
}

impl Finding {
    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { diagnostic: self.diagnostic.help(help), ..self }
    }

    pub(crate) fn related(self, span: Span, note: impl Into<String>) -> Self {
        Self { diagnostic: self.diagnostic.related(span, note), ..self }
    }

    pub(crate) fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { diagnostic: self.diagnostic.suggest(written, known), ..self }
    }

    fn is_named(&self, text: &str, directive: &str) -> bool {
        let in_comments = text
            .match_indices(directive)
            .filter(|&(at, _)| ["#", "//"].iter().any(|sign| text[..at].trim_end_matches([' ', '\t']).ends_with(sign)));
        let lists = in_comments.filter_map(|(at, _)| text[at + directive.len()..].lines().next());
        lists.flat_map(|list| list.split([',', ' ', '\t'])).any(|name| name == self.rule.name)
    }
}

/// The `findings` but those whose rule `terrane-ignore` names on their line or in the comments right above, or
/// `terrane-ignore-file` does anywhere in their file.
pub fn unsilenced(findings: impl IntoIterator<Item = Finding>, sources: &Sources) -> impl Iterator<Item = Finding> {
    let mut in_whole_file = FxHashMap::default();
    findings.into_iter().filter(move |finding| {
        let Some((span, file)) = finding.diagnostic.span.and_then(|span| Some((span, sources.get(span.file)?))) else {
            return true;
        };
        let own = file.lines_around(Span { end: span.start, ..span });
        let above = file.text[..own.start].lines().rev().take_while(|line| starts_comment(line.trim_start()));
        let search = || finding.is_named(&file.text, "terrane-ignore-file:");
        !*in_whole_file.entry((span.file, finding.rule.name)).or_insert_with(search)
            && !above.chain([&file.text[own]]).any(|line| finding.is_named(line, "terrane-ignore:"))
    })
}

fn starts_comment(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//")
}

/// What may be a finding. Something in an included file is one only if no unit that includes the file has a use for it.
pub(crate) struct Suspicion {
    /// The place and the name of the thing.
    pub(crate) subject: (Span, SmolStr),
    /// `None` when this unit has a use for it.
    pub(crate) finding: Option<Finding>,
}

/// All that one unit's check has to say.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) findings: Vec<Finding>,
    pub(crate) suspicions: Vec<Suspicion>,
    /// Each says what was left unchecked, and why.
    pub(crate) unchecked: Vec<String>,
}

impl Notes {
    /// Adds a finding about `name`, which is only a suspicion when that is inherited.
    pub(crate) fn add(&mut self, written: Written<'_>, name: &str, finding: Finding) {
        if written.is_own { self.findings.push(finding) } else { self.suspect(written.span, name, Some(finding)) }
    }

    /// Notes what is left unchecked, and gives nothing.
    pub(crate) fn leave<T>(&mut self, what: String) -> Option<T> {
        self.unchecked.push(what);
        None
    }

    pub(crate) fn suspect(&mut self, span: Span, name: &str, finding: Option<Finding>) {
        self.suspicions.push(Suspicion { subject: (span, name.into()), finding });
    }
}
