//! One evaluation of a configuration file and the files that it includes.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use paths::AbsPath;
use rustc_hash::FxHashMap;
use syntax::Expr;
use value::Value;

use crate::config::{Catalog, Merge, Ordering, Section};
use crate::dependencies::{Dependencies, needed_for_queue};
use crate::fields::Fields;
use crate::file::{ConfigFile, FileRole};
use crate::includes::{Include, Strategy};
use crate::lazy::Lazy;
use crate::nested::{Nesting, Reader, Reason};
use crate::render::Part;
use crate::scope::{FileScope, Stage};
use crate::{
    AUTOINCLUDE_FILE, Config, Exclude, Feature, Generate, Inputs, ModuleSource, OldSpelling, Options, Placeholder,
    Purpose, Read, RemoteState, Repository, Request, STACK_FILE, Terraform, UNIT_FILE,
};

/// Evaluates what it is asked for, and each local at most once. It belongs to one thread and is cheap to make.
pub struct Unit<'a> {
    pub(crate) repository: &'a Repository,
    pub(crate) request: Request<'a>,
    pub(crate) path: AbsPath,
    pub(crate) dir: AbsPath,
    /// The evaluation that started this one.
    pub(crate) reader: Option<Reader<'a>>,
    /// Whether a reference to outputs fails, so that a `try` around it falls back.
    pub(crate) denies_outputs: bool,
    own: OnceCell<Result<Frame, Diagnostics>>,
    autoinclude: OnceCell<Result<Option<Frame>, Diagnostics>>,
    pub(crate) includes: Lazy<Vec<Frame>>,
    pub(crate) features: Lazy<Vec<Feature>>,
    pub(crate) dependencies: Dependencies,
    pub(crate) nesting: Nesting,
    pub(crate) reads: RefCell<Vec<Read>>,
    /// The calls that were to read a file, and whether the path was known each time.
    pub(crate) file_calls: RefCell<FxHashMap<Span, bool>>,
    pub(crate) warnings: RefCell<Diagnostics>,
}

/// One of a unit's files, with what has been evaluated of it.
pub(crate) struct Frame {
    pub(crate) file: Arc<ConfigFile>,
    /// The block that brought the file in.
    pub(crate) include: Option<Include>,
    pub(crate) locals: Box<[Lazy<Value>]>,
    pub(crate) features: Lazy<Vec<Feature>>,
    pub(crate) values: Lazy<Option<Value>>,
    /// Its parts as the including file sees them: with the merged dependencies, and with only its own.
    pub(crate) exposed: [OnceCell<Box<[Lazy<Value>; Part::ALL.len()]>>; 2],
}

impl Frame {
    pub(crate) fn new(file: Arc<ConfigFile>, include: Option<Include>) -> Self {
        let locals = (0..file.locals.len()).map(|_| Lazy::default()).collect();
        Self { file, include, locals, features: Lazy::default(), values: Lazy::default(), exposed: Default::default() }
    }

    pub(crate) fn strategy(&self) -> Strategy {
        self.include.as_ref().map_or(Strategy::Shallow, |include| include.strategy)
    }
}

