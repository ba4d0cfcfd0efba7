//! `remote_state`, written as a block or as an attribute.

use value::{Type, Value};

use super::{IfExists, Merge, Origin, Section, render};
use crate::fields::{Fields, Mapping};

#[derive(Clone, Debug)]
pub struct RemoteState {
    pub backend: String,
    /// An object.
    pub config: Value,
    /// An object.
    pub encryption: Option<Value>,
    pub generate: Option<BackendFile>,
    pub disable_init: bool,
    pub disable_dependency_optimization: bool,
    pub origin: Origin,
}

/// Where the `backend` block is written.
#[derive(Clone, Debug)]
pub struct BackendFile {
    pub path: String,
    pub if_exists: IfExists,
}

impl Section for RemoteState {
    fn decode(file: &mut Fields) -> Option<Self> {
        let block = file.block("remote_state", Self::from_fields);
        let Some(object) = file.value("remote_state").filter(|object| !object.is_null()) else { return block };
        if !object.is_known() {
            return Some(Self::unknown(Origin { span: file.span("remote_state"), ..file.origin() }));
        }
        file.decode_object("remote_state", "", &object, Self::from_fields)
    }

    fn over(self, _: Self, _: &mut Merge) -> Self {
        self
    }
}

impl RemoteState {
    fn from_fields(fields: &mut Fields) -> Self {
        let Mapping(config) = fields.required_in_block("config");
        let backend: String = fields.required("backend");
        if backend.is_empty() && fields.is_sound() {
            fields.reject("backend", "It must name a backend, such as `s3` or `local`.");
        }
        let generate = fields.optional::<Value>("generate").and_then(|object| {
            fields.decode_object("generate", "", &object, |object| BackendFile {
                path: object.required("path"),
                if_exists: object.required("if_exists"),
            })
        });
        Self {
            backend,
            config: config.plain(),
            encryption: fields.optional("encryption").map(|Mapping(settings)| settings.plain()),
            generate,
            disable_init: fields.optional("disable_init").unwrap_or(false),
            disable_dependency_optimization: fields.optional("disable_dependency_optimization").unwrap_or(false),
            origin: fields.finish(),
        }
    }

    fn unknown(origin: Origin) -> Self {
        Self {
            backend: String::new(),
            config: Value::empty_object(),
            encryption: None,
            generate: None,
            disable_init: false,
            disable_dependency_optimization: false,
            origin,
        }
    }

    pub(crate) fn render(&self) -> Value {
        let generate = match &self.generate {
            Some(file) => render! { "path": file.path, "if_exists": file.if_exists },
            None => Value::null(Type::object([("path", Type::String), ("if_exists", Type::String)])),
        };
        render! {
            "backend": self.backend,
            "config": self.config,
            "encryption": self.encryption,
            "generate": generate,
            "disable_init": self.disable_init,
            "disable_dependency_optimization": self.disable_dependency_optimization,
        }
    }
}
