//! The manual's examples do what their pages say, and its links lead somewhere.
//!
//! Each page has a checkout of `examples/`, and each of its blocks starts in `live/`. A `console` block's output is
//! compared where it shows any. Comments, which a reader does not see, say the rest:
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `<!-- run: SCRIPT -->` | A step of its own, which must succeed |
//! | `<!-- file: PATH -->` | The next block is saved there |
//! | `<!-- exits: 0 2 -->` | The status of each command of the next block. Otherwise it is 0 |
//! | `<!-- not run: REASON -->` | Only the flags in the next block are checked |

mod page;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::page::{Block, Page};
use crate::harness::{Output, Repo};

/// Pages that are generated, and whose examples are tested with what they describe.
const GENERATED: [&str; 2] = ["functions.md", "lint-rules.md"];

/// A command that starts otherwise installs or builds something, and is passed over.
const PROGRAMS: [&str; 6] = ["terrane", "tofu", "cd", "cp", "echo", "ln"];

#[test]
fn the_examples_work() {
    let pages = pages().into_par_iter().with_max_len(1).filter(|path| !GENERATED.iter().any(|it| path.ends_with(it)));
    let faults: Vec<_> = pages.filter_map(|path| fault_in(&path, run_examples)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn the_links_lead_somewhere() {
    let faults = Vec::from_iter(pages().iter().filter_map(|path| fault_in(path, |page| follow_links(page, path))));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn what_is_untrue_is_noticed() {
    for (text, expected) in [
        ("```sh\nterrane find --nothing\n```", "ended with 1, and not with 0"),
        ("<!-- exits: 2 -->\n```sh\nterrane find\n```", "ended with 0, and not with 2"),
        ("```console\n$ terrane eval 1+1\n3\n```", "printed\n2"),
        ("<!-- not run: why -->\n```sh\nterrane backend delete --nothing\n```", "is not a valid command line"),
        ("<!-- file: a/terragrunt.hcl -->\n```hcl\nnothing = 1\n```\n<!-- run: terrane check -->", "ended with 1"),
        ("```hcl\ninputs = {\n```", "does not parse"),
        ("<!-- exit: 2 -->", "`exit` means nothing"),
        ("[a](nothing.md)", "nothing.md is missing"),
        ("[a](docs/queue.md#nothing)", "has no such heading"),
        ("# One `b`\n[a](#one-b) [b](#two)", "#two has no such heading"),
    ] {
        let check = |page: Page| run_examples(&page).and_then(|()| follow_links(&page, &pages()[0]));
        let fault = Page::parse(text).and_then(check).unwrap_err();
        assert!(fault.contains(expected), "{fault}");
    }
}

/// The README comes first.
fn pages() -> Vec<PathBuf> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let docs = fs::read_dir(top.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    ["README.md", "CHANGELOG.md", "examples/README.md"].map(|name| top.join(name)).into_iter().chain(docs).collect()
}

fn fault_in(path: &Path, check: impl Fn(&Page) -> Result<(), String>) -> Option<String> {
    let fault = Page::parse(&fs::read_to_string(path).unwrap()).and_then(|page| check(&page)).err()?;
    Some(format!("{}: {fault}", path.display()))
}

fn follow_links(page: &Page, path: &Path) -> Result<(), String> {
    for link in page.links.iter().filter(|link| !link.contains("://")) {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = path.with_file_name(file);
        if !file.is_empty() && !target.exists() {
            return Err(format!("{link} is missing"));
        }
        let has_anchor = |page: &Page| page.anchors.iter().any(|it| it == anchor);
        let is_found = match (file, anchor) {
            (_, "") => true,
            ("", _) => has_anchor(page),
            _ => has_anchor(&Page::parse(&fs::read_to_string(target).unwrap())?),
        };
        if !is_found {
            return Err(format!("{link} has no such heading"));
        }
    }
    Ok(())
}

fn run_examples(page: &Page) -> Result<(), String> {
    let repo = std::cell::LazyCell::new(Repo::example);
    page.blocks.iter().try_for_each(|block| {
        if let Some(path) = &block.file {
            repo.write(&format!("-- live/{path}\n{}", block.text));
        }
        let done = match block.language.as_str() {
            page::HIDDEN => expect(&block.text, shell(&repo, "live", &block.text), 0, ""),
            "sh" | "console" if block.commands().iter().any(|(line, _)| calls_terrane(line)) => run_block(block, &repo),
            "hcl" => parse_hcl(&block.text),
            _ => Ok(()),
        };
        done.map_err(|fault| format!("line {}: {fault}", block.line))
    })
}

fn calls_terrane(line: &str) -> bool {
    line.split('|').any(|command| command.trim_start().starts_with("terrane "))
}

fn run_block(block: &Block, repo: &Repo) -> Result<(), String> {
    let (mut dir, mut statuses) = ("live".to_owned(), block.statuses.iter().copied());
    for (line, shown) in block.commands() {
        let (mut words, status) = (line.split_whitespace(), statuses.next().unwrap_or(0));
        let Some(program) = words.next().filter(|program| PROGRAMS.contains(program)) else { continue };
        match program {
            "terrane" if block.is_not_run => check_flags(&line, repo)?,
            _ if block.is_not_run => {}
            _ if line.contains(" /") => return Err(format!("`{line}` reaches outside the example: mark it `not run`")),
            _ => expect(&line, shell(repo, &dir, &line), status, &shown)?,
        }
        if program == "cd" && !block.is_not_run {
            dir = format!("{dir}/{}", words.next().unwrap_or_default());
        }
    }
    Ok(())
}

/// The working directory is looked for right after the command line is parsed.
fn check_flags(line: &str, repo: &Repo) -> Result<(), String> {
    if line.contains("working-dir") {
        return Err(format!("`{line}` would run: use `cd` in place of --working-dir"));
    }
    let command = line.split(['|', '>', '&', ';']).next().unwrap_or(line);
    let output = shell(repo, "live", &command.replacen("terrane", "terrane --working-dir missing", 1));
    match output.stdout.contains("missing does not exist") {
        true => Ok(()),
        false => Err(format!("`{line}` is not a valid command line{output}")),
    }
}

fn parse_hcl(text: &str) -> Result<(), String> {
    let (_, errors) = syntax::parse(&diag::Sources::default().add("", text));
    errors.or(()).map_err(|errors| format!("the block does not parse: {errors:?}"))
}

/// Both streams are in `stdout`, as on a terminal. A question is answered with yes.
fn shell(repo: &Repo, dir: &str, script: &str) -> Output {
    let mut command = repo.command_with_terrane("sh", dir, "-ec");
    command.arg(format!("exec 2>&1\n{script}"));
    repo.finish(command, "y\n")
}

fn expect(line: &str, output: Output, status: i32, shown: &str) -> Result<(), String> {
    if output.status != Some(status) {
        return Err(format!(
            "`{line}` ended with {}, and not with {status}\n{}",
            output.status.unwrap(),
            output.stdout
        ));
    }
    if !shown.is_empty() && output.stdout.trim_end() != shown.trim_end() {
        return Err(format!("`{line}` printed\n{}--- and the page shows\n{shown}", output.stdout));
    }
    Ok(())
}
