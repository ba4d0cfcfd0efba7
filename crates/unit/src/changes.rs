//! Which changed file, if any, bears on a path that an evaluation used.

use std::collections::BTreeMap;

use eval::FileKind;
use paths::AbsPath;
use rustc_hash::FxHashMap;
use source::{Change, ChangeKind};

use crate::table::Table;
use crate::{Read, STACK_FILE, UNIT_FILE, UNIT_JSON_FILE};

/// What differs between two commits.
pub struct Changes {
    by_path: BTreeMap<AbsPath, Change>,
    /// A changed file of each directory that holds a module, unit or stack, from it or from a plain one below it.
    by_owner: FxHashMap<AbsPath, AbsPath>,
    /// An added or removed entry of each directory that has any.
    by_parent: FxHashMap<AbsPath, AbsPath>,
    resolved: Table<AbsPath, Resolved>,
    linked: Table<AbsPath, Option<AbsPath>>,
}

#[derive(Clone)]
struct Resolved {
    real: AbsPath,
    /// A changed link or submodule on the way there.
    changed_step: Option<AbsPath>,
}

impl Changes {
    pub fn new(changes: Vec<Change>) -> Self {
        let (mut by_owner, mut by_parent, mut owners) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for Change { path, kind, is_dir } in &changes {
            if *kind != ChangeKind::Modified {
                by_parent.entry(path.dir()).or_insert_with(|| path.clone());
            }
            let mut above = path.ancestors().skip(1).filter(|_| !is_dir);
            let is_owner = |dir: &AbsPath| {
                is_configuration(path.name()) || *owners.entry(dir.clone()).or_insert_with(|| holds_configuration(dir))
            };
            if let Some(owner) = above.find(is_owner) {
                by_owner.entry(owner).or_insert_with(|| path.clone());
            }
        }
        let by_path = changes.into_iter().map(|change| (change.path.clone(), change)).collect();
        Self { by_path, by_owner, by_parent, resolved: Table::default(), linked: Table::default() }
    }

    /// The directories within `root` that were units, and are none now.
    pub fn removed_units(&self, root: &AbsPath) -> Vec<AbsPath> {
        let real_root = self.resolve(root).real;
        let is_gone = |change: &&Change| {
            change.kind == ChangeKind::Removed
                && matches!(change.path.name(), UNIT_FILE | UNIT_JSON_FILE | STACK_FILE)
                && change.path.is_within(&real_root)
                && !change.path.as_path().exists()
        };
        self.by_path
            .values()
            .filter(is_gone)
            .map(|change| root.join(&change.path.dir().relative_to(&real_root)))
            .collect()
    }

    pub(crate) fn bearing_on(&self, read: &Read) -> Option<AbsPath> {
        let (Read::File(path) | Read::Probe(path) | Read::Listing(path)) = read else { return None };
        let Resolved { real, changed_step } = self.resolve(path);
        changed_step.or_else(|| match (read, self.by_path.get(&real)) {
            (Read::Listing(_), _) => self.by_parent.get(&real).cloned(),
            (Read::Probe(_), Some(change)) if change.kind == ChangeKind::Modified => None,
            (_, change) => change.map(|_| real),
        })
    }

    /// A changed file that belongs to the module, unit or stack in `dir`, and not to another below it.
    pub(crate) fn owned_by(&self, dir: &AbsPath) -> Option<AbsPath> {
        let Resolved { real, changed_step } = self.resolve(dir);
        changed_step.or_else(|| self.by_owner.get(&real).cloned()).or_else(|| self.behind_links(&real))
    }

    /// A changed file that a symbolic link directly in `dir` leads to.
    fn behind_links(&self, dir: &AbsPath) -> Option<AbsPath> {
        if let Some(known) = self.linked.get(dir) {
            return known;
        }
        let entries = dir.as_path().read_dir().into_iter().flatten().flatten();
        let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let changed = links.filter_map(|link| self.within(&dir.join(link.file_name().to_str()?))).min();
        self.linked.insert(dir.clone(), changed.clone());
        changed
    }

    /// A changed file at `path` or anywhere below it.
    pub(crate) fn within(&self, path: &AbsPath) -> Option<AbsPath> {
        let Resolved { real, changed_step } = self.resolve(path);
        let after =
            self.by_path.range(real.clone()..).take_while(|(other, _)| other.as_str().starts_with(real.as_str()));
        changed_step.or_else(|| {
            after
                .filter(|(other, change)| other.is_within(&real) && !change.is_dir)
                .map(|(other, _)| other.clone())
                .next()
        })
    }

    fn resolve(&self, path: &AbsPath) -> Resolved {
        if let Some(known) = self.resolved.get(path) {
            return known;
        }
        let Some(parent) = path.parent() else { return Resolved { real: path.clone(), changed_step: None } };
        let above = self.resolve(&parent);
        let here = above.real.join(path.name());
        let target =
            here.as_path().is_symlink().then(|| AbsPath::new(here.as_path().canonicalize().ok()?).ok()).flatten();
        let has_changed = |step: &AbsPath| self.by_path.get(step).is_some_and(|change| !change.is_dir);
        // To git, a submodule is one file, which is a directory here.
        let changed_step = (above.changed_step).or_else(|| Some(above.real).filter(has_changed)).or_else(|| {
            Some(here.clone()).filter(|here| has_changed(here) && (target.is_some() || here.as_path().is_dir()))
        });
        let resolved = Resolved { real: target.unwrap_or(here), changed_step };
        self.resolved.insert(path.clone(), resolved.clone());
        resolved
    }
}

fn holds_configuration(dir: &AbsPath) -> bool {
    FileKind::within(dir).is_ok_and(|entries| entries.iter().any(|(name, _)| is_configuration(name)))
}

fn is_configuration(name: &str) -> bool {
    let native = name.strip_suffix(".json").unwrap_or(name);
    native.ends_with(".tf") || native.ends_with(".tofu") || native == UNIT_FILE || native == STACK_FILE
}
