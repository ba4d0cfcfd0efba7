//! Whether a withdrawn unit may still have state. No backend is asked: one that is not local counts as holding some.

use std::fs::File;

use diag::{Diagnostic, Sources};
use paths::AbsPath;
use source::Source;
use state::{Backend, Snapshot};
use unit::{CACHE_DIR, Purpose, Request, STACK_DIR, UNIT_FILE, UNIT_JSON_FILE, Unit};

use super::Generation;
use super::withdraw::disabled;
use crate::workdir::seed::is_state;
use crate::{backend, files};

enum Remains {
    File(AbsPath),
    Backend(String),
    /// The configuration no longer evaluates.
    Unknown,
}

impl Generation<'_> {
    /// Warns, once, if the unit in `dir` may still have state, and tells whether it may.
    pub(super) fn report_remains(&self, dir: &AbsPath) -> bool {
        let configs = [UNIT_JSON_FILE, UNIT_FILE].map(|name| dir.join(name));
        let config = configs.iter().flat_map(|it| [it.clone(), disabled(it)]).find(|it| it.as_path().is_file());
        let unit = config.map(|it| self.runner.repository.unit(&it, Request::new(Purpose::Locate, self.runner)));
        let on_disk = on_disk(dir).or_else(|| on_disk(&self.working_dirs(dir, unit.as_ref())?));
        let Some(remains) = on_disk.or_else(|| configured(dir, &unit?)) else { return false };
        if self.reported.lock().insert(dir.clone()) {
            let evidence = match remains {
                Remains::File(path) => format!("still has state in {path}"),
                Remains::Backend(kind) => format!("may still have state in its `{kind}` backend"),
                Remains::Unknown => "may still have state: its backend cannot be worked out".to_owned(),
            };
            let name = dir.relative_to(self.selection.top);
            let warning =
                Diagnostic::warning(format!("The unit {name} is no longer in its stack, but {evidence}"), None);
            let help =
                "It will not be run. Put its block back to destroy it, or move its state; then delete the directory.";
            self.runner.events.warning(dir, &warning.help(help));
        }
        true
    }

    /// Where the unit's working directories are, if a download directory was chosen for it.
    fn working_dirs(&self, dir: &AbsPath, unit: Option<&Unit>) -> Option<AbsPath> {
        let own = || Some(dir.join(&unit?.options().ok()?.download_dir.filter(|it| !it.is_empty())?));
        let download_dir = self.runner.repository.settings().download_dir.clone().or_else(own)?;
        Some(Source::parse(".", dir).ok()?.working_dir(dir, &download_dir).root.dir())
    }
}

/// A state in or below `dir`, or a backend that `init` has set up there. Other units are not entered.
fn on_disk(dir: &AbsPath) -> Option<Remains> {
    let is_cached = dir.as_str().contains(CACHE_DIR);
    files::list(dir).unwrap_or_default().into_iter().find_map(|(name, kind)| {
        let path = dir.join(&name);
        match name.as_str() {
            ".terraform" => in_backend(&Backend::initialized_in(&path).ok()??, dir),
            ".git" | STACK_DIR => None,
            _ if kind.is_dir() => {
                (is_cached || name == CACHE_DIR || !path.join(UNIT_FILE).as_path().exists()).then(|| on_disk(&path))?
            }
            _ => (!name.ends_with(".backup") && is_state(&path)).then(|| in_file(path))?,
        }
    })
}

fn configured(dir: &AbsPath, unit: &Unit) -> Option<Remains> {
    let (Ok(remote_state), Ok(generated)) = (unit.remote_state(), unit.generate()) else {
        return Some(Remains::Unknown);
    };
    if let Some(remote_state) = remote_state {
        return in_backend(&backend::for_engine(&remote_state), dir);
    }
    let own_code = files::list(dir).unwrap_or_default().into_iter().filter(|(name, _)| module::is_module_file(name));
    let own_code = own_code.filter_map(|(name, _)| std::fs::read_to_string(dir.join(&name)).ok());
    let generated = generated.into_iter().filter(|block| !block.disable).map(|block| block.contents);
    generated.chain(own_code).find_map(|code| declared_backend(&code)).map(Remains::Backend)
}

/// The kind of the backend that `code` declares, unless it is `local`.
fn declared_backend(code: &str) -> Option<String> {
    let (body, _) = syntax::parse(&Sources::default().add("", code));
    let mut blocks = body.blocks_of("terraform").flat_map(|block| &block.body.blocks);
    blocks.find_map(|block| match block.kind.text.as_str() {
        "cloud" => Some("cloud".to_owned()),
        "backend" => block.labels.first().map(|label| label.text.to_string()).filter(|kind| kind != "local"),
        _ => None,
    })
}

fn in_backend(backend: &Backend, working_dir: &AbsPath) -> Option<Remains> {
    match (backend.kind == "local").then(|| backend.local_file(working_dir, "default")) {
        Some(Ok(path)) => in_file(path),
        _ => Some(Remains::Backend(backend.kind.clone())),
    }
}

/// A state that cannot be understood may hold anything.
fn in_file(path: AbsPath) -> Option<Remains> {
    let file = files::if_present(File::open(&path)).transpose()?;
    let is_blank = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() == 0);
    let is_empty = file.is_ok_and(|file| is_blank(&file) || Snapshot::read(file).is_ok_and(|state| state.is_empty()));
    (!is_empty).then_some(Remains::File(path))
}
