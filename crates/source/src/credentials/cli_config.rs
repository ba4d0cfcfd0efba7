//! The engine's CLI configuration, as far as it bears on modules: tokens, and the addresses of registries.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use diag::Sources;
use syntax::{Block, Body, Expr, ExprKind, JsonBlock, JsonSchema, JsonStrings, ObjectKey};

use super::docker::{Keeper, REFRESH_TOKEN_USER};
use super::{Login, dir_in, home, read, unreadable};
use crate::caller::output_of;
use crate::{Caller, FetchError};

const LITERALS: &JsonSchema<'_> = &JsonSchema { blocks: &[], strings: |_| JsonStrings::Literal };
const JSON_SCHEMA: JsonSchema<'_> = JsonSchema::new(&[
    JsonBlock { kind: "credentials", labels: 1, body: LITERALS },
    JsonBlock { kind: "credentials_helper", labels: 1, body: LITERALS },
    JsonBlock { kind: "host", labels: 1, body: LITERALS },
    JsonBlock { kind: "oci_credentials", labels: 1, body: LITERALS },
    JsonBlock { kind: "oci_default_credentials", labels: 0, body: LITERALS },
]);

/// Hosts are in lower case, with their port unless that is 443.
#[derive(Default)]
pub(crate) struct CliConfig {
    tokens: BTreeMap<String, String>,
    /// What `host` blocks give as `modules.v1`, in the place of discovery.
    pub services: BTreeMap<String, Option<String>>,
    /// The program and its arguments.
    helper: Option<(PathBuf, Vec<String>)>,
    pub(super) oci_logins: Vec<(String, Keeper)>,
    pub(super) hides_docker_logins: bool,
}

impl CliConfig {
    pub(crate) fn read(caller: &dyn Caller) -> Result<Self, FetchError> {
        let (mut config, places) = (Self::default(), Places::of(&caller.client(), caller.is_opentofu()));
        for file in places.files(&caller.client()) {
            let Some(text) = read(&file)? else { continue };
            for block in &parse(&file, text)?.blocks {
                config.add(block, &places);
            }
        }
        Ok(config)
    }

    /// From `TF_TOKEN_host`, or else a `credentials` block, or else the credentials helper.
    pub(crate) fn token_for(&self, host: &str, caller: &dyn Caller) -> Result<Option<String>, FetchError> {
        let names = |name: &str| {
            name.strip_prefix("TF_TOKEN_")
                .is_some_and(|it| normal_host(&it.replace("__", "-").replace('_', ".")) == host)
        };
        let client = caller.client();
        let variable = client.environment().iter().find(|(name, token)| names(name) && !token.is_empty());
        match (variable.map(|(_, token)| token).or(self.tokens.get(host)), &self.helper) {
            (None, Some((program, arguments))) => {
                let answer = output_of(Command::new(program).args(arguments).args(["get", host]), caller)?;
                let answer: serde_json::Value =
                    serde_json::from_str(&answer).map_err(|_| unreadable(program, "it does not print JSON"))?;
                Ok(answer["token"].as_str().map(str::to_owned))
            }
            (token, _) => Ok(token.cloned()),
        }
    }

    fn add(&mut self, block: &Block, places: &Places) {
        let label = block.labels.first().map_or("", |label| &label.text);
        let value = |name| block.body.attribute(name).map(|attribute| &attribute.value);
        let text = |name| value(name).and_then(text_of);
        match &*block.kind.text {
            "credentials" => self.tokens.extend(text("token").map(|token| (normal_host(label), token))),
            "host" => drop(self.services.insert(normal_host(label), value("services").and_then(modules_service))),
            "credentials_helper" => {
                let arguments = match value("args").map(|arguments| &arguments.kind) {
                    Some(ExprKind::Tuple(items)) => items.iter().filter_map(text_of).collect(),
                    _ => Vec::new(),
                };
                self.helper = places.helper(label).map(|program| (program, arguments));
            }
            "oci_credentials" | "oci_default_credentials" => {
                let user = text("username").unwrap_or_else(|| REFRESH_TOKEN_USER.to_owned());
                let login = text("password").or(text("refresh_token")).map(|password| Login { user, password });
                let keeper = login.map(Keeper::Itself).or(text("docker_credentials_helper").map(Keeper::Helper));
                self.oci_logins.extend(keeper.map(|keeper| (label.to_owned(), keeper)));
                self.hides_docker_logins |=
                    value("discover_ambient_credentials").is_some_and(|it| it.kind == ExprKind::Bool(false));
            }
            _ => {}
        }
    }
}

