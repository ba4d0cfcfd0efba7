//! `include` blocks: the files that they bring in, and what they expose of them.

use diag::{Diagnostic, Diagnostics, Span};
use eval::Resolved;
use paths::AbsPath;
use syntax::Reference;
use value::Value;

use crate::dependencies::dependency_labels;
use crate::fields::{Fields, choice};
use crate::file::FileRole;
use crate::nested::Reason;
use crate::render::Part;
use crate::scope::{FileScope, Stage, resolved, step};
use crate::unit::Frame;
use crate::{OldSpelling, Unit};

pub(crate) struct Include {
    /// Empty for a bare `include`.
    pub(crate) label: String,
    pub(crate) strategy: Strategy,
    expose: bool,
    span: Span,
}

choice! {
    pub(crate) enum Strategy {
        Shallow = "shallow",
        Deep = "deep",
        NoMerge = "no_merge",
    }
}

impl Unit<'_> {
    /// The label and the file of each `include` block, in order. A bare one has an empty label.
    pub fn includes(&self) -> Result<Vec<(String, AbsPath)>, Diagnostics> {
        Ok(self.included()?.iter().map(|frame| (label(frame).to_owned(), frame.file.path.clone())).collect())
    }

    pub(crate) fn included(&self) -> Result<&[Frame], Diagnostics> {
        let own = self.own()?;
        let open_all = || {
            let mut errors = Diagnostics::default();
            let mut file = Fields::of_file(self.scope(own).at(Stage::Header), &mut errors);
            // A stack file's includes only add units to it.
            let frames =
                if self.is_stack() { Vec::new() } else { file.blocks("include", |block| self.open_include(block)) };
            errors.or(frames.into_iter().flatten().collect())
        };
        let cycle = || Diagnostic::error("An `include` block depends on what it includes", own.file.body.span);
        self.includes.get(open_all, cycle).map(Vec::as_slice)
    }

    fn open_include(&self, block: &mut Fields) -> Option<Frame> {
        let path: String = block.required("path");
        let include = Include {
            label: block.label(),
            strategy: block.optional("merge_strategy").unwrap_or_default(),
            expose: block.optional("expose").unwrap_or(false),
            span: block.finish().span,
        };
        if include.label.is_empty() {
            block.errors.absorb(self.admit(OldSpelling::BareInclude, include.span));
        }
        if path.is_empty() {
            if !block.errors.has_errors() {
                block.reject("path", "It must name a file, and be known before anything runs.");
            }
            return None;
        }
        let file = block.errors.absorb(self.open(&self.dir.join(&path), FileRole::Unit, Some(block.span("path"))))?;
        if let Some(inner) = file.body.blocks_of("include").next() {
            let error = Diagnostic::error("An included file cannot include another", inner.header_span());
            block.errors.push(error.help("Include both from the unit, or use `read_terragrunt_config` here."));
        }
        Some(Frame::new(file, Some(include)))
    }
}

pub(crate) fn label(frame: &Frame) -> &str {
    frame.include.as_ref().map_or("", |include| &include.label)
}

pub(crate) fn is_exposed(frame: &Frame) -> bool {
    frame.include.as_ref().is_some_and(|include| include.expose)
}

impl<'a> FileScope<'a> {
    /// The files that this one includes.
    pub(crate) fn own_includes(self) -> Result<&'a [Frame], Diagnostics> {
        if self.stage > Stage::Header && self.file().path == self.unit.path { self.unit.included() } else { Ok(&[]) }
    }

    pub(crate) fn resolve_include(self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let includes = self.own_includes()?;
        let (frame, consumed) = match (includes, step(reference, 0)) {
            ([bare], _) if label(bare).is_empty() => (bare, 0),
            (_, Some(name)) => match includes.iter().rfind(|frame| label(frame) == name) {
                Some(frame) => (frame, 1),
                None => {
                    let error = Diagnostic::error(format!("This file has no `include \"{name}\"`"), reference.span());
                    return Err(error.suggest(name, includes.iter().map(label)).into());
                }
            },
            (_, None) if !includes.iter().any(is_exposed) => {
                return Err(Diagnostic::error("This file has no exposed include", reference.span()).into());
            }
            (_, None) => {
                let exposed = includes.iter().filter(|frame| is_exposed(frame));
                let whole = exposed.map(|frame| Ok((label(frame), Self { frame, ..self }.exposed_whole(reference)?)));
                return resolved(Value::object(whole.collect::<Result<Vec<_>, Diagnostics>>()?), 0);
            }
        };
        match &frame.include {
            Some(include) if !include.expose => Err(Diagnostic::error("This include is not exposed", reference.span())
                .related(include.span, "add `expose = true` here")
                .into()),
            _ => Self { frame, ..self }.resolve_exposed(reference, consumed),
        }
    }

    /// Goes on from this included file, which the reference's first `consumed` steps have led to. The stage is
    /// that of the reference.
    fn resolve_exposed(self, reference: &Reference, consumed: usize) -> Result<Resolved, Diagnostics> {
        let name = step(reference, consumed);
        if name.is_some_and(|name| name == "locals")
            && let Some(local) = step(reference, consumed + 1)
        {
            return resolved(self.local(self.file().locals.index(local, reference.span())?)?.plain(), consumed + 2);
        }
        match name.and_then(|name| Part::holding(name)) {
            Some(part) => resolved(self.exposed(part, reference)?, consumed),
            None => resolved(self.exposed_whole(reference)?, consumed),
        }
    }

    fn exposed_whole(self, reference: &Reference) -> Result<Value, Diagnostics> {
        let parts = Part::ALL.iter().map(|&part| self.exposed(part, reference)).collect::<Result<Vec<_>, _>>()?;
        Ok(Value::object(parts.iter().flat_map(crate::merge::entries)))
    }

    /// An object with the part's entries, as this file alone sets them.
    fn exposed(self, part: Part, reference: &Reference) -> Result<Value, Diagnostics> {
        let apart = self.place_if_apart();
        let render = || match apart {
            Some(index) => {
                let ask = |again: &Unit| again.scope(again.included()?.get(index).unwrap_or(again.own()?)).part(part);
                self.unit.nest(&self.unit.path, Reason::Exposed(index), reference.span(), ask)?.0
            }
            None => self.part(part),
        };
        let cycle = || Diagnostic::error("This depends on itself, by way of the included file", reference.span());
        let parts = self.frame.exposed[usize::from(apart.is_some())].get_or_init(Box::default);
        parts[part as usize].get(render, cycle).cloned()
    }

    fn part(self, part: Part) -> Result<Value, Diagnostics> {
        let mut errors = Diagnostics::default();
        let entries = self.unit.render_part(part, self.frame, &[self.frame], &mut errors);
        errors.or(Value::object(entries))
    }

    /// `locals` and `dependency` blocks come before the merge, so they see an included file with its own dependencies.
    /// Gives the number of this include when those are not the merged ones.
    fn place_if_apart(self) -> Option<usize> {
        let (own, includes) = (self.unit.own().ok()?, self.unit.included().ok()?);
        let is_this = |frame: &Frame| std::ptr::eq(frame, self.frame);
        let mut others = includes.iter().chain([own]).filter(|frame| !is_this(frame)).flat_map(dependency_labels);
        let differs = self.stage == Stage::Locals
            && match self.frame.strategy() {
                Strategy::NoMerge => dependency_labels(self.frame).next().is_some(),
                _ => others.any(|label| dependency_labels(self.frame).any(|own| own == label)),
            };
        includes.iter().position(is_this).filter(|_| differs)
    }
}
