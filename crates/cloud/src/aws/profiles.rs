//! `~/.aws/config` and `~/.aws/credentials`.

use std::collections::HashMap;

use super::Config;
use crate::{Client, Error};

/// The sections of all files by heading, with `[default]` and those of a credentials file as `profile NAME`.
pub(super) struct Profiles {
    sections: HashMap<String, HashMap<String, String>>,
    selected: String,
}

/// One section. A setting that is indented below `s3 =` is called `s3.NAME`.
#[derive(Clone, Copy)]
pub(super) struct Profile<'a> {
    pub(super) name: &'a str,
    settings: Option<&'a HashMap<String, String>>,
}

impl Profiles {
    pub(super) fn read(client: &Client, config: &Config) -> Result<Self, Error> {
        let named = config.profile.as_deref().or_else(|| client.variable(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]));
        let mut profiles = Self { sections: HashMap::new(), selected: named.unwrap_or("default").to_owned() };
        for (given, variable, usual, is_config) in [
            (&config.config_files, "AWS_CONFIG_FILE", "~/.aws/config", true),
            (&config.credentials_files, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", false),
        ] {
            let fallback = given.is_empty().then(|| client.variable(&[variable]).unwrap_or(usual));
            for file in given.iter().map(String::as_str).chain(fallback) {
                profiles.add(&client.read_if_present(file)?.unwrap_or_default(), is_config);
            }
        }
        named.map(|name| profiles.find("profile", name)).transpose()?;
        Ok(profiles)
    }

    /// Empty when no profile is named and there is no default one.
    pub(super) fn selected(&self) -> Profile<'_> {
        self.find("profile", &self.selected).unwrap_or(Profile { name: &self.selected, settings: None })
    }

    /// `kind` is `profile`, `sso-session` or `services`.
    pub(super) fn find<'a>(&'a self, kind: &str, name: &'a str) -> Result<Profile<'a>, Error> {
        match self.sections.get(&format!("{kind} {name}")) {
            None => Err(Error::Setup(format!("the AWS configuration has no {kind} `{name}`"))),
            settings => Ok(Profile { name, settings }),
        }
    }

    fn add(&mut self, text: &str, is_config: bool) {
        let mut section = String::new();
        let mut parent: Option<String> = None;
        for line in text.lines() {
            let content = without_comment(line).trim();
            if let Some((heading, _)) = content.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                let heading = heading.split_whitespace().collect::<Vec<_>>().join(" ");
                section = if is_config && heading != "default" { heading } else { format!("profile {heading}") };
                self.sections.entry(section.clone()).or_default();
                parent = None;
            } else if let Some((key, value)) = content.split_once(['=', ':']) {
                let (mut key, value) = (key.trim().to_ascii_lowercase(), unquoted(value.trim()));
                match parent.as_ref().filter(|_| line.starts_with([' ', '\t'])) {
                    Some(parent) => key = format!("{parent}.{key}"),
                    None => parent = value.is_empty().then(|| key.clone()),
                }
                self.sections.entry(section.clone()).or_default().insert(key, value.to_owned());
            }
        }
    }
}

impl<'a> Profile<'a> {
    pub(super) fn get(self, key: &str) -> Option<&'a str> {
        self.settings?.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(super) fn require(self, key: &str) -> Result<&'a str, Error> {
        self.get(key).ok_or_else(|| self.fault(&format!("has no `{key}`")))
    }

    pub(super) fn fault(self, fault: &str) -> Error {
        Error::Setup(format!("`{}` in the AWS configuration {fault}", self.name))
    }
}

/// A comment starts a line, or follows a space.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices(['#', ';']).map(|(at, _)| &line[..at]);
    marks.find(|before| before.is_empty() || before.ends_with([' ', '\t'])).unwrap_or(line)
}

fn unquoted(value: &str) -> &str {
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote).filter(|inner: &&str| !inner.contains(quote));
    within('"').or_else(|| within('\'')).unwrap_or(value)
}
