//! The disk as the standard functions see it: cached, and with every read recorded.

use std::io;
use std::sync::Arc;

use diag::{Diagnostics, Sources};
use eval::{FileKind, Files, Hash, Listing, RegexCache};
use paths::AbsPath;
use syntax::Expr;
use value::SmolStr;

use crate::Read;
use crate::scope::FileScope;

impl Files for FileScope<'_> {
    fn base_dir(&self) -> AbsPath {
        self.file().dir.clone()
    }

    fn current_dir(&self) -> io::Result<AbsPath> {
        Ok(self.unit.repository.settings().current_dir.clone())
    }

    fn home_dir(&self) -> Option<AbsPath> {
        AbsPath::new(self.unit.variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" })?).ok()
    }

    fn read(&self, path: &AbsPath) -> io::Result<Arc<[u8]>> {
        self.unit.record(Read::File(path.clone()));
        self.unit.repository.disk.read(path)
    }

    fn digest(&self, function: &'static str, path: &AbsPath, hash: Hash<'_>) -> io::Result<SmolStr> {
        self.unit.record(Read::File(path.clone()));
        self.unit.repository.disk.digest(function, path, hash)
    }

    fn kind(&self, path: &AbsPath) -> io::Result<Option<FileKind>> {
        self.unit.record(Read::Probe(path.clone()));
        self.unit.repository.disk.kind_or_error(path)
    }

    fn list(&self, dir: &AbsPath) -> io::Result<Listing> {
        self.unit.record(Read::Listing(dir.clone()));
        self.unit.repository.disk.list(dir)
    }

    fn sources(&self) -> &Sources {
        self.unit.repository.sources()
    }

    fn regexes(&self) -> &RegexCache {
        &self.unit.repository.regexes
    }

    fn derived(
        &self,
        function: &'static str,
        path: &AbsPath,
        bytes: &Arc<[u8]>,
        make: &dyn Fn() -> Option<SmolStr>,
    ) -> Option<SmolStr> {
        self.unit.repository.texts.entry(&function).get(path, bytes, make)
    }

    fn template(
        &self,
        path: &AbsPath,
        parse: &dyn Fn() -> Result<Arc<Expr>, Diagnostics>,
    ) -> Result<Arc<Expr>, Diagnostics> {
        let repository = self.unit.repository;
        repository.disk.read(path).map_or_else(|_| parse(), |bytes| repository.templates.get(path, &bytes, parse))
    }

    fn saw_volatile(&self) {
        self.unit.record(Read::Volatile);
    }
}
