//! `~/.netrc`, or the file that `NETRC` names.

use super::{Login, dir_in, home, read};
use crate::FetchError;

/// `host` has its port, if the address had one. An entry for that beats one for the name, which beats `default`.
pub(crate) fn login_for(host: &str, client: &cloud::Client) -> Result<Option<Login>, FetchError> {
    let file =
        dir_in(client, "NETRC").or_else(|| Some(home(client)?.join(if cfg!(windows) { "_netrc" } else { ".netrc" })));
    let Some(text) = file.map(|file| read(&file)).transpose()?.flatten() else { return Ok(None) };
    let entries = entries(&text);
    let login = |machine| entries.iter().find(|(name, _)| *name == machine).map(|(_, login)| login.clone());
    Ok(login(Some(host)).or_else(|| login(Some(host.rsplit_once(':')?.0))).or_else(|| login(None)))
}

fn entries(text: &str) -> Vec<(Option<&str>, Login)> {
    let mut is_in_macro = false;
    let lines = text.lines().map(str::trim).filter(|line| {
        is_in_macro = line.starts_with("macdef") || (is_in_macro && !line.is_empty());
        !is_in_macro && !line.starts_with('#')
    });
    let (mut words, mut entries) = (lines.flat_map(str::split_whitespace), Vec::<(_, Login)>::new());
    while let Some(word) = words.next() {
        match (word, entries.last_mut()) {
            ("machine", _) => entries.extend(words.next().map(|name| (Some(name), Login::default()))),
            ("default", _) => entries.push((None, Login::default())),
            ("login", Some((_, login))) => login.user = words.next().unwrap_or_default().to_owned(),
            ("password", Some((_, login))) => login.password = words.next().unwrap_or_default().to_owned(),
            ("account", _) => drop(words.next()),
            _ => {}
        }
    }
    entries
}
