//! The state of an ordinary root module, in format version 4.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use diag::Diagnostic;
use module::{Mode, ResourceName};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::address::{Key, ResourceAddress, segments, split_modules};

/// How many resource instances one state may have.
const MAX_OBJECTS: usize = 500_000;

pub struct OldState<'a> {
    pub(crate) objects: Vec<Object<'a>>,
}

/// The current object of a resource instance, or one that it has deposed.
pub(crate) struct Object<'a> {
    pub(crate) address: ResourceAddress,
    pub(crate) deposed: Option<String>,
    pub(crate) is_tainted: bool,
    pub(crate) schema_version: u64,
    /// JSON, which is passed on byte for byte.
    pub(crate) attributes: &'a str,
    pub(crate) sensitive: Vec<Vec<Step>>,
    pub(crate) private: Vec<u8>,
    pub(crate) dependencies: Vec<String>,
    pub(crate) create_before_destroy: bool,
}

/// A step of the way to a sensitive value.
#[derive(Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub(crate) enum Step {
    GetAttr(String),
    Index { value: Key },
}

#[derive(Deserialize)]
struct Header {
    version: Option<u64>,
    encryption_version: Option<IgnoredAny>,
    resources: Option<Vec<Counted>>,
}

/// A resource whose instances take no memory.
#[derive(Deserialize)]
struct Counted {
    #[serde(default)]
    instances: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    resources: Option<Vec<Resource<'a>>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    module: Option<String>,
    mode: String,
    r#type: String,
    name: String,
    #[serde(borrow, default)]
    instances: Vec<Instance<'a>>,
}

#[derive(Deserialize)]
struct Instance<'a> {
    #[serde(default)]
    index_key: Key,
    status: Option<String>,
    deposed: Option<String>,
    #[serde(default)]
    schema_version: u64,
    #[serde(borrow)]
    attributes: Option<&'a RawValue>,
    sensitive_attributes: Option<Vec<Vec<Step>>>,
    private: Option<String>,
    dependencies: Option<Vec<String>>,
    #[serde(default)]
    create_before_destroy: bool,
}

impl<'a> OldState<'a> {
    /// `name` is what messages call it. None of them quotes the state.
    pub fn parse(text: &'a str, name: &str) -> Result<Self, Diagnostic> {
        let refuse = |help: &str| Diagnostic::error(format!("Cannot migrate the state in {name}"), None).help(help);
        let malformed = |error: serde_json::Error| {
            refuse(&format!("It is damaged or is no state: see line {}, column {}.", error.line(), error.column()))
        };
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str(text).map_err(malformed)? {
            Header { encryption_version: Some(_), .. } => {
                return Err(refuse("It is encrypted. Name its unit, or use what `state pull` prints."));
            }
            Header { version: Some(4), resources, .. } => {
                if resources.iter().flatten().map(|it| it.instances.len().max(1)).sum::<usize>() > MAX_OBJECTS {
                    return Err(refuse(&format!("It has more than the limit of {MAX_OBJECTS} resource instances.")));
                }
            }
            Header { .. } => {
                return Err(refuse("Only format version 4 can be migrated. Refresh it with a current engine first."));
            }
        }
        let File { resources } = serde_json::from_str(text).map_err(malformed)?;
        let mut objects = Vec::new();
        for mut resource in resources.unwrap_or_default() {
            let unusable = |reason| refuse(&format!("The resource {}.{} {reason}.", resource.r#type, resource.name));
            let address = resource.address().ok_or_else(|| unusable("has an address that cannot be read"))?;
            for instance in std::mem::take(&mut resource.instances) {
                objects.push(instance.into_object(address.clone()).map_err(unusable)?);
            }
        }
        Ok(Self { objects })
    }
}

impl Resource<'_> {
    fn address(&self) -> Option<ResourceAddress> {
        let calls = self.module.as_deref().filter(|path| !path.is_empty()).map_or(Some(Vec::new()), segments)?;
        let (modules, []) = split_modules(&calls) else { return None };
        let mode = match self.mode.as_str() {
            "managed" => Mode::Managed,
            "data" => Mode::Data,
            _ => return None,
        };
        let resource = ResourceName { mode, ty: self.r#type.as_str().into(), name: self.name.as_str().into() };
        Some(ResourceAddress { modules, resource, key: Key::None })
    }
}

impl<'a> Instance<'a> {
    fn into_object(self, resource: ResourceAddress) -> Result<Object<'a>, &'static str> {
        let deposed = self.deposed.filter(|key| !key.is_empty());
        if deposed.as_ref().is_some_and(|key| key.len() != 8 || !key.bytes().all(|digit| digit.is_ascii_hexdigit())) {
            return Err("has a deposed key that is not eight hexadecimal digits");
        }
        let attributes = self.attributes.ok_or("has its attributes in an old format, so it must be refreshed first")?;
        if value::json::parse(attributes.get()).is_err() {
            return Err("has attributes that are too deep, too large or at odds with each other");
        }
        Ok(Object {
            address: ResourceAddress { key: self.index_key, ..resource },
            deposed,
            is_tainted: match self.status.as_deref() {
                None | Some("") => false,
                Some("tainted") => true,
                Some(_) => return Err("has an unknown status"),
            },
            schema_version: self.schema_version,
            attributes: attributes.get(),
            sensitive: self.sensitive_attributes.unwrap_or_default(),
            private: BASE64_STANDARD
                .decode(self.private.unwrap_or_default())
                .map_err(|_| "has private data that is not Base64")?,
            dependencies: self.dependencies.unwrap_or_default(),
            create_before_destroy: self.create_before_destroy,
        })
    }
}
