//! Logins for OCI registries: the engine's `oci_credentials` blocks, and what `docker login` or `podman login` saved.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::{Login, dir_in, home, read, unreadable};
use crate::caller::answer_to;
use crate::{Caller, FetchError, Store};

/// The user of a login whose password is a token to exchange.
pub(crate) const REFRESH_TOKEN_USER: &str = "<token>";

#[derive(Clone)]
pub(super) enum Keeper {
    Itself(Login),
    /// What follows `docker-credential-` in a program's name.
    Helper(String),
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    auths: BTreeMap<String, Saved>,
    cred_helpers: BTreeMap<String, String>,
    creds_store: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Saved {
    auth: String,
    identitytoken: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct HelperAnswer {
    username: String,
    secret: String,
}

/// `repository` is `host/path`. The longest prefix of it that has a login wins, and of equal ones the first.
pub(crate) fn login_for(repository: &str, store: &Store, caller: &dyn Caller) -> Result<Option<Login>, FetchError> {
    let config = store.registries.config(caller)?;
    let mut keepers = config.oci_logins.clone();
    for file in if config.hides_docker_logins { Vec::new() } else { files(&caller.client()) } {
        let Some(text) = read(&file)? else { continue };
        let settings: Settings =
            serde_json::from_str(&text).map_err(|_| unreadable(&file, "it is not Docker's JSON"))?;
        keepers.extend(settings.keepers());
    }
    let covers = |prefix: &str| prefix.is_empty() || format!("{repository}/").starts_with(&format!("{prefix}/"));
    match keepers.into_iter().rev().filter(|(prefix, _)| covers(prefix)).max_by_key(|(prefix, _)| prefix.len()) {
        Some((_, Keeper::Itself(login))) => Ok(Some(login)),
        Some((_, Keeper::Helper(name))) => ask(&name, repository.split('/').next().unwrap_or_default(), caller),
        None => Ok(None),
    }
}

fn files(client: &cloud::Client) -> Vec<PathBuf> {
    let config = dir_in(client, "XDG_CONFIG_HOME").or_else(|| Some(home(client)?.join(".config")));
    let podman = [dir_in(client, "XDG_RUNTIME_DIR"), config].map(|dir| Some(dir?.join("containers/auth.json")));
    let docker = dir_in(client, "DOCKER_CONFIG").or_else(|| Some(home(client)?.join(".docker")));
    podman.into_iter().flatten().chain(docker.map(|dir| dir.join("config.json"))).collect()
}

impl Settings {
    fn keepers(self) -> impl Iterator<Item = (String, Keeper)> {
        let saved = self.auths.into_iter().filter_map(|(prefix, saved)| Some((prefix, Keeper::Itself(saved.login()?))));
        let helpers = self.cred_helpers.into_iter().chain([(String::new(), self.creds_store)]);
        saved.chain(helpers.filter(|(_, name)| !name.is_empty()).map(|(prefix, name)| (prefix, Keeper::Helper(name))))
    }
}

impl Saved {
    fn login(self) -> Option<Login> {
        if !self.identitytoken.is_empty() {
            return Some(Login { user: REFRESH_TOKEN_USER.to_owned(), password: self.identitytoken });
        }
        let pair = String::from_utf8(BASE64_STANDARD.decode(self.auth).ok()?).ok()?;
        pair.split_once(':').map(|(user, password)| Login { user: user.to_owned(), password: password.to_owned() })
    }
}

/// A helper fails when it has no login for the host, and the repository may well be public.
fn ask(helper: &str, host: &str, caller: &dyn Caller) -> Result<Option<Login>, FetchError> {
    let mut question = tempfile::tempfile()?;
    write!(question, "https://{host}")?;
    question.rewind()?;
    let answer = answer_to(question.into(), Command::new(format!("docker-credential-{helper}")).arg("get"), caller);
    let answer = answer.ok().and_then(|answer| serde_json::from_str::<HelperAnswer>(&answer).ok());
    Ok(answer.map(|answer| Login { user: answer.username, password: answer.secret }))
}
