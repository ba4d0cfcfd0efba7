use diag::Span;
use module::{File, Named};
use syntax::Block;

use super::{Checked, Findings, Options, Subject};
use crate::fix::Fix;

rule! {
    /// Reports a JSON file whose root is an array. The fix gathers the blocks in one object, each with its text as it was.
    ///
    /// ```json
    /// [{"variable": {"region": {}}}]
    /// ```
    name: "terraform_json_syntax", severity: Warning, preset: Recommended, fixes: true,
}

fn check(subject: &Subject<'_>, _: &Options, findings: &mut Findings) -> Checked {
    for file in subject.module.files.iter().filter(|file| file.is_json()) {
        let text = &*file.source.text;
        if let Some(start) = text.find(['[', '{']).filter(|&start| text[start..].starts_with('[')) {
            let whole = Span { file: file.source.id, start: 0, end: text.len() as u32 };
            let bracket = Span { start: start as u32, end: start as u32 + 1, ..whole };
            let fix = as_object(file).map(|object| Fix::replace(whole, object));
            findings.add_with_fix(bracket, "The root of a JSON file should be an object, not an array", fix);
        }
    }
    Ok(())
}

/// `None` when something outside the blocks would be lost.
fn as_object(file: &File) -> Option<String> {
    let text = &*file.source.text;
    let blocks: Vec<&Block> = file.blocks.iter().map(|block| &**block).collect();
    let object = nested(&blocks, 0, text) + "\n";
    let comments = |text: &str| text.matches("\"//\"").count();
    (file.attributes.is_empty() && comments(&object) == comments(text)).then_some(object)
}

/// `blocks` agree in the first `depth` of their kind and their labels.
fn nested(blocks: &[&Block], depth: usize, text: &str) -> String {
    let mut groups = Named::<Vec<&Block>, &str>::default();
    let mut bodies = Vec::new();
    for block in blocks {
        match std::iter::once(block.kind.span).chain(block.labels.iter().map(|label| label.span)).nth(depth) {
            Some(key) => groups.entry(&text[key.range()]).or_default().push(block),
            None => bodies.push(dedented(&text[block.body.span.range()])),
        }
    }
    let lines = |items: Vec<String>| format!("\n{}", items.join(",\n")).replace('\n', "\n  ");
    match bodies.len() {
        0 => {
            let members = groups.iter().map(|(key, blocks)| format!("{key}: {}", nested(blocks, depth + 1, text)));
            if groups.is_empty() { "{}".to_owned() } else { format!("{{{}\n}}", lines(members.collect())) }
        }
        1 => bodies.remove(0),
        _ => format!("[{}\n]", lines(bodies)),
    }
}

/// Without the indent of its last line. No string in JSON holds a line break.
fn dedented(body: &str) -> String {
    let last = body.lines().last().unwrap_or_default();
    let indent = &last[..last.len() - last.trim_start().len()];
    body.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}
