//! A page of the manual: its blocks with what the comments say of them, its links, and its headings.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::harness::dedent;

/// The language of a script in a comment.
pub(super) const HIDDEN: &str = "hidden";

#[derive(Default)]
pub(super) struct Page {
    pub(super) blocks: Vec<Block>,
    pub(super) links: Vec<String>,
    pub(super) anchors: Vec<String>,
}

#[derive(Default)]
pub(super) struct Block {
    pub(super) line: usize,
    pub(super) language: String,
    pub(super) text: String,
    pub(super) file: Option<String>,
    pub(super) statuses: Vec<i32>,
    pub(super) is_not_run: bool,
}

impl Page {
    pub(super) fn parse(markdown: &str) -> Result<Self, String> {
        let (mut page, mut next, mut text) = (Self::default(), Block::default(), String::new());
        for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            let line = || markdown[..range.start].lines().count() + 1;
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    next.language = language.into_string();
                    text.clear();
                }
                Event::Start(Tag::Heading { .. } | Tag::HtmlBlock) => text.clear(),
                Event::Text(part) | Event::Code(part) | Event::Html(part) => text += &part,
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { line: line(), text: text.clone(), ..std::mem::take(&mut next) });
                }
                Event::End(TagEnd::HtmlBlock) => {
                    let comment = text.trim().strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix("-->"));
                    match comment.and_then(|comment| comment.split_once(':')) {
                        Some(("run", script)) => {
                            let (language, text) = (HIDDEN.to_owned(), dedent(script));
                            page.blocks.push(Block { line: line(), language, text, ..Block::default() });
                        }
                        Some(("file", path)) => next.file = Some(path.trim().to_owned()),
                        Some(("exits", all)) => next.statuses = all.split_whitespace().flat_map(str::parse).collect(),
                        Some(("not run", _)) => next.is_not_run = true,
                        Some((other, _)) => return Err(format!("line {}: `{other}` means nothing", line())),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        Ok(page)
    }
}

impl Block {
    /// Each command, with the output that is shown for it.
    pub(super) fn commands(&self) -> Vec<(String, String)> {
        let mut commands: Vec<(String, String)> = Vec::new();
        let prompt = if self.language == "console" { "$ " } else { "" };
        for line in self.text.replace("\\\n", "").lines() {
            match (line.strip_prefix(prompt), commands.last_mut()) {
                (Some(""), _) | (None, None) => {}
                (Some(command), _) => commands.push((command.to_owned(), String::new())),
                (None, Some((_, shown))) => *shown += &format!("{line}\n"),
            }
        }
        commands
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
}
