//! Where the value of an input or a local comes from.
//!
//! Evaluation keeps no trail, so that it stays fast. This walks the expressions afterwards, and evaluates their parts
//! again to learn which of them counted.

mod sites;

use std::slice;

use diag::{Diagnostic, Diagnostics, Span};
use rustc_hash::FxHashSet;
use syntax::{Attribute, Expr, ExprKind, Reference};
use value::{Marks, SmolStr, Value};

use self::sites::{Site, member, names, sites};
use crate::file::FileRole;
use crate::includes::label;
use crate::nested::Reason;
use crate::scope::{FileScope, Stage};
use crate::unit::Frame;
use crate::{Inputs, Unit, VALUES_FILE};

/// Sources further away than this are left out.
const MAX_DEPTH: usize = 32;

pub struct Explanation {
    pub value: Value,
    /// Each is followed by its own sources, which are one deeper.
    pub contributions: Vec<Contribution>,
}

pub struct Contribution {
    pub depth: usize,
    pub role: Role,
    /// How the file at `span` would refer to it, as in `local.tags.team`.
    pub name: String,
    pub span: Span,
    /// Sensitive if anything is that was made from it.
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Sets,
    Merged,
    Overridden,
    Output,
    Mock,
}

impl Unit<'_> {
    /// `subject` is `inputs` or `local.NAME`, with any keys after it.
    pub fn explain(&self, subject: &Expr) -> Result<Explanation, Diagnostics> {
        let mistake = || {
            Diagnostic::error("This is not an input or a local", subject.span)
                .help("Write `inputs.NAME` or `local.NAME`, and keys after it if you like. A list is explained whole.")
        };
        let ExprKind::Reference(reference) = &subject.kind else { return Err(mistake().into()) };
        let (root, keys) = (reference.root.text.as_str(), names(reference));
        let is_local = root == "local" && !keys.is_empty();
        if keys.len() < reference.steps.len() || !is_local && root != "inputs" {
            return Err(mistake().into());
        }
        let config = self.config()?;
        let (part, mut value) = if is_local { ("locals", config.locals) } else { ("inputs", config.inputs.render()) };
        for (key, step) in keys.iter().zip(&reference.steps) {
            let known = value.entries().filter(|_| !value.marks().contains(Marks::SENSITIVE)).unwrap_or_default();
            let missing = || Diagnostic::error(format!("There is no `{key}` here"), step.span);
            value = member(&value, slice::from_ref(key))
                .ok_or_else(|| missing().suggest(key, known.iter().map(|(name, _)| name.as_str())))?;
        }
        let mut tracer = Tracer::default();
        let start = Trail { depth: 0, secrecy: value.marks() & Marks::SENSITIVE };
        tracer.part(self, &self.layers()?, self.own()?, &[&[part.into()], &keys[..]].concat(), start);
        Ok(Explanation { value, contributions: tracer.found })
    }
}

#[derive(Default)]
struct Tracer {
    found: Vec<Contribution>,
    /// A local that many others use has its sources listed once.
    followed: FxHashSet<(Span, Vec<SmolStr>)>,
}

/// What a contribution takes over from those that it is a source of.
#[derive(Clone, Copy)]
struct Trail {
    depth: usize,
    secrecy: Marks,
}

impl Tracer {
    /// Follows `path` into a configuration in the shape that `render` gives it.
    fn part(&mut self, unit: &Unit, layers: &[&Frame], own: &Frame, path: &[SmolStr], trail: Trail) {
        match path {
            [part, keys @ ..] if part == "inputs" => self.inputs(unit, layers, keys, trail),
            [part, keys @ ..] if part == "locals" => self.local(unit.scope(own), keys, trail),
            _ => {}
        }
    }

    /// A file's role is what it changes in the merge of the files that win over it.
    fn inputs(&mut self, unit: &Unit, layers: &[&Frame], keys: &[SmolStr], trail: Trail) {
        let mut so_far = None;
        for (index, frame) in layers.iter().enumerate() {
            let Some(attribute) = frame.file.body.attribute("inputs") else { continue };
            let merged = unit.merge::<Inputs>(&layers[..=index], &mut Diagnostics::default());
            let with_this = merged.and_then(|inputs| member(&inputs.render(), keys));
            let role = match (&so_far, &with_this) {
                (None, Some(_)) => Role::Sets,
                (Some(before), Some(after)) if before != after => Role::Merged,
                _ => Role::Overridden,
            };
            so_far = with_this;
            self.attribute(unit.scope(frame).at(Stage::Payload), "inputs", attribute, keys, role, trail);
        }
    }

    fn local(&mut self, scope: FileScope, path: &[SmolStr], trail: Trail) {
        let Some((name, keys)) = path.split_first() else { return };
        if let Some(local) = scope.file().body.blocks_of("locals").find_map(|block| block.body.attribute(name)) {
            self.attribute(scope.at(Stage::Locals), &format!("local.{name}"), local, keys, Role::Sets, trail);
        }
    }

