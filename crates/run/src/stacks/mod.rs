//! Generating the units and stacks that stack files declare, and removing those that they no longer do.

mod clean;
mod place;
mod record;
mod remains;
mod withdraw;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use diag::{Diagnostic, Diagnostics};
use parking_lot::Mutex;
use paths::AbsPath;
use rayon::prelude::*;
use unit::{CACHE_DIR, Component, GeneratedFile, Purpose, Request, STACK_DIR, STACK_FILE, UNIT_FILE};

use self::place::Placed;
use self::record::RECORD;
use crate::{Error, Level, Runner};

/// How many stacks may lie inside one another.
const MAX_NESTING: usize = 50;

/// How many stacks may lie inside more than [`DEEP`] others. Each level can multiply them.
const MAX_DEEP_STACKS: usize = 500;
const DEEP: usize = 5;

/// Directories that hold no unit and no stack.
const NEVER_ENTERED: [&str; 3] = [".git", ".terraform", CACHE_DIR];

/// Which stacks are generated, and how strictly.
pub struct StackSelection<'a> {
    /// Every stack file in or below it counts.
    pub top: &'a AbsPath,
    /// Is given the directory of each stack file, nested ones too.
    pub is_selected: &'a (dyn Fn(&AbsPath) -> bool + Sync),
    /// Whether a source without its configuration file is an error, and not a warning.
    pub validate: bool,
    /// What stack files see as the engine's arguments, its command first.
    pub arguments: &'a [String],
}

struct Generation<'a> {
    runner: &'a Runner<'a>,
    selection: &'a StackSelection<'a>,
    /// What this process has generated, by directory.
    placed: Mutex<HashMap<AbsPath, Placed>>,
    /// The units that have been reported as withdrawn.
    reported: Mutex<HashSet<AbsPath>>,
    /// By the directory at fault, so that their order does not depend on timing.
    errors: Mutex<BTreeMap<AbsPath, Diagnostics>>,
    /// Set when stacks nest without end, since each may hold several others.
    is_abandoned: AtomicBool,
    deep_stacks: AtomicUsize,
}

impl Runner<'_> {
    /// Brings the generated files of the selected stacks up to date, on rayon's threads. Tells whether there was any
    /// stack. A mistake in one does not stop the others.
    pub fn generate_stacks(&self, selection: &StackSelection<'_>) -> Result<bool, Error> {
        let (placed, reported, errors, is_abandoned, deep_stacks) = Default::default();
        let generation = Generation { runner: self, selection, placed, reported, errors, is_abandoned, deep_stacks };
        generation.visit(selection.top);
        self.interrupts.check()?;
        let errors: Diagnostics = generation.errors.into_inner().into_values().flatten().collect();
        Ok(errors.or(!generation.placed.into_inner().is_empty())?)
    }
}

