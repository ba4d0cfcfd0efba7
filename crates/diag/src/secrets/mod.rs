//! The secrets that URLs carry: a user and password, and parameters such as keys and signatures.

mod login;

use std::ops::Range;

pub use self::login::login_fault;

/// The signs that may follow an address in a sentence.
const CLOSING: [char; 6] = ['`', '\'', ')', ',', '.', ':'];

/// `text` with `***` for each secret of each URL in it.
pub fn redact(text: &str) -> String {
    replace(text, secrets_in(text), |_| 3)
}

/// As [`redact`], but every byte keeps its place, so that spans into the text still hold.
pub fn mask(text: &str) -> String {
    replace(text, secrets_in(text), |length| length)
}

/// As [`redact`], for one address, which need not look like one.
pub fn redact_address(address: &str) -> String {
    redact(&replace(address, Vec::from_iter(login::of_address(address)), |_| 3))
}

/// Any other parameter may be a key or a signature.
pub fn is_public_parameter(name: &str) -> bool {
    matches!(name, "ref" | "rev" | "depth" | "version" | "tag" | "digest" | "archive" | "checksum" | "region")
}

/// `secrets` may overlap.
fn replace(text: &str, mut secrets: Vec<Range<usize>>, stars: fn(usize) -> usize) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut shown, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        let start = secret.start.max(done);
        if start < secret.end {
            shown += &text[done..start];
            shown += &"*".repeat(stars(secret.end - start));
            done = secret.end;
        }
    }
    shown + &text[done..]
}

/// An interpolation is not the secret, and may be what a message points at. It may hold an address of its own.
fn secrets_in(text: &str) -> Vec<Range<usize>> {
    if !text.contains(['@', '?', '&']) && !text.contains("//") {
        return Vec::new();
    }
    let (holes, mut plain, mut secrets) = (interpolations(text), text.replace("\\\"", "__"), Vec::new());
    for hole in &holes {
        secrets.extend(shifted(hole.start, secrets_in_plain(&plain[hole.clone()])));
        plain.replace_range(hole.clone(), &"$".repeat(hole.len()));
    }
    for mut rest in secrets_in_plain(&plain) {
        let (first, end) = (holes.partition_point(|hole| hole.end <= rest.start), rest.end);
        for hole in holes[first..].iter().take_while(|hole| hole.start < end) {
            secrets.push(rest.start..hole.start.max(rest.start));
            rest.start = hole.end.min(end);
        }
        secrets.push(rest);
    }
    secrets.retain(|secret| &text[secret.clone()] != ":");
    secrets
}

/// The outermost of those that end on their line.
fn interpolations(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, sign) in text.match_indices(['{', '}', '\n']) {
        match (sign, depth) {
            ("{", 0) if text[..at].ends_with('$') && !text[..at].ends_with("$$") => (start, depth) = (at - 1, 1),
            ("{", 1..) => depth += 1,
            ("}", 2..) => depth -= 1,
            ("}", 1) => {
                found.push(start..at + 1);
                depth = 0;
            }
            _ => depth = 0,
        }
    }
    found
}

fn secrets_in_plain(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for (start, piece) in parts(text, &['"', '\n']) {
        let words = || parts(piece, &[' ', '\t', '\r']);
        if let Some((at, _)) = words().find(|(_, word)| login::may_go_on(word))
            && piece[at..].contains('@')
        {
            secrets.extend(shifted(start + at, login::of_address(&piece[at..])));
        }
        for (at, word) in words() {
            secrets.extend(shifted(start + at, login::of_word(word).into_iter().chain(secret_parameters(word))));
        }
    }
    secrets
}

/// Either of `?` and `&` may have been typed for the other.
fn secret_parameters(word: &str) -> Vec<Range<usize>> {
    let word = word.trim_end_matches(CLOSING);
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let (is_url, mut is_query, mut secrets) = (word.contains("://"), false, Vec::new());
    for (at, pair) in parts(word, &['?', '&']).skip(1) {
        is_query |= word[..at].ends_with('?');
        let secret = match pair.split_once('=') {
            // A checksum may be the address of a list.
            Some((name, value)) if is_public_parameter(name) => {
                shifted(name.len() + 1, login::of_word(value).filter(|_| value.contains("//"))).next()
            }
            Some((name, value)) if is_name(name) && !value.starts_with('=') && (is_query || name.len() > 2) => {
                Some(name.len() + 1..pair.len())
            }
            _ => (is_url && is_query).then_some(0..pair.len()),
        };
        secrets.extend(shifted(at, secret));
    }
    secrets
}

fn shifted(by: usize, ranges: impl IntoIterator<Item = Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    ranges.into_iter().map(move |range| by + range.start..by + range.end)
}