    fn attribute(&mut self, scope: FileScope, name: &str, of: &Attribute, keys: &[SmolStr], role: Role, trail: Trail) {
        let roles = [role].into_iter().chain(std::iter::repeat(Role::Overridden));
        for (site, role) in sites(scope, of.name.span, &of.value, keys).into_iter().zip(roles) {
            let deeper = self.add(role, address(name, keys), site.span, &site.value, trail);
            if deeper.depth < MAX_DEPTH && self.followed.insert((site.expr.span, site.keys.clone())) {
                self.sources(scope, &site, deeper);
            }
        }
    }

    fn sources(&mut self, scope: FileScope, site: &Site, trail: Trail) {
        match &site.expr.kind {
            ExprKind::Reference(reference) => self.reference(scope, reference, &site.keys, trail),
            ExprKind::Call(call) if call.name.text == "read_terragrunt_config" && site.keys.len() > 1 => {
                self.read_file(scope, call.arguments.first(), &site.keys, trail);
            }
            _ => {
                let mut seen = FxHashSet::default();
                let is_new = |reference: &&Reference| seen.insert((reference.root.text.clone(), names(reference)));
                for reference in eval::references(site.expr).into_iter().filter(is_new) {
                    self.reference(scope, reference, &[], trail);
                }
            }
        }
    }

    fn read_file(&mut self, scope: FileScope, path: Option<&Expr>, keys: &[SmolStr], trail: Trail) -> Option<()> {
        let (unit, written) = (scope.unit, path?);
        let path = unit.repository.config_file(&unit.dir.join(scope.evaluate(written).ok()?.as_str()?));
        let follow = |file: &Unit| {
            self.part(file, &file.layers().ok()?, file.own().ok()?, keys, trail);
            Some(())
        };
        unit.nest(&path, Reason::Read, written.span, follow).ok()?.0
    }

    fn reference(&mut self, scope: FileScope, reference: &Reference, keys: &[SmolStr], trail: Trail) {
        let mut path = names(reference);
        let keys = if path.len() == reference.steps.len() { keys } else { &[] };
        path.extend_from_slice(keys);
        match reference.root.text.as_str() {
            "local" => self.local(scope, &path, trail),
            "include" => {
                let (frame, path) = match (scope.own_includes().unwrap_or_default(), &path[..]) {
                    ([bare], path) if label(bare).is_empty() => (Some(bare), path),
                    (all, [name, path @ ..]) => (all.iter().rfind(|frame| label(frame) == name), path),
                    _ => return,
                };
                frame.into_iter().for_each(|frame| self.part(scope.unit, &[frame], frame, path, trail));
            }
            root => {
                let whole = Expr { kind: ExprKind::Reference(reference.clone()), span: reference.span() };
                if let Some(value) = scope.evaluate(&whole).ok().and_then(|whole| member(&whole, keys))
                    && let Some((role, span)) = declaration(scope, root, &path, &value)
                {
                    self.add(role, address(root, &path), span, &value, trail);
                }
            }
        }
    }

    /// Gives the trail for the new contribution's own sources.
    fn add(&mut self, role: Role, name: String, span: Span, value: &Value, trail: Trail) -> Trail {
        let value = value.clone().with_marks(trail.secrecy);
        let secrecy = value.deep_marks() & Marks::SENSITIVE;
        self.found.push(Contribution { depth: trail.depth, role, name, span, value });
        Trail { depth: trail.depth + 1, secrecy }
    }
}

/// The place behind a reference to a dependency, a feature or a stack's values.
fn declaration(scope: FileScope, root: &str, path: &[SmolStr], value: &Value) -> Option<(Role, Span)> {
    let (unit, name) = (scope.unit, path.first()?.as_str());
    match root {
        "dependency" => {
            let block = unit.dependency_blocks().ok()?.into_iter().find(|block| block.name == name)?;
            // The mocks of a dependency that is skipped bear no mark.
            let marks = value.deep_marks();
            let is_mock = marks.contains(Marks::MOCK) || block.mock_outputs.is_some() && !marks.contains(Marks::OUTPUT);
            Some(match &path[1..] {
                [part, ..] if part != "outputs" => (Role::Sets, block.origin.span),
                [_, output, ..] if is_mock => (Role::Mock, block.mock_span(output)),
                _ => (if is_mock { Role::Mock } else { Role::Output }, block.origin.span),
            })
        }
        "feature" => {
            let feature = unit.merged_features().ok()?.iter().find(|feature| feature.name == name)?;
            Some((Role::Sets, feature.origin.span))
        }
        _ => {
            let file = unit.open(&scope.file().dir.join(VALUES_FILE), FileRole::Values, None).ok()?;
            Some((Role::Sets, file.body.attribute(name)?.name.span))
        }
    }
}

fn address(root: &str, keys: &[SmolStr]) -> String {
    keys.iter().fold(root.to_owned(), |address, key| match syntax::is_identifier(key) {
        true => format!("{address}.{key}"),
        false => format!("{address}[{}]", value::hcl::to_string(&key.as_str().into())),
    })
}
