//! Where a change would affect a unit, for a program that watches paths.

use std::sync::Arc;

use module::{Calls, Loader};
use paths::AbsPath;

use super::affected::{module_dir, module_root, named_files};
use super::{Discovery, out_of_sight};
use crate::{Read, STACK_DIR};

/// Both are sorted. It errs on the side of too much.
#[derive(Default)]
pub struct Footprint {
    /// They need not exist.
    pub files: Vec<AbsPath>,
    /// With all that is below them.
    pub dirs: Vec<AbsPath>,
}

impl Discovery<'_> {
    /// One for each of `nodes`. A generated unit may come from anywhere below `top`.
    pub fn footprints(&mut self, nodes: &[usize], top: &AbsPath) -> Vec<Footprint> {
        let loader = Loader::new(Arc::default());
        self.ask(nodes, |found, unit| {
            let (unit, mut files, mut dirs) = (unit.for_its_reads(), Vec::new(), vec![found.dir.clone()]);
            for read in unit.reads() {
                match read {
                    Read::File(path) | Read::Probe(path) => files.push(path),
                    Read::Listing(path) => dirs.push(path),
                    _ => {}
                }
            }
            let mut unseen = out_of_sight::behind_outputs(&unit);
            let terraform = unit.terraform()?.unwrap_or_default();
            // The other words of a hook are not paths, and may be secrets.
            files.extend(named_files(&terraform, &found.dir).filter(|path| path.as_path().is_file()));
            if let Some(dir) = module_dir(&terraform, &found.dir) {
                let tree = loader.tree(module_root(&dir, &unit, &loader), Calls::Local);
                dirs.extend(tree.iter().flat_map(|tree| tree.nodes()).map(|node| node.module.dir.clone()).chain([dir]));
                unseen.extend(tree.iter().flat_map(|tree| out_of_sight::in_modules(tree, &unit)));
            }
            for path in unseen {
                if path.as_path().is_dir() { &mut dirs } else { &mut files }.push(path);
            }
            dirs.extend(found.dir.ancestors().any(|dir| dir.name() == STACK_DIR).then(|| top.clone()));
            dirs.sort();
            dirs.dedup();
            files.retain(|file| !dirs.iter().any(|dir| file.is_within(dir) && dir.is_within(top)));
            files.sort();
            files.dedup();
            Ok(Footprint { files, dirs })
        })
    }
}
