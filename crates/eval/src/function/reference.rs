use super::Signature;

/// The Markdown reference of some functions: a table of contents, then a section for each topic.
pub fn reference<'a, S>(topics: impl IntoIterator<Item = (&'a str, S)>) -> String
where
    S: IntoIterator<Item = &'a Signature>,
{
    let (mut contents, mut sections) = (String::from("| Topic | Functions |\n| --- | --- |\n"), String::new());
    for (topic, signatures) in topics {
        let mut signatures = Vec::from_iter(signatures);
        signatures.sort_by_key(|signature| signature.name);
        let links: Vec<String> =
            signatures.iter().map(|Signature { name, .. }| format!("[`{name}`](#{name})")).collect();
        contents += &format!("| {topic} | {} |\n", links.join(" "));
        sections += &format!("\n## {topic}\n");
        for signature in signatures {
            sections += &format!("\n### {}\n\n`{signature}`\n\n{}\n", signature.name, signature.docs());
        }
    }
    contents + &sections
}
