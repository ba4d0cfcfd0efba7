//! The secrets that URLs carry: a user and password, and parameters such as keys and signatures.

use std::ops::Range;

/// `text` with `***` for each secret of each URL in it.
pub fn redact(text: &str) -> String {
    replace_secrets(text, |_| 3)
}

/// As [`redact`], but every byte keeps its place, so that spans into the text still hold.
pub fn mask(text: &str) -> String {
    replace_secrets(text, |length| length)
}

/// Any other parameter may be a key or a signature.
pub fn is_public_parameter(name: &str) -> bool {
    matches!(name, "ref" | "rev" | "depth" | "version" | "tag" | "digest" | "archive" | "checksum" | "region")
}

/// Whether a password has a `/` or a `?` in it, which seems to end the host. It is told by there being no port after
/// the colon.
pub fn has_unescaped_password(url: &str) -> bool {
    let Some(rest) = url.split("://").nth(1) else { return false };
    let authority = rest.split(['/', '?']).next().unwrap_or_default();
    !authority.contains('@') && rest.contains('@') && port(authority).is_some_and(|port| port.parse::<u16>().is_err())
}

/// Whether this is `user:password@host/path`, with no scheme.
pub fn has_bare_password(address: &str) -> bool {
    bare_login(address).is_some_and(|login| address[login].contains(':'))
}

fn replace_secrets(text: &str, stars: fn(usize) -> usize) -> String {
    let mut shown = String::with_capacity(text.len());
    for piece in text.split_inclusive(['"', '\n']) {
        let mut done = 0;
        for secret in secrets_in(piece.trim_end_matches(['"', '\n'])) {
            for literal in outside_interpolations(piece, secret.start.max(done)..secret.end) {
                shown += &piece[done..literal.start];
                shown += &"*".repeat(stars(literal.len()));
                done = literal.end;
            }
        }
        shown += &piece[done..];
    }
    shown
}

/// An interpolation is not the secret, and may be what a message points at.
fn outside_interpolations(text: &str, mut secret: Range<usize>) -> Vec<Range<usize>> {
    let mut literals = Vec::new();
    while !secret.is_empty() {
        let end = text[secret.clone()].find("${").map_or(secret.end, |at| secret.start + at);
        literals.push(secret.start..end);
        secret.start = text[end..secret.end].find('}').map_or(secret.end, |at| end + at + 1);
    }
    literals.retain(|literal| !matches!(&text[literal.clone()], "" | ":"));
    literals
}

/// By their starts; two may overlap. The user `git` is no secret.
fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let logins = parts(text, "://").skip(1).filter_map(|(at, rest)| Some(at..at + login_length(rest)?));
    let mut secrets = Vec::from_iter(logins);
    for (at, word) in parts(text, " ") {
        let in_word = bare_login(word).into_iter().chain(secret_parameters(word.trim_end()));
        secrets.extend(in_word.map(|secret| at + secret.start..at + secret.end));
    }
    secrets.retain(|secret| &text[secret.clone()] != "git");
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

/// `rest` follows a scheme. What reads as a host and a port may be a user and the start of a password, so an `@`
/// further on counts too. Only what cannot be a port may go on past a space.
fn login_length(rest: &str) -> Option<usize> {
    let word = before_public_parameters(rest.split(char::is_whitespace).next()?);
    let authority = word.split(['/', '?']).next()?;
    match (authority.rfind('@'), port(authority)) {
        (Some(end), _) if !authority[..end].contains(':') => Some(end),
        (None, None) => None,
        (None, Some(port)) if !port.starts_with(|c: char| c.is_ascii_digit() || c == '$') => rest.rfind('@'),
        _ => word.rfind('@'),
    }
}

/// A tag may have an `@` in it.
fn before_public_parameters(url: &str) -> &str {
    let is_public = |at: &usize| is_public_parameter(url[at + 1..].split(['=', '?', '&']).next().unwrap_or_default());
    url.match_indices(['?', '&']).map(|(at, _)| at).find(is_public).map_or(url, |at| &url[..at])
}

/// What follows the first colon, unless the host is an IPv6 address.
fn port(authority: &str) -> Option<&str> {
    authority.split_once(':').filter(|(host, _)| !host.contains('[')).map(|(_, port)| port)
}

/// The login of `[getter::]user[:password]@host/path`. The path tells it from `user:jo@example.com`, a member of a role.
fn bare_login(word: &str) -> Option<Range<usize>> {
    let (before, location) = before_public_parameters(word).split("://").next()?.rsplit_once('@')?;
    let (getter, login) = before.split_once("::").unwrap_or(("", before));
    let has_getter = !getter.is_empty() && !getter.contains([':', '/']);
    let login = if has_getter { login } else { before.trim_start_matches(['`', '\'', '(', ')', '}']) };
    let has_path = location.contains(['/', ':']) && !location.starts_with("sha256:");
    let is_login = !login.split(':').next()?.contains('/') && !login.starts_with("git@") && (has_path || has_getter);
    is_login.then(|| before.len() - login.len()..before.len())
}

fn secret_parameters(word: &str) -> Vec<Range<usize>> {
    let Some((location, query)) = word.split_once('?').filter(|(location, _)| location.contains(['/', '@'])) else {
        return Vec::new();
    };
    let value = |(at, pair): (usize, &str)| {
        let (name, _) = pair.split_once('=').filter(|(name, _)| !is_public_parameter(name))?;
        let start = location.len() + 1 + at;
        Some(start + name.len() + 1..start + pair.len())
    };
    parts(query, "&").filter_map(value).collect()
}

/// As `split`, with the place of each part.
fn parts<'a>(text: &'a str, separator: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    text.split(separator).scan(0, |next, part| {
        let at = std::mem::replace(next, *next + part.len() + separator.len());
        Some((at, part))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn secrets_are_hidden() {
        for (text, masked) in [
            (
                r#"a = "git::https://me:pé@h/r?ref=v1&sshkey=abcd" # x"#,
                r#"a = "git::https://******@h/r?ref=v1&sshkey=****" # x"#,
            ),
            ("https://me:a/b@h/r https://token@h/r@v1", "https://******@h/r https://*****@h/r@v1"),
            ("https://me:a?b//c@h/r?sig=d", "https://*********@h/r?sig=*"),
            ("https://me:12/pw@h/r?ref=v1", "https://********@h/r?ref=v1"),
            ("https://me:a@b/c@h/r", "https://********@h/r"),
            ("https://me:a b c@h/r\r\n", "https://********@h/r\r\n"),
            ("me:pw@h/r `git::me:p/w@h` token@h:r", "*****@h/r `git::******@h` *****@h:r"),
            ("https://${var.user}:pw@h/r", "https://${var.user}***@h/r"),
            (r#""https://${get_env("U")}:pw@h/r""#, r#""https://${get_env("U")}***@h/r""#),
        ] {
            assert_eq!(super::mask(text), masked);
        }
    }

    #[test]
    fn the_rest_is_shown() {
        for text in [
            r#""ssh://git@h/r" "git@h:o/r" "https://${local.user}:${local.token}@h/r?sig=${var.s}""#,
            "https://h/@scope/r@v1 https://[::1]/r@v1 https://h:1/r is jo@example.com's",
            "user:jo@example.com nginx:1.27@sha256:ab actions/cache@v4/x arn:aws:iam::1:user/jo@example.com",
            "git::git@h:o/r//m@2/a?ref=m@1 https://h:1/r?depth=1&ref=m@1",
            "x = a?b==c:d\n",
        ] {
            assert_eq!(super::mask(text), text);
        }
    }
}
