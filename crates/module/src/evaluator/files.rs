use std::io;
use std::sync::Arc;

use diag::{Diagnostics, Sources};
use eval::{Files, RegexCache};
use paths::AbsPath;
use syntax::Expr;

use crate::{Loader, Root};

/// The disk as functions see it: the engine runs in the root module's directory.
#[derive(Clone, Copy)]
pub(super) struct RootFiles<'a> {
    pub(super) loader: &'a Loader,
    pub(super) root: &'a Root,
}

impl Files for RootFiles<'_> {
    fn base_dir(&self) -> AbsPath {
        self.root.dir.clone()
    }

    fn current_dir(&self) -> io::Result<AbsPath> {
        Ok(self.base_dir())
    }

    fn sources(&self) -> &Sources {
        self.loader.sources()
    }

    fn regexes(&self) -> &RegexCache {
        &self.loader.regexes
    }

    fn template(
        &self,
        path: &AbsPath,
        parse: &dyn Fn() -> Result<Arc<Expr>, Diagnostics>,
    ) -> Result<Arc<Expr>, Diagnostics> {
        self.loader.templates.once(path, parse)
    }
}
