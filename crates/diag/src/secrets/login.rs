//! The user and password of an address, which may be mistyped in any way.
//!
//! No parser can say where the password of a broken address ends. So all between the scheme and the last `@` counts,
//! if there is a colon in it.

use std::net::Ipv4Addr;
use std::ops::Range;

use super::is_public_parameter;

/// What is hidden of `address`, which is known to be one.
pub(super) fn of_address(address: &str) -> Option<Range<usize>> {
    let login = candidate(address)?;
    (has_password(&address[login.clone()]) || is_plainly_one(address, &login)).then_some(login)
}

/// What is hidden of a `word` that may be anything, such as `user:jo@example.com`, a member of a role.
pub(super) fn of_word(word: &str) -> Option<Range<usize>> {
    candidate(word).filter(|login| is_plainly_one(word, login))
}

/// Whether `word` may break off in a password, at a space.
pub(super) fn may_go_on(word: &str) -> bool {
    let is_open = !word.starts_with('/') && !word.trim_end_matches([':', ',', '.']).ends_with(['`', '\'']);
    let Some(rest) = after_scheme(word).filter(|_| is_open).map(|start| &word[start..]) else { return false };
    !rest.contains('@') && (bad_port(authority(rest)).is_some() || (has_password(rest) && authority(rest) == rest))
}

/// Why `address` must not be used: a piece of its password would be taken for a host, a directory or a parameter, and
/// be shown as that.
pub fn login_fault(address: &str) -> Option<&'static str> {
    let login = of_address(address)?;
    let (start, secret) = (&address[..login.start], &address[login.clone()]);
    let Some(location) = address[login.end..].strip_prefix('@') else {
        return Some("its port is not a number, or the `@` after a password is missing");
    };
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    if !start.strip_suffix("://").is_some_and(|names| names.split("::").all(is_name)) {
        return Some("an address with credentials must start with a scheme, such as `https://`");
    }
    // After `host:port/`, an `@` may well belong to the path.
    let host = authority(secret).rsplit('@').next()?;
    let follows_password = secret.split_once('@').is_some_and(|(first, _)| has_password(first));
    let is_torn = secret.contains("//") || secret.contains('?') || follows_password;
    let is_misread = bad_port(host).is_some() || secret.contains("://") || (is_torn && is_host_and_path(location));
    (authority(secret) != secret && is_misread)
        .then_some("a `/` in a password must be written as `%2F`, a `?` as `%3F`, and an `@` in a path as `%40`")
}

fn candidate(word: &str) -> Option<Range<usize>> {
    let scheme = after_scheme(word);
    let start = scheme.unwrap_or_else(|| after_getter(word));
    let rest = &word[start..];
    let is_git = rest.starts_with("git@") && authority(rest).matches('@').count() == 1;
    if is_git || word[..start].ends_with("file:///") {
        return None;
    }
    let bad_port = bad_port(authority(rest));
    let reach = if bad_port.is_some() { rest } else { before_public_parameters(rest) };
    let login = match reach.rfind('@') {
        Some(end) if has_password(&reach[..end]) => 0..end,
        Some(_) => 0..authority(rest).rfind('@')?,
        None => bad_port.filter(|_| scheme.is_some() && !word.starts_with('/'))?,
    };
    (!login.is_empty()).then_some(start + login.start..start + login.end)
}

fn is_plainly_one(word: &str, login: &Range<usize>) -> bool {
    let (start, location) = (&word[..login.start], word[login.end..].trim_start_matches('@'));
    let has_path = || location.contains('/') || location.parse::<Ipv4Addr>().is_ok();
    start.contains("//")
        || start.contains("::")
        || is_host_and_path(location)
        || (has_password(&word[login.clone()]) && has_path())
}

/// Takes `https//`, `https:///` and the like too.
fn after_scheme(word: &str) -> Option<usize> {
    let (head, rest) = word.split_once("//")?;
    let is_scheme = head.trim_end_matches([':', ';']).split("::").all(|part| !part.contains([':', '/', '@']));
    is_scheme.then(|| word.len() - rest.trim_start_matches('/').len())
}

/// Or after the signs that open a quotation.
fn after_getter(word: &str) -> usize {
    let getter = word.split_once("::").filter(|(getter, _)| !getter.contains([':', '/', '@']));
    word.len() - getter.map_or_else(|| word.trim_start_matches(['`', '\'', '(']), |(_, rest)| rest).len()
}

fn authority(rest: &str) -> &str {
    rest.split(['/', '?']).next().unwrap_or_default()
}

/// A colon in an IPv6 address or after a drive's letter is none.
fn has_password(login: &str) -> bool {
    let is_on_drive = matches!(login.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    !login.starts_with('[') && login.bytes().skip(if is_on_drive { 2 } else { 0 }).any(|byte| byte == b':')
}

/// What stands in the place of a port, if it is no number and no interpolation.
fn bad_port(authority: &str) -> Option<Range<usize>> {
    let (host, port) = authority.split_once(':').filter(|_| has_password(authority) && !authority.contains('@'))?;
    let port = port.split('`').next()?;
    let is_number = port.trim_end_matches(super::CLOSING).bytes().all(|byte| byte.is_ascii_digit() || byte == b'$');
    (!is_number).then_some(host.len() + 1..host.len() + 1 + port.len())
}

/// Unlike what follows the `@` in `job@2/main.tf`, `vpc@1.2/main.tf` or `nginx@sha256:ab`.
fn is_host_and_path(location: &str) -> bool {
    let Some((host, rest)) = location.split_once(['/', ':']) else { return false };
    let is_domain = host.rsplit_once('.').is_some_and(|(_, top)| top.starts_with(char::is_alphabetic));
    let has_colon = location[host.len()..].starts_with(':') && host != "sha256";
    !rest.is_empty() && (is_domain || has_colon || host.parse::<Ipv4Addr>().is_ok())
}

/// A tag may have an `@` in it.
fn before_public_parameters(url: &str) -> &str {
    let is_public = |at: &usize| is_public_parameter(url[at + 1..].split(['=', '?', '&']).next().unwrap_or_default());
    let starts = url.match_indices(['?', '&']).skip_while(|(_, sign)| *sign == "&");
    starts.map(|(at, _)| at).find(is_public).map_or(url, |at| &url[..at])
}
