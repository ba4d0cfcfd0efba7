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

fn replace_secrets(text: &str, stars: fn(usize) -> usize) -> String {
    let is_boundary = |c: char| c.is_whitespace() || c == '"';
    let mut shown = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_boundary) {
        let (word, mut done) = (piece.trim_end_matches(is_boundary), 0);
        // An interpolation is not the secret, and may be what a message points at.
        for secret in secrets_in(word).into_iter().filter(|secret| !word[secret.clone()].contains("${")) {
            shown += &piece[done..secret.start];
            shown += &"*".repeat(stars(secret.len()));
            done = secret.end;
        }
        shown += &piece[done..];
    }
    shown
}

/// The place of a user and a password with a `/` or a `?` in it, which seems to end the host. It is told by there being
/// no port after the colon.
pub fn unescaped_login(url: &str) -> Option<Range<usize>> {
    let start = url.find("://")? + "://".len();
    let rest = url[start..].split("://").next()?;
    let authority = rest.split(['/', '?']).next().filter(|authority| !authority.contains(['@', '[']))?;
    authority.split_once(':').filter(|(_, port)| port.parse::<u16>().is_err())?;
    Some(start..start + rest.rfind('@')?)
}

/// In order. The user `git` is no secret.
fn secrets_in(word: &str) -> Vec<Range<usize>> {
    let host = unescaped_login(word).map_or(0, |login| login.end);
    let (location, query) =
        word[host..].find('?').map_or((word, ""), |at| (&word[..host + at], &word[host + at + 1..]));
    let mut secrets = Vec::from_iter(unescaped_login(word));
    for (at, separator) in location[host..].match_indices("://") {
        let start = host + at + separator.len();
        let authority = location[start..].split('/').next().unwrap_or_default();
        secrets.extend(authority.rfind('@').filter(|&end| &authority[..end] != "git").map(|end| start..start + end));
    }
    let mut start = location.len() + 1;
    for pair in query.split('&').filter(|_| location.contains(['/', '@'])) {
        let name = pair.split_once('=').map(|(name, _)| name).filter(|name| !is_public_parameter(name));
        secrets.extend(name.map(|name| start + name.len() + 1..start + pair.len()));
        start += pair.len() + 1;
    }
    secrets
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_secrets_are_hidden() {
        for (text, masked) in [
            (
                r#"a = "git::https://me:pé@h/r?ref=v1&sshkey=abcd" # x"#,
                r#"a = "git::https://******@h/r?ref=v1&sshkey=****" # x"#,
            ),
            (r#""ssh://git@h/r" "https://${local.token}@h/r?sig=${var.s}""#, ""),
            ("https://me:a/b@h/r https://h:1/@scope", "https://******@h/r https://h:1/@scope"),
            ("https://me:a?b//c@h/r?sig=d", "https://*********@h/r?sig=*"),
            ("x = a?b==c:d\n", ""),
        ] {
            assert_eq!(super::mask(text), if masked.is_empty() { text } else { masked });
        }
    }
}
