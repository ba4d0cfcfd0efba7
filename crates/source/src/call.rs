//! The `source` of a module call.

use std::fmt;

use crate::address::split_subdir;
use crate::{AddressError, Package, Source};

/// It displays without credentials.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModuleSource {
    /// A clean path from the calling module, which starts with `./` or `../`.
    Local(String),
    Registry(RegistryModule),
    Remote(Box<RemoteModule>),
}

/// `[host/]namespace/name/system[//subdir]`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RegistryModule {
    /// In lower case. `None` stands for the engine's own registry.
    pub host: Option<String>,
    pub namespace: String,
    pub name: String,
    pub system: String,
    /// Clean and relative; `.` for the package's root.
    pub subdir: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RemoteModule {
    pub source: Source,
    /// Credentials included.
    written: String,
}

impl ModuleSource {
    pub fn parse(text: &str) -> Result<Self, AddressError> {
        if ["./", "../", ".\\", "..\\"].iter().any(|prefix| text.starts_with(prefix)) {
            let path = paths::clean(&text.replace('\\', "/"));
            return Ok(Self::Local(if path.starts_with("../") { path } else { format!("./{path}") }));
        }
        if let Some(module) = RegistryModule::parse(text) {
            return Ok(Self::Registry(module));
        }
        let source = Source::parse_remote(text)?;
        Ok(Self::Remote(Box::new(RemoteModule { source, written: text.to_owned() })))
    }

    /// Where the module is in its package. `None` for a local module, which is in its caller's package.
    pub fn subdir(&self) -> Option<&str> {
        match self {
            Self::Local(_) => None,
            Self::Registry(module) => Some(&module.subdir),
            Self::Remote(module) => Some(&module.source.subdir),
        }
    }

    /// Whether both name one module, however they are spelt. `registry` is the host of an address that has none.
    pub fn is_same(&self, other: &Self, registry: &str) -> bool {
        let hosted = |module: &RegistryModule| RegistryModule {
            host: Some(module.host.as_deref().unwrap_or(registry).to_owned()),
            ..module.clone()
        };
        match (self, other) {
            (Self::Registry(one), Self::Registry(other)) => hosted(one) == hosted(other),
            (Self::Remote(one), Self::Remote(other)) => {
                (&one.source.package, &one.source.subdir) == (&other.source.package, &other.source.subdir)
            }
            _ => self == other,
        }
    }

    /// Text that both engines read as this address. It holds any credentials, so it is never shown.
    pub fn exposed(&self) -> String {
        match self {
            Self::Remote(module) => module.written.clone(),
            _ => self.to_string(),
        }
    }
}

impl RegistryModule {
    fn parse(text: &str) -> Option<Self> {
        let (package, subdir) = split_subdir(text);
        let subdir = paths::clean(&subdir.unwrap_or_default());
        let (host, namespace, name, system) = match package.split('/').collect::<Vec<_>>()[..] {
            [namespace, name, system] => (None, namespace, name, system),
            [host, namespace, name, system] => (Some(host.to_lowercase()), namespace, name, system),
            _ => return None,
        };
        let is_system = (1..=64).contains(&system.len())
            && system.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let climbs = subdir == ".." || subdir.starts_with("../");
        (host.as_deref().is_none_or(is_registry_host) && is_name(namespace) && is_name(name) && is_system && !climbs)
            .then(|| Self {
                host: host.map(|host| host.strip_suffix(":443").unwrap_or(&host).to_owned()),
                namespace: namespace.to_owned(),
                name: name.to_owned(),
                system: system.to_owned(),
                subdir,
            })
    }
}

fn is_registry_host(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "443"));
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    name.contains('.')
        && name.split('.').all(is_label)
        && port.parse::<u16>().is_ok()
        && !matches!(name, "github.com" | "bitbucket.org")
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.trim_matches(['-', '_']) == name
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

impl fmt::Display for ModuleSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(path) => f.write_str(path),
            Self::Registry(module) => module.fmt(f),
            Self::Remote(module) => module.fmt(f),
        }
    }
}

impl fmt::Display for RegistryModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = self.host.as_ref().map_or_else(String::new, |host| format!("{host}/"));
        f.write_str(&with_subdir(&format!("{host}{}/{}/{}", self.namespace, self.name, self.system), &self.subdir))
    }
}

impl fmt::Display for RemoteModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if matches!(self.source.package, Package::Local(_)) { "file://" } else { "" };
        f.write_str(&with_subdir(&format!("{scheme}{}", self.source), &self.source.subdir))
    }
}

impl fmt::Debug for RemoteModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn with_subdir(package: &str, subdir: &str) -> String {
    let (location, query) = package.split_at(package.find('?').unwrap_or(package.len()));
    if subdir == "." { package.to_owned() } else { format!("{location}//{subdir}{query}") }
}