impl<'a> Unit<'a> {
    pub(crate) fn new(repository: &'a Repository, path: &AbsPath, request: Request<'a>) -> Self {
        Self {
            repository,
            request,
            path: path.clone(),
            dir: path.dir(),
            reader: None,
            denies_outputs: false,
            own: OnceCell::new(),
            autoinclude: OnceCell::new(),
            includes: Lazy::default(),
            features: Lazy::default(),
            dependencies: Dependencies::default(),
            nesting: Nesting::default(),
            reads: RefCell::default(),
            file_calls: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    /// Another evaluation of the same file, which starts afresh.
    pub(crate) fn again(&self) -> Self {
        Self {
            reader: self.reader,
            denies_outputs: self.denies_outputs,
            ..Self::new(self.repository, &self.path, self.request)
        }
    }

    /// Asks something of the unit as Terragrunt sees it while it forms a queue.
    pub(crate) fn without_outputs<T>(&self, ask: impl FnOnce(&Self) -> T) -> T {
        let again = Self { denies_outputs: true, ..self.again() };
        let answer = ask(&again);
        self.adopt(&again);
        answer
    }

    /// The whole configuration. The error holds every mistake that was found, not only the first.
    pub fn config(&self) -> Result<Config, Diagnostics> {
        let mut errors = Diagnostics::default();
        let layers = self.prepare(&mut errors)?;
        self.merge::<Catalog>(&layers, &mut errors);
        let config = Config {
            path: self.path.clone(),
            locals: errors.absorb(self.scope(self.own()?).all_locals()).into(),
            options: self.merge(&layers, &mut errors).unwrap_or_default(),
            terraform: self.merge(&layers, &mut errors),
            remote_state: self.merge(&layers, &mut errors),
            dependencies: errors.absorb(self.dependency_blocks()).unwrap_or_default(),
            ordering: self.ordering(&layers, &mut errors),
            generate: self.merge(&layers, &mut errors).unwrap_or_default(),
            features: errors.absorb(self.merged_features()).cloned().unwrap_or_default(),
            exclude: self.merge(&layers, &mut errors),
            errors: self.merge(&layers, &mut errors),
            engine: self.merge(&layers, &mut errors),
            inputs: self.merge(&layers, &mut errors).unwrap_or_default(),
        };
        self.conclude(errors, config)
    }

    pub fn options(&self) -> Result<Options, Diagnostics> {
        self.section().map(Option::unwrap_or_default)
    }

    /// `terraform.source` alone, without the hooks and arguments around it.
    pub(crate) fn iam_role(&self) -> Result<crate::IamRole, Diagnostics> {
        Ok(self.section()?.unwrap_or_default())
    }

    pub fn source(&self) -> Result<Option<ModuleSource>, Diagnostics> {
        self.section()
    }

    pub fn terraform(&self) -> Result<Option<Terraform>, Diagnostics> {
        self.section()
    }

    pub fn remote_state(&self) -> Result<Option<RemoteState>, Diagnostics> {
        self.section()
    }

    pub fn generate(&self) -> Result<Vec<Generate>, Diagnostics> {
        self.section().map(Option::unwrap_or_default)
    }

    /// Fails when the block cannot do without outputs, since a guess could run a unit that is to be left out.
    pub fn exclude(&self) -> Result<Option<Exclude>, Diagnostics> {
        let unknown = |exclude: &Option<Exclude>| exclude.as_ref()?.origin.unknown;
        let exclude = self.section()?;
        let Some(span) = unknown(&exclude) else { return Ok(exclude) };
        let fallback = self.without_outputs(Self::section).ok().filter(|exclude| unknown(exclude).is_none());
        fallback.ok_or_else(|| needed_for_queue(span).into())
    }

    pub fn inputs(&self) -> Result<Inputs, Diagnostics> {
        self.section().map(Option::unwrap_or_default)
    }

    /// The value that `expr` would have in the unit's own `inputs`.
    pub fn evaluate(&self, expr: &Expr) -> Result<Value, Diagnostics> {
        self.sound_layers()?;
        let value = self.scope(self.own()?).evaluate_in_passing(expr).map_err(Diagnostics::distinct)?;
        self.conclude(Diagnostics::default(), value)
    }

    /// The body of the unit's own file, if that parses.
    pub fn syntax(&self) -> Option<&syntax::Body> {
        let file = &self.own().ok()?.file;
        (!file.syntax_errors.has_errors()).then_some(&file.body)
    }

    /// What has been read so far, sorted and without repeats.
    pub fn reads(&self) -> Vec<Read> {
        let mut reads = self.reads.borrow_mut();
        reads.sort_unstable();
        reads.dedup();
        reads.clone()
    }

    /// The reasons for the placeholders among the values so far.
    pub fn placeholders(&self) -> Vec<Placeholder> {
        let placeholder = |read: &Read| if let Read::Placeholder(it) = read { Some(it.clone()) } else { None };
        Vec::from_iter(self.reads.borrow().iter().filter_map(placeholder).collect::<BTreeSet<_>>())
    }

    /// The warnings since the last call.
    pub fn take_warnings(&self) -> Diagnostics {
        self.warnings.take().distinct()
    }

    /// What the whole configuration needs whichever of it is used: sound files, every local, and every dependency's
    /// outputs. Gives the layers, or fails when going on would only bring errors that follow from these.
    pub(crate) fn prepare(&self, errors: &mut Diagnostics) -> Result<Vec<&Frame>, Diagnostics> {
        let own = self.own()?;
        own.file.syntax_errors.clone().or(())?;
        let layers = match self.sound_layers() {
            Ok(layers) => layers,
            Err(found) => return Err(own.file.shape_errors.iter().cloned().chain(found).collect()),
        };
        self.evaluate_locals_in_order();
        for frame in self.autoinclude()?.into_iter().chain([own]).chain(self.included()?) {
            errors.extend(frame.file.errors().iter().cloned());
            errors.extend(self.forbidden_attributes(&frame.file));
            errors.absorb(self.scope(frame).all_locals());
        }
        self.fetch_dependencies(errors);
        Ok(layers)
    }

    pub(crate) fn conclude<T>(&self, mut errors: Diagnostics, result: T) -> Result<T, Diagnostics> {
        errors.extend(self.fatal_error());
        errors.or(result)
    }

    pub(crate) fn ordering(&self, layers: &[&Frame], errors: &mut Diagnostics) -> Option<Vec<crate::DependencyPath>> {
        let paths = self.merge::<Ordering>(layers, errors)?.paths?;
        for path in paths.iter().filter(|path| !path.text.is_empty() && !self.is_checked()) {
            if self.probe(&self.dir.join(&path.text)) != Some(eval::FileKind::Directory) {
                let name =
                    if path.is_sensitive { "with a sensitive path".to_owned() } else { format!("`{}`", path.text) };
                errors.push(Diagnostic::error(format!("The dependency {name} is not a directory"), path.span));
            }
        }
        Some(paths)
    }

    pub(crate) fn section<S: Section>(&self) -> Result<Option<S>, Diagnostics> {
        self.section_alone()
            .or_else(|errors| self.again_after_programs(|again| again.section_alone()).unwrap_or(Err(errors)))
    }

    fn section_alone<S: Section>(&self) -> Result<Option<S>, Diagnostics> {
        let mut errors = Diagnostics::default();
        let section = self.merge(&self.sound_layers()?, &mut errors);
        self.conclude(errors, section)
    }

    pub(crate) fn merge<S: Section>(&self, layers: &[&Frame], errors: &mut Diagnostics) -> Option<S> {
        self.merge_with(layers, S::STAGE, S::decode, S::over, errors)
    }

    pub(crate) fn merge_with<S>(
        &self,
        layers: &[&Frame],
        stage: Stage,
        decode: impl Fn(&mut Fields) -> Option<S>,
        over: impl Fn(S, S, &mut Merge) -> S,
        errors: &mut Diagnostics,
    ) -> Option<S> {
        layers.iter().fold(None, |child, frame| {
            match (child, decode(&mut Fields::of_file(self.scope(frame).at(stage), errors))) {
                (Some(child), Some(parent)) => {
                    Some(over(child, parent, &mut Merge { deep: frame.strategy() == Strategy::Deep, errors }))
                }
                (child, parent) => child.or(parent),
            }
        })
    }

    /// The files that are merged, the one that wins first.
    pub(crate) fn layers(&self) -> Result<Vec<&Frame>, Diagnostics> {
        if let Some(Reader { reason: Reason::Exposed(index), .. }) = self.reader {
            return Ok(self.included()?.get(index).into_iter().collect());
        }
        let merged = self.included()?.iter().rev().filter(|frame| frame.strategy() != Strategy::NoMerge);
        Ok(self.autoinclude()?.into_iter().chain([self.own()?]).chain(merged).collect())
    }

    /// As [`layers`](Self::layers), when every file parsed.
    pub(crate) fn sound_layers(&self) -> Result<Vec<&Frame>, Diagnostics> {
        self.own()?.file.syntax_errors.clone().or(())?;
        let others = self.autoinclude()?.into_iter().chain(self.included()?);
        others.flat_map(|frame| frame.file.syntax_errors.clone()).collect::<Diagnostics>().or(())?;
        self.layers()
    }

    pub(crate) fn own(&self) -> Result<&Frame, Diagnostics> {
        let open = || {
            let role = if self.is_stack() { FileRole::Stack } else { FileRole::Unit };
            Ok(Frame::new(self.open(&self.path, role, self.reader.map(|reader| reader.span))?, None))
        };
        self.own.get_or_init(open).as_ref().map_err(Clone::clone)
    }

    /// The file that a stack generated beside the unit's own, and that wins over it.
    fn autoinclude(&self) -> Result<Option<&Frame>, Diagnostics> {
        let open = || {
            let is_unit = self.reader.is_none() && !self.is_stack() || self.path.name() == UNIT_FILE;
            let path = self.dir.join(AUTOINCLUDE_FILE);
            if !is_unit || path == self.path || self.probe(&path).is_none() {
                return Ok(None);
            }
            Ok(Some(Frame::new(self.open(&path, FileRole::Unit, None)?, None)))
        };
        self.autoinclude.get_or_init(open).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    pub(crate) fn is_checked(&self) -> bool {
        matches!(self.request.purpose, Purpose::Check(_))
    }

    pub(crate) fn is_stack(&self) -> bool {
        self.path.name() == STACK_FILE
    }

    pub(crate) fn scope<'s>(&'s self, frame: &'s Frame) -> FileScope<'s> {
        FileScope { unit: self, frame, stage: Stage::Settings }
    }

    pub(crate) fn open(
        &self,
        path: &AbsPath,
        role: FileRole,
        wanted_at: Option<Span>,
    ) -> Result<Arc<ConfigFile>, Diagnostic> {
        self.record(Read::File(path.clone()));
        self.repository.file(path, role, wanted_at)
    }

    pub(crate) fn probe(&self, path: &AbsPath) -> Option<eval::FileKind> {
        self.record(Read::Probe(path.clone()));
        self.repository.disk.kind(path)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&'a str> {
        let value = self.request.environment.get(name).or_else(|| self.repository.settings().environment.get(name));
        self.record(Read::Variable(name.into(), value.map(Into::into)));
        value.map(String::as_str)
    }

    pub(crate) fn record(&self, read: Read) {
        self.reads.borrow_mut().push(read);
    }

    pub(crate) fn warn(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(warning);
    }

    /// Fails when a strict control forbids `spelling`.
    pub(crate) fn admit(&self, spelling: OldSpelling, span: impl Into<Option<Span>>) -> Result<(), Diagnostic> {
        if !self.repository.settings().forbidden.contains(&spelling) {
            return Ok(());
        }
        let (what, instead) = match spelling {
            OldSpelling::BareInclude => ("an `include` without a label", "Write `include \"root\" { ... }`."),
            OldSpelling::RootTerragruntHcl => {
                ("a root file named `terragrunt.hcl`", "Name it `root.hcl`, and look for that.")
            }
            OldSpelling::DependencyInputs => {
                ("reading a dependency's inputs", "Make the value an output, and read that.")
            }
            OldSpelling::DroppedAttributes => ("this attribute", "Use an `exclude` or `errors` block."),
        };
        Err(Diagnostic::error(format!("A strict control forbids {what}"), span).help(instead))
    }

    fn forbidden_attributes(&self, file: &ConfigFile) -> impl Iterator<Item = Diagnostic> {
        let dropped = Options::DROPPED.iter().filter_map(|name| file.body.attribute(name));
        dropped.filter_map(|attribute| self.admit(OldSpelling::DroppedAttributes, attribute.name.span).err())
    }
}