/// The files that an engine reads its CLI configuration from. They need not exist.
pub fn cli_config_files(client: &cloud::Client, is_opentofu: bool) -> Vec<PathBuf> {
    Places::of(client, is_opentofu).files(client)
}

pub(crate) fn normal_host(host: &str) -> String {
    host.strip_suffix(":443").unwrap_or(host).to_lowercase()
}

/// The error quotes nothing, since the file holds tokens.
fn parse(file: &Path, text: String) -> Result<Body, FetchError> {
    let source = Sources::default().add("", text);
    let is_json = source.text.trim_start().starts_with('{');
    let (body, faults) = if is_json { syntax::parse_json(&source, &JSON_SCHEMA) } else { syntax::parse(&source) };
    match faults.iter().find_map(|fault| fault.span) {
        Some(span) => Err(unreadable(file, format_args!("line {} is not valid", source.position(span.start).line))),
        None => Ok(body),
    }
}

fn text_of(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::String(text) => Some(text.to_string()),
        _ => None,
    }
}

fn modules_service(services: &Expr) -> Option<String> {
    let ExprKind::Object(items) = &services.kind else { return None };
    let is_modules =
        |key: &ObjectKey| matches!(key, ObjectKey::Expr(key) if text_of(key).is_some_and(|it| it == "modules.v1"));
    text_of(&items.iter().find(|item| is_modules(&item.key))?.value)
}

/// Where an engine keeps its settings unless it is told otherwise.
struct Places {
    file: Option<PathBuf>,
    dir: Option<PathBuf>,
}

impl Places {
    fn of(client: &cloud::Client, is_opentofu: bool) -> Self {
        let (base, [tofu, terraform, dir]) = match cfg!(windows) {
            true => (dir_in(client, "APPDATA"), ["tofu.rc", "terraform.rc", "terraform.d"]),
            false => (home(client), [".tofurc", ".terraformrc", ".terraform.d"]),
        };
        let present = |name: &str| base.as_ref().map(|base| base.join(name)).filter(|path| path.exists());
        let xdg = dir_in(client, "XDG_CONFIG_HOME").filter(|_| is_opentofu).map(|dir| dir.join("opentofu"));
        let own = present(tofu).filter(|_| is_opentofu);
        Self {
            file: own.or_else(|| present(terraform)).or(xdg.as_ref().map(|dir| dir.join("tofurc"))),
            dir: present(dir).or(xdg),
        }
    }

    /// A later file overrides an earlier one.
    fn files(&self, client: &cloud::Client) -> Vec<PathBuf> {
        if let Some(only) = client.variable(&["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"]) {
            return vec![only.into()];
        }
        let is_settings = |name: &str| name.ends_with(".tfrc") || name.ends_with(".tfrc.json");
        self.file.iter().cloned().chain(self.dir.iter().flat_map(|dir| files_in(dir, is_settings))).collect()
    }

    fn helper(&self, name: &str) -> Option<PathBuf> {
        let (plugins, program) = (self.dir.as_ref()?.join("plugins"), format!("terraform-credentials-{name}"));
        let is_helper = |file: &str| {
            file.strip_prefix(&program).is_some_and(|rest| matches!(rest, "" | ".exe") || rest.starts_with("_v"))
        };
        [plugins.join(crate::platform()), plugins].iter().find_map(|dir| files_in(dir, is_helper).pop())
    }
}

fn files_in(dir: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter(|it| it.file_name().to_str().is_some_and(&is_wanted)).map(|it| it.path()).collect();
    files.sort();
    files
}