impl Generation<'_> {
    /// Generates the stack in `dir`, if there is one, and then those below it, which include the ones that it made.
    fn visit(&self, dir: &AbsPath) {
        if self.is_abandoned.load(Ordering::Relaxed) || self.runner.interrupts.received().is_some() {
            return;
        }
        let contents = Contents::of(dir);
        let is_selected = || (self.selection.is_selected)(dir);
        if contents.has(STACK_FILE) && is_selected() {
            let result = if contents.has(UNIT_FILE) { Err(both_kinds(dir)) } else { self.generate(dir) };
            self.absorb(dir, result);
        } else {
            if !contents.has(STACK_FILE) && (contents.has(STACK_DIR) || contents.has(RECORD)) && is_selected() {
                self.absorb(dir, self.withdraw_orphans(dir));
            }
            self.visit_all(&contents.subdirectories);
        }
    }

    fn visit_all(&self, dirs: &[AbsPath]) {
        let download_dir = self.runner.repository.settings().download_dir.as_ref();
        dirs.par_iter().filter(|dir| Some(*dir) != download_dir).for_each(|dir| self.visit(dir));
    }

    fn generate(&self, dir: &AbsPath) -> Result<(), Error> {
        let (runner, path) = (self.runner, dir.join(STACK_FILE));
        let arguments = self.selection.arguments;
        let typed_command = arguments.first().map_or("", String::as_str);
        let (outputs, environment) = (runner.outputs(typed_command), runner.credentials(&path)?);
        let request = Request {
            arguments,
            typed_command,
            environment: &environment,
            ..Request::new(Purpose::Run(&outputs), runner)
        };
        let file = runner.repository.unit(&path, request);
        let warn = || file.take_warnings().iter().for_each(|warning| runner.events.warning(dir, warning));
        let stack = file.stack();
        warn();
        let stack = stack?;
        let (late, early): (Vec<_>, Vec<_>) = stack.components.iter().partition(|it| it.looks_into_stacks());
        let files = file.generated_files(&stack, &early)?;

        self.withdraw(dir, &stack.components)?;
        let is_placed = self.record(dir, &early, || self.place_all(dir, &early, files, &environment))?;
        if is_placed {
            self.visit_all(&Contents::of(dir).subdirectories);
        }
        if is_placed && !late.is_empty() {
            let files = file.generated_files(&stack, &late)?;
            let is_placed = self.record(dir, &late, || self.place_all(dir, &late, files, &environment))?;
            self.visit_all(&late.iter().filter(|_| is_placed).map(|it| it.dir.clone()).collect::<Vec<_>>());
        }
        warn();
        Ok(())
    }

    /// Tells whether all went well.
    fn place_all(
        &self,
        stack_dir: &AbsPath,
        components: &[&Component],
        files: Vec<Vec<GeneratedFile>>,
        environment: &unit::Environment,
    ) -> bool {
        // One that lies inside another comes after it, on the same thread.
        let dirs: HashSet<_> = components.iter().map(|component| &component.dir).collect();
        let mut families: BTreeMap<AbsPath, Vec<_>> = BTreeMap::new();
        for (component, files) in components.iter().zip(files) {
            let outermost = component.dir.ancestors().filter(|dir| dirs.contains(dir)).last();
            families.entry(outermost.unwrap_or_else(|| component.dir.clone())).or_default().push((component, files));
        }
        let place = |(_, mut family): (_, Vec<(&&Component, Vec<GeneratedFile>)>)| {
            family.sort_by(|a, b| a.0.dir.cmp(&b.0.dir));
            family.iter().all(|(it, files)| self.absorb(&it.dir, self.place(stack_dir, it, files, environment)))
        };
        let failures = families.into_par_iter().map(place).filter(|is_placed| !is_placed).count();
        self.runner.repository.files_may_have_changed();
        failures == 0
    }

    /// Refuses a nested stack that would go on generating itself.
    fn check_nesting(&self, component: &Component, this: &Placed) -> Result<(), Diagnostic> {
        let placed = self.placed.lock();
        let around: Vec<_> = component.dir.ancestors().skip(1).filter_map(|dir| placed.get(&dir)).collect();
        let summary = if around.iter().any(|outer| outer.repeats(this)) {
            format!("The stack `{}` contains itself", component.name)
        } else if around.len() >= MAX_NESTING {
            format!("Stacks are nested more than {MAX_NESTING} deep")
        } else if around.len() > DEEP && self.deep_stacks.fetch_add(1, Ordering::Relaxed) >= MAX_DEEP_STACKS {
            format!("More than {MAX_DEEP_STACKS} stacks are nested more than {DEEP} deep")
        } else {
            return Ok(());
        };
        self.is_abandoned.store(true, Ordering::Relaxed);
        Err(Diagnostic::error(summary, component.span).help(format!("Its source is {}.", this.source_dir)))
    }

    /// Keeps a failure for the end, and tells whether there was none.
    fn absorb(&self, dir: &AbsPath, result: Result<(), Error>) -> bool {
        let errors = match result {
            Ok(()) => return true,
            Err(Error::Config(errors)) => errors,
            Err(other) => Diagnostic::error(other.to_string(), None).into(),
        };
        self.errors.lock().entry(dir.clone()).or_default().extend(errors);
        false
    }

    fn say(&self, dir: &AbsPath, level: Level, text: std::fmt::Arguments<'_>) {
        self.runner.events.message(dir, level, text);
    }
}

fn both_kinds(dir: &AbsPath) -> Error {
    Diagnostic::error(format!("{dir} holds both a {UNIT_FILE} and a {STACK_FILE}"), None)
        .help("A directory is a unit or a stack. Move one of the files.")
        .into()
}

/// What a directory holds. One that cannot be read holds nothing.
struct Contents {
    names: Vec<String>,
    /// Without links, and without those that are never entered.
    subdirectories: Vec<AbsPath>,
}

impl Contents {
    fn of(dir: &AbsPath) -> Self {
        let (mut names, mut subdirectories) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !NEVER_ENTERED.contains(&name.as_str()) {
                subdirectories.push(dir.join(&name));
            }
            names.push(name);
        }
        Self { names, subdirectories }
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|present| present == name)
    }
}

/// Whether `dir` lies in a `.terragrunt-stack`, where nothing is the user's own.
fn is_in_generated_tree(dir: &AbsPath) -> bool {
    dir.as_str().split('/').any(|name| name == STACK_DIR)
}
