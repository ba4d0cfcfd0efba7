//! Finding the directories that hold a unit or a stack.

use std::path::{Path, PathBuf};
use std::{fs, io};

use diag::{Diagnostic, Diagnostics};
use parking_lot::Mutex;
use paths::AbsPath;

use super::{Found, Search};
use crate::{CACHE_DIR, ComponentKind, STACK_FILE, UNIT_FILE, UNIT_JSON_FILE};

/// What lies at and below `root`, in the order of paths, and an error for each directory that could not be read.
pub(super) fn walk(root: &AbsPath, search: &Search) -> Result<(Vec<Found>, Diagnostics), Diagnostics> {
    let walk = Walk { search, found: Mutex::default(), unreadable: Mutex::default() };
    rayon::in_place_scope(|scope| walk.visit(root.as_path().to_owned(), scope));
    let (mut found, mut unreadable) = (walk.found.into_inner(), walk.unreadable.into_inner());
    found.sort_unstable_by(|a, b| a.dir.cmp(&b.dir));
    unreadable.sort_unstable();
    let both = |pair: &[Found]| {
        Diagnostic::error(format!("{} is both a unit and a stack", pair[0].dir), None)
            .help(format!("Move its {STACK_FILE} or its unit to a directory of its own."))
    };
    let errors: Diagnostics = found.windows(2).filter(|pair| pair[0].dir == pair[1].dir).map(both).collect();
    errors.or((found, unreadable.into_iter().map(|summary| Diagnostic::error(summary, None)).collect()))
}

struct Walk<'a> {
    search: &'a Search,
    found: Mutex<Vec<Found>>,
    unreadable: Mutex<Vec<String>>,
}

impl Walk<'_> {
    fn visit<'s>(&'s self, dir: PathBuf, scope: &rayon::Scope<'s>) {
        match self.list(&dir, scope) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                self.unreadable.lock().push(format!("Cannot look for units in {}: {error}", dir.display()));
            }
            _ => {}
        }
    }

    fn list<'s>(&'s self, dir: &Path, scope: &rayon::Scope<'s>) -> io::Result<()> {
        let custom_name = self.search.config_name.as_deref();
        let (mut has_default, mut has_custom, mut has_stack) = (false, false, false);
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            if kind.is_dir() || kind.is_symlink() && self.search.follows_links && leads_onward(&entry.path()) {
                if self.enters(name.as_encoded_bytes()) {
                    let path = dir.join(name);
                    scope.spawn(move |scope| self.visit(path, scope));
                }
            } else {
                has_default |= name == UNIT_FILE;
                has_stack |= name == STACK_FILE;
                has_custom |= name != STACK_FILE && custom_name.is_some_and(|custom| name == custom);
            }
        }
        // Terragrunt's queue prefers `terragrunt.hcl` to its JSON form.
        let custom_name = custom_name.filter(|&name| has_custom && !(has_default && name == UNIT_JSON_FILE));
        let unit = custom_name.or(has_default.then_some(UNIT_FILE)).map(|name| (ComponentKind::Unit, name));
        for (kind, name) in unit.into_iter().chain(has_stack.then_some((ComponentKind::Stack, STACK_FILE))) {
            let dir = AbsPath::new(dir)?;
            self.found.lock().push(Found { kind, file: dir.join(name), dir });
        }
        Ok(())
    }

    fn enters(&self, name: &[u8]) -> bool {
        !name.starts_with(b".")
            || !self.search.skips_hidden && ![".git", ".terraform", CACHE_DIR].iter().any(|it| it.as_bytes() == name)
    }
}

/// Whether a symbolic link leads to a directory that the way to the link has not been through.
fn leads_onward(link: &Path) -> bool {
    let is_above =
        |target: &Path| link.ancestors().skip(1).any(|dir| dir.canonicalize().is_ok_and(|dir| dir.starts_with(target)));
    link.canonicalize().is_ok_and(|target| target.is_dir() && !is_above(&target))
}
