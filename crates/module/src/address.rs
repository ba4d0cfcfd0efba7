use diag::{Diagnostic, Diagnostics, Span};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use syntax::{Expr, Reference, StepKind};
use value::SmolStr;

use crate::{Engine, Mode, Module, ResourceName};

/// What a reference in a module names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Variable(SmolStr),
    Local(SmolStr),
    Resource(ResourceName),
    Call(SmolStr),
    PathModule,
    PathRoot,
    PathCwd,
    Workspace,
    Applying,
    CountIndex,
    EachKey,
    EachValue,
    /// `self`
    Itself,
}

impl Address {
    /// The address, and how many of the reference's steps belong to it.
    pub fn parse(reference: &Reference, engine: Engine) -> Result<(Self, usize), Diagnostics> {
        let root = reference.root.text.as_str();
        let name = |index: usize| match reference.steps.get(index).map(|step| &step.kind) {
            Some(StepKind::Attribute(name)) => Ok(name.clone()),
            _ => Err(incomplete(reference)),
        };
        let one_of = |members: &[(&'static str, Self)]| {
            let written = name(0)?;
            let found = members.iter().find(|(name, _)| *name == written).map(|(_, address)| address.clone());
            found.ok_or_else(|| {
                let known: Vec<_> = members.iter().map(|(name, _)| *name).collect();
                let error = Diagnostic::error(format!("`{root}` has no `{written}`"), reference.span());
                error.help(format!("It has `{}`.", known.join("`, `"))).suggest(&written, known)
            })
        };
        let address = match root {
            "self" => return Ok((Self::Itself, 0)),
            "var" => Self::Variable(name(0)?),
            "local" => Self::Local(name(0)?),
            "module" => Self::Call(name(0)?),
            "count" => one_of(&[("index", Self::CountIndex)])?,
            "each" => one_of(&[("key", Self::EachKey), ("value", Self::EachValue)])?,
            "path" => one_of(&[("module", Self::PathModule), ("root", Self::PathRoot), ("cwd", Self::PathCwd)])?,
            _ if root == "terraform" || root == "tofu" && engine == Engine::OpenTofu => {
                one_of(&[("workspace", Self::Workspace), ("applying", Self::Applying)])?
            }
            _ => match Mode::of(root) {
                Some(mode) => return Ok((Self::Resource(ResourceName { mode, ty: name(0)?, name: name(1)? }), 2)),
                None => Self::Resource(ResourceName { mode: Mode::Managed, ty: root.into(), name: name(0)? }),
            },
        };
        Ok((address, 1))
    }
}

fn incomplete(reference: &Reference) -> Diagnostic {
    let root = reference.root.text.as_str();
    let help = match root {
        _ if Mode::of(root).is_some() => format!("Write `{root}.TYPE.NAME`."),
        "var" | "local" | "module" | "count" | "each" | "path" | "terraform" => {
            format!("Write `{root}.NAME`: `{root}` cannot be used as a whole, or with brackets.")
        }
        _ => format!("A name alone means nothing here. Write `var.{root}`, `local.{root}`, or text in double quotes."),
    };
    Diagnostic::error(format!("Invalid reference `{root}`"), reference.span()).help(help)
}

impl Module {
    /// What `exprs` name, also through locals.
    pub(crate) fn behind<'a>(&'a self, mut exprs: Vec<&'a Expr>) -> IndexSet<Address, FxBuildHasher> {
        let mut found = IndexSet::default();
        while let Some(expr) = exprs.pop() {
            for (address, _) in eval::references(expr).into_iter().flat_map(|it| Address::parse(it, self.engine)) {
                let local = self.local_expr(&address);
                if found.insert(address) {
                    exprs.extend(local);
                }
            }
        }
        found
    }

    pub(crate) fn local_expr(&self, address: &Address) -> Option<&Expr> {
        let Address::Local(name) = address else { return None };
        Some(&self.locals.get(name)?.attribute().value)
    }

    /// The error for a reference at `span` to something that this module does not declare.
    pub(crate) fn undeclared(&self, address: &Address, span: Span) -> Diagnostic {
        let (noun, written, block) = match address {
            Address::Variable(name) => ("variable", format!("var.{name}"), format!("`variable \"{name}\"` block")),
            Address::Local(name) => ("local", format!("local.{name}"), format!("`{name}` in a `locals` block")),
            Address::Call(name) => ("module call", format!("module.{name}"), format!("`module \"{name}\"` block")),
            Address::Resource(resource) => ("resource", resource.to_string(), "block of that type and name".into()),
            Address::CountIndex => return out_of_place("count.index", "a block that has `count`", span),
            Address::Itself => return out_of_place("self", "a provisioner, a connection or a postcondition", span),
            _ => return out_of_place("each", "a block that has `for_each`", span),
        };
        let error = Diagnostic::error(format!("Undeclared {noun} `{written}`"), span);
        match self.meant(&written) {
            Some(meant) => error.help(format!("Did you mean `{meant}`?")),
            None => error.help(format!("This module has no {block}.")),
        }
    }

    /// A near name of the same kind, or else the same name of another kind.
    fn meant(&self, written: &str) -> Option<String> {
        let count = self.variables.len() + self.locals.len() + self.calls.len() + self.resources.len();
        let (kind, name) = written.rsplit_once('.').filter(|_| count <= diag::MOST_TO_SUGGEST_FROM)?;
        let declared: Vec<String> = (self.variables.keys().map(|name| format!("var.{name}")))
            .chain(self.locals.keys().map(|name| format!("local.{name}")))
            .chain(self.calls.keys().map(|name| format!("module.{name}")))
            .chain(self.resources.keys().map(ResourceName::to_string))
            .collect();
        let parts = || declared.iter().filter_map(|address| address.rsplit_once('.'));
        if let Some(near) = diag::closest(name, parts().filter(|part| part.0 == kind).map(|part| part.1)) {
            return Some(format!("{kind}.{near}"));
        }
        let kinds = || parts().filter(|part| part.1 == name).map(|part| part.0);
        let is_confused = |other: &&str| {
            matches!((kind, *other), ("var", "local") | ("local", "var"))
                || kind.trim_start_matches("data.") == other.trim_start_matches("data.")
        };
        kinds().find(is_confused).or_else(|| diag::closest(kind, kinds())).map(|kind| format!("{kind}.{name}"))
    }
}

fn out_of_place(name: &str, place: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is not available here"), span).help(format!("It exists only in {place}."))
}