/// As `split`, with the place of each part.
fn parts<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = (usize, &'a str)> {
    text.split(separators).scan(0, |next, part| Some((std::mem::replace(next, *next + part.len() + 1), part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden() {
        for (text, masked) in [
            (
                r#"a = "git::https://me:pé@h/r?ref=v1&sshkey=abcd" # x"#,
                r#"a = "git::https://******@h/r?ref=v1&sshkey=****" # x"#,
            ),
            ("https://me:a/b@h/r https://token@h/r@v1", "https://******@h/r https://*****@h/r@v1"),
            ("https://me:12/pw/@h/r", "https://*********@h/r"),
            ("https://me:12/pw@h/r?ref=v1", "https://********@h/r?ref=v1"),
            ("https://me:a b c@h/r\r\n", "https://********@h/r\r\n"),
            ("me:pw@h/r `git::me:p/w@h` token@h:r", "*****@h/r `git::******@h` *****@h:r"),
            ("https://${var.user}:pw@h/r", "https://${var.user}***@h/r"),
            (r#""https://${get_env("U")}:pw@h/r""#, r#""https://${get_env("U")}***@h/r""#),
            (r#""${get_env("U", "https://t@h")}/r""#, r#""${get_env("U", "https://*@h")}/r""#),
            (r#""h/r?ref=${lower("V1")}&key=pw""#, r#""h/r?ref=${lower("V1")}&key=**""#),
            ("`${local.base}?key=pw`: h/r&key=pw v1?key=pw", "`${local.base}?key=**`: h/r&key=** v1?key=**"),
            ("`ssh://h:org/r`: no `@`", "`ssh://h:***/r`: no `@`"),
            ("https://h/m.zip?token https://me:pw/r", "https://h/m.zip?***** https://me:**/r"),
            ("https://h/m?checksum=file:https://t@h/sums", "https://h/m?checksum=**************@h/sums"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn no_typo_shows_a_password() {
        let schemes = ["https://", "https:/", "https//", "https:///", "https:://", "https;//", "https:", "://", "//"];
        let starts = ["", "git::", "git:", " git::", "git::https://", "/work/git::"];
        let signs = ["", "/", "//", "?", "#", "@", "@h/", "@h?", "\\\"", "$${", "://", "::", "&ref=", "é"];
        for start in starts.iter().flat_map(|start| schemes.iter().chain(&[""]).map(move |it| format!("{start}{it}"))) {
            for login in ["me:", "me:8080", "jo@example.com:"].map(|user| signs.map(|it| format!("{user}QQ{it}QQ"))) {
                for address in login.map(|login| format!("{start}{login}@example.com/r.git//m?ref=v1")) {
                    let shown = [mask(&format!("source = \"{address}\"")), redact(&address), redact_address(&address)];
                    assert!(!shown.concat().contains('Q'), "{address} is shown as {shown:?}");
                }
            }
        }
    }

    #[test]
    fn the_rest_is_shown() {
        for text in [
            r#""ssh://git@h/r" "git@h:o/r" "https://${local.user}:${local.token}@h/r?sig=${var.s}""#,
            "https://h/@scope/r@v1 https://[::1]/r@v1 https://h:1/r is jo@example.com's: jo@example.com: no",
            "user:jo@example.com nginx:1.27@sha256:ab actions/cache@v4/x arn:aws:iam::1:user/jo@example.com",
            "git::git@h:o/r//m@2/a?ref=m@1 https://h:1/r?depth=1&ref=m@1 `http://h:80`, http://h:${var.port}/",
            "/jobs/a@2/main.tf:3 vpc@1.2/main.tf C:/jobs/a@2/b git::file:///jobs/a@2/r h/o/r//m@2/a",
            "x = a?b==c:d && e\n a/b?.txt R&D=1/a //TODO: ask jo@example.com",
            "git::ssh://git@h:7999/r//jo@example.com/a git@h:o/r//jo@example.com/a",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn an_address_is_at_fault_only_if_a_password_would_be_misread() {
        for (address, fault) in [
            ("git::https://me:p@w@h.io/r//m?ref=m@1", None),
            ("https://me:pw@h.io/r//packages/@infra/vpc@1.2/a", None),
            ("git::ssh://git@h.io:7999/~jo@example.com/r", None),
            ("git::codecommit::us-east-1://profile@repo//m?ref=v1", None),
            ("git::https//me:pw@h/r", Some("scheme")),
            ("git::https:///token@h/r", Some("scheme")),
            ("git::token@h/r", Some("scheme")),
            (" git::https://me:pw@h/r", Some("scheme")),
            ("git@me:pw@h.io/r", Some("scheme")),
            ("me:pw@h", Some("scheme")),
            ("https://me:pw/r", Some("port")),
            ("https://jo@h:p/w@h/r", Some("%2F")),
            ("https://me:80/p//w@h.io/r", Some("%2F")),
            ("https://me:p@w/d@h.io/r", Some("%2F")),
            ("https://https://me:pw@h/r", Some("%2F")),
        ] {
            let found = login_fault(address);
            assert!(found.zip(fault).map_or(found == fault, |(found, fault)| found.contains(fault)), "{address}");
        }
    }
}
