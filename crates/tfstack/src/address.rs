//! The addresses of resource instances and component instances.

use std::fmt;

use diag::Sources;
use module::{Mode, ResourceName};
use syntax::{ExprKind, StepKind};
use value::SmolStr;

/// An instance key. It displays with its brackets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize)]
#[serde(untagged)]
pub(crate) enum Key {
    #[default]
    None,
    Index(u64),
    Name(String),
}

/// A module call or a component, and which of its instances.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Instance {
    pub(crate) name: SmolStr,
    pub(crate) key: Key,
}

/// `module.a["k"].module.b.type.name[0]`
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ResourceAddress {
    pub(crate) modules: Vec<Instance>,
    pub(crate) resource: ResourceName,
    pub(crate) key: Key,
}

/// The names of an address between its dots, each with its key. `None` when `text` is not one.
pub(crate) fn segments(text: &str) -> Option<Vec<Instance>> {
    let (expr, errors) = syntax::parse_expression(&Sources::default().add("", text));
    let ExprKind::Reference(reference) = errors.or(expr.kind).ok()? else { return None };
    let mut segments = vec![Instance { name: reference.root.text, key: Key::None }];
    for step in reference.steps {
        let last = segments.last_mut()?;
        match step.kind {
            StepKind::Attribute(name) => segments.push(Instance { name, key: Key::None }),
            StepKind::Key(key) if last.key == Key::None => last.key = Key::Name(key.into()),
            StepKind::Index(index) if last.key == Key::None => last.key = Key::Index(index.integer?.try_into().ok()?),
            _ => return None,
        }
    }
    Some(segments)
}

impl Instance {
    pub(crate) fn is_keyword(&self, keyword: &str) -> bool {
        self.name == keyword && self.key == Key::None
    }
}

/// The module calls that `segments` start with, and the rest.
pub(crate) fn split_modules(mut segments: &[Instance]) -> (Vec<Instance>, &[Instance]) {
    let mut modules = Vec::new();
    while let [keyword, call, rest @ ..] = segments
        && keyword.is_keyword("module")
    {
        modules.push(call.clone());
        segments = rest;
    }
    (modules, segments)
}

impl ResourceAddress {
    pub(crate) fn from_segments(segments: &[Instance]) -> Option<Self> {
        let (modules, rest) = split_modules(segments);
        let (mode, ty, name) = match rest {
            [keyword, ty, name] if keyword.is_keyword("data") => (Mode::Data, ty, name),
            [ty, name] if !ty.is_keyword("data") => (Mode::Managed, ty, name),
            _ => return None,
        };
        let resource = ResourceName { mode, ty: ty.name.clone(), name: name.name.clone() };
        (ty.key == Key::None).then(|| Self { modules, resource, key: name.key.clone() })
    }

    /// Without any instance key, as a state names a dependency.
    pub(crate) fn in_configuration(&self) -> String {
        let calls: String = self.modules.iter().map(|call| format!("module.{}.", call.name)).collect();
        format!("{calls}{}", self.resource)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{}]", value::hcl::quote(name)),
        }
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.key)
    }
}

impl fmt::Display for ResourceAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.modules.iter().try_for_each(|call| write!(f, "module.{call}."))?;
        write!(f, "{}{}", self.resource, self.key)
    }
}
