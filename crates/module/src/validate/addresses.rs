//! The addresses in `moved`, `import` and `removed` blocks. Whether they name anything is for a plan to find out.

use diag::{Diagnostic, Diagnostics, Span};
use rustc_hash::FxHashMap;
use syntax::{Block, Expr, ExprKind, Postfix, Step, StepKind};
use value::SmolStr;

use super::Checker;
use super::provisioners::runs_on_destroy;
use crate::declarations::{argument, flag};
use crate::schema::duplicate;
use crate::{Engine, Mode, ProviderReference, Resource, ResourceName};

/// A module call or a resource, or one instance, from the current module down.
struct Endpoint {
    segments: Vec<Segment>,
    is_in_call: bool,
    /// `None` for a module call.
    resource: Option<ResourceName>,
    span: Span,
}

#[derive(PartialEq, Eq, Hash)]
enum Segment {
    Name(SmolStr),
    Key(SmolStr),
    Index(i64),
    ComputedKey,
}

impl Checker<'_> {
    pub(super) fn addresses(&mut self) {
        let module = &self.node.module;
        module.moved.iter().for_each(|block| self.moved(block));
        module.removed.iter().for_each(|block| self.removed(block));
        let mut imported = FxHashMap::default();
        for block in &module.imports {
            if let Some(to) = self.import(block).filter(|to| !to.segments.contains(&Segment::ComputedKey)) {
                let first = imported.insert(to.segments, block.header_span());
                self.errors.extend(first.map(|first| duplicate("import", block.header_span(), first)));
            }
        }
    }

    fn moved(&mut self, block: &Block) {
        let ends = ["from", "to"].map(|name| self.endpoint(block, name));
        for end in ends.iter().flatten() {
            if end.segments.contains(&Segment::ComputedKey) {
                self.error("Invalid address", end.span, "A key here is a literal string or number.");
            } else if end.mode() == Some(Mode::Ephemeral) {
                self.error("An ephemeral resource cannot be moved", end.span, "It is never in the state.");
            }
        }
        if let [Some(from), Some(to)] = ends
            && from.resource.is_some() != to.resource.is_some()
        {
            let help = "`from` and `to` must both be resources, or both be module calls.";
            self.error("The addresses are of different kinds", block.header_span(), help);
        }
    }

    fn removed(&mut self, block: &Block) {
        for lifecycle in block.body.blocks_of("lifecycle") {
            flag(&lifecycle.body, "destroy", &mut self.errors);
        }
        self.provisioners(&block.body);
        let Some(from) = self.endpoint(block, "from") else { return };
        if from.segments.iter().any(|segment| !matches!(segment, Segment::Name(_))) {
            self.error("A single instance cannot be removed", from.span, "Leave out the keys.");
        } else if from.mode().is_some_and(|mode| mode != Mode::Managed) {
            self.error("Only a resource or a module call can be removed", from.span, "Just delete the block.");
        }
        for provisioner in block.body.blocks_of("provisioner") {
            if from.resource.is_none() {
                self.error("A removed module call takes no provisioner", block.header_span(), "Name a resource.");
            } else if !runs_on_destroy(provisioner) {
                self.error("The provisioner would never run", provisioner.header_span(), "Add `when = destroy`.");
            }
        }
    }

    fn import(&mut self, block: &Block) -> Option<Endpoint> {
        if !self.is_root {
            self.error("Only a root module can import", block.header_span(), "Move the block to the root module.");
        }
        let to = self.endpoint(block, "to")?;
        let Some(name) = &to.resource else {
            self.error("Only a resource can be imported", to.span, "This address names a module call.");
            return None;
        };
        let provider = argument(&block.body, "provider").map(ProviderReference::parse);
        if let Some(provider) = provider.and_then(|parsed| self.errors.absorb(parsed)) {
            let repeats =
                |it: &Resource| it.block.body.attribute("provider").is_some() && it.provider.name == provider.name;
            if to.is_in_call || !self.node.module.resources.get(name).is_none_or(repeats) {
                let help = "Leave it out: a declared resource is imported through its own provider.";
                self.error("The import cannot choose a provider", provider.span, help);
            }
        }
        Some(to)
    }

    fn endpoint(&mut self, block: &Block, name: &str) -> Option<Endpoint> {
        let expr = argument(&block.body, name)?;
        self.errors.absorb(Endpoint::parse(expr, self.root.engine).ok_or_else(|| {
            let help = "Write `TYPE.NAME` or `module.NAME` without quotes, after the calls that it is in.";
            Diagnostics::from(Diagnostic::error("Invalid address", expr.span).help(help))
        }))
    }
}

impl Endpoint {
    fn parse(expr: &Expr, engine: Engine) -> Option<Self> {
        use Segment::Name;
        fn without_key(rest: &[Segment]) -> &[Segment] {
            if matches!(rest, [] | [Name(_), ..]) { rest } else { &rest[1..] }
        }
        let segments = segments(expr)?;
        let mut rest = &segments[..];
        while let [Name(first), after @ ..] = rest
            && first == "module"
        {
            let [Name(_), after @ ..] = after else { return None };
            rest = without_key(after);
        }
        let is_in_call = rest.len() < segments.len();
        let prefix = match rest.first() {
            Some(Name(first)) if first != "resource" || engine == Engine::Terraform => Mode::of(first),
            _ => None,
        };
        let resource = match &rest[usize::from(prefix.is_some())..] {
            [] if prefix.is_none() => None,
            [Name(ty), Name(name), after @ ..] if without_key(after).is_empty() => {
                Some(ResourceName { mode: prefix.unwrap_or(Mode::Managed), ty: ty.clone(), name: name.clone() })
            }
            _ => return None,
        };
        Some(Self { segments, is_in_call, resource, span: expr.span })
    }

    fn mode(&self) -> Option<Mode> {
        self.resource.as_ref().map(|resource| resource.mode)
    }
}

fn segments(expr: &Expr) -> Option<Vec<Segment>> {
    let of_step = |step: &Step| match &step.kind {
        StepKind::Attribute(name) => Some(Segment::Name(name.clone())),
        StepKind::Key(key) => Some(Segment::Key(key.clone())),
        StepKind::Index(index) | StepKind::LegacyIndex(index) => index.integer.map(Segment::Index),
    };
    match &expr.kind {
        ExprKind::Reference(reference) => {
            let root = Some(Segment::Name(reference.root.text.clone()));
            [root].into_iter().chain(reference.steps.iter().map(of_step)).collect()
        }
        ExprKind::Traversal(traversal) => {
            let steps = traversal.steps.iter().map(|step| match step {
                Postfix::Step(step) => of_step(step),
                Postfix::Index { .. } => Some(Segment::ComputedKey),
                Postfix::Splat(_) => None,
            });
            segments(&traversal.base)?.into_iter().map(Some).chain(steps).collect()
        }
        _ => None,
    }
}
