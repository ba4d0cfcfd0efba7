//! The mapping file: which old address goes to which component.

use diag::{Diagnostic, Diagnostics, SourceFile, Span};
use module::Named;
use syntax::{Attribute, ExprKind, JsonSchema, JsonStrings};
use value::SmolStr;

use crate::address::{Instance, Key, ResourceAddress, segments};

#[derive(Default)]
pub struct Mapping {
    resources: Named<Entry, ResourceAddress>,
    /// By the name of a call in the old root module.
    modules: Named<Entry, SmolStr>,
}

struct Entry {
    component: Instance,
    /// The new address inside the component, if it is another.
    resource: Option<ResourceAddress>,
    key_span: Span,
    span: Span,
}

/// Where one resource instance goes.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Destination {
    pub(crate) component: Instance,
    pub(crate) resource: ResourceAddress,
}

impl Mapping {
    /// `{"resources": {OLD: NEW}, "modules": {CALL: COMPONENT}}`, which may say `"version": 1`.
    pub fn parse(file: &SourceFile) -> Result<Self, Diagnostics> {
        let (body, errors) = syntax::parse_json(file, &JsonSchema { blocks: &[], strings: |_| JsonStrings::Literal });
        let (body, mut errors, mut mapping) = (errors.or(body)?, Diagnostics::default(), Self::default());
        for Attribute { name, value } in &body.attributes {
            if name.text == "version" {
                if file.text.get(value.span.range()) != Some("1") {
                    errors.push(Diagnostic::error("Only version 1 of a mapping is known", value.span));
                }
                continue;
            }
            let (ExprKind::Object(items), "resources" | "modules") = (&value.kind, name.text.as_str()) else {
                let error = Diagnostic::error(format!("`{}` does not belong here", name.text), name.span);
                errors.push(error.help("A mapping has the objects `resources` and `modules`."));
                continue;
            };
            for item in items {
                let (key, target) = (
                    (item.key.literal().map_or("", |it| it), item.key.span()),
                    (text(&item.value).map_or("", |it| it), item.value.span),
                );
                errors.absorb(if name.text == "resources" {
                    mapping.add_resource(key, target)
                } else {
                    mapping.add_module(key, target)
                });
            }
        }
        errors.or(mapping)
    }

    fn add_resource(&mut self, (key, key_span): (&str, Span), (target, span): (&str, Span)) -> Result<(), Diagnostic> {
        let old = segments(key).and_then(|segments| ResourceAddress::from_segments(&segments));
        let old = old.ok_or_else(|| Diagnostic::error("This is not the address of a resource instance", key_span))?;
        let invalid = || {
            invalid_target(target, span, "Write `component.NAME`, perhaps with a key and then a resource's address.")
        };
        let (component, resource) = match segments(target).as_deref() {
            Some([keyword, component]) if keyword.is_keyword("component") => (component.clone(), None),
            Some([keyword, component, rest @ ..]) if keyword.is_keyword("component") => {
                (component.clone(), Some(ResourceAddress::from_segments(rest).ok_or_else(invalid)?))
            }
            _ => return Err(invalid()),
        };
        once(self.resources.insert(old, Entry { component, resource, key_span, span }), key_span)
    }

    fn add_module(&mut self, (key, key_span): (&str, Span), (target, span): (&str, Span)) -> Result<(), Diagnostic> {
        if !syntax::is_identifier(key) {
            return Err(Diagnostic::error("This is not the name of a module call", key_span)
                .help("Leave out `module.` and any instance key."));
        }
        let component = match segments(target).as_deref() {
            Some([component]) => component.clone(),
            Some([keyword, component]) if keyword.is_keyword("component") => component.clone(),
            _ => return Err(invalid_target(target, span, "Write `NAME` or `component.NAME`, perhaps with a key.")),
        };
        once(self.modules.insert(key.into(), Entry { component, resource: None, key_span, span }), key_span)
    }

    /// Where `old` goes, and the place of the entry that says so. `None` when there is no entry.
    pub(crate) fn destination(&self, old: &ResourceAddress) -> Option<(Result<Destination, Diagnostic>, Span)> {
        if let Some(Entry { component, resource, span, .. }) = self.resources.get(old) {
            let resource = resource.as_ref().unwrap_or(old).clone();
            return Some((Ok(Destination { component: component.clone(), resource }), *span));
        }
        let (call, inner) = old.modules.split_first()?;
        let Entry { component, span, .. } = self.modules.get(&call.name)?;
        let key = match (&call.key, &component.key) {
            (key, Key::None) | (Key::None, key) => Ok(key.clone()),
            _ => Err(Diagnostic::error(format!("`module.{}` has instance keys of its own", call.name), *span)
                .help("Leave the key out here, or map each resource by itself.")),
        };
        let resource = ResourceAddress { modules: inner.to_vec(), ..old.clone() };
        Some((
            key.map(|key| Destination { component: Instance { name: component.name.clone(), key }, resource }),
            *span,
        ))
    }

    /// An error for each entry that names none of the `present` addresses.
    pub(crate) fn unmatched<'a>(
        &self,
        present: impl Iterator<Item = &'a ResourceAddress>,
    ) -> impl Iterator<Item = Diagnostic> {
        let (mut resources, mut modules) = (vec![true; self.resources.len()], vec![true; self.modules.len()]);
        for address in present {
            self.resources.get_index_of(address).into_iter().for_each(|index| resources[index] = false);
            let call = address.modules.first().and_then(|call| self.modules.get_index_of(&call.name));
            call.into_iter().for_each(|index| modules[index] = false);
        }
        let entries = self.resources.values().zip(resources).chain(self.modules.values().zip(modules));
        entries.filter(|&(_, is_unmatched)| is_unmatched).map(|(entry, _)| {
            Diagnostic::error("The state has nothing at this address", entry.key_span)
                .help("A resource with `count` or `for_each` needs an entry for each key.")
        })
    }
}

fn text(expr: &syntax::Expr) -> Option<&SmolStr> {
    if let ExprKind::String(text) = &expr.kind { Some(text) } else { None }
}

fn invalid_target(target: &str, span: Span, form: &str) -> Diagnostic {
    let help = if target.starts_with("stack.") { "State can be migrated only into the outermost stack." } else { form };
    Diagnostic::error(format!("Invalid target `{target}`"), span).help(help)
}

fn once(earlier: Option<Entry>, span: Span) -> Result<(), Diagnostic> {
    earlier.map_or(Ok(()), |first| Err(module::duplicate("entry", span, first.key_span)))
}
