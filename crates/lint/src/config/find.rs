//! Which config a directory has.

use std::sync::Arc;

use diag::{Diagnostics, Sources};
use parking_lot::Mutex;
use paths::AbsPath;
use rustc_hash::FxHashMap;

use super::{Config, Flags};
use crate::Context;

const NAMES: [&str; 2] = [".tflint.hcl", ".tflint.json"];

/// Each config is read once. The key `None` stands for having no file.
#[derive(Default)]
pub(crate) struct Configs(Mutex<FxHashMap<Option<AbsPath>, Loaded>>);

type Loaded = Result<Arc<Config>, Diagnostics>;

pub(crate) struct Found {
    pub(crate) config: Arc<Config>,
    /// What the config's paths are relative to: the directory that is linted, or the one above that lends its config.
    pub(crate) base: AbsPath,
}

impl Configs {
    pub(crate) fn find(&self, dir: &AbsPath, context: &Context, flags: &Flags) -> Result<Found, Diagnostics> {
        let named = flags.config.as_deref().or_else(|| context.variable("TFLINT_CONFIG_FILE"));
        let names = named.as_ref().map_or(&NAMES[..], std::slice::from_ref);
        let file_in = |dir: &AbsPath| names.iter().map(|name| dir.join(name)).find(|path| path.as_path().exists());
        let home = context.home();
        // The file in the home directory is every directory's own, wherever that lies.
        let above = dir.ancestors().skip(1).filter(|it| flags.inherits_config && Some(it) != home.as_ref());
        let nearest = std::iter::once(dir.clone()).chain(above).find_map(|base| Some((Some(file_in(&base)?), base)));
        let (path, base) = nearest.unwrap_or_else(|| match named {
            Some(name) => (Some(dir.join(name)), dir.clone()),
            None => (home.as_ref().and_then(file_in), dir.clone()),
        });
        let mut configs = self.0.lock();
        let config = configs.entry(path).or_insert_with_key(|path| load(path.as_ref(), flags, &context.sources));
        Ok(Found { config: config.clone()?, base })
    }
}

fn load(path: Option<&AbsPath>, flags: &Flags, sources: &Sources) -> Loaded {
    let read = |path: &AbsPath| module::read_text(path).map(|text| sources.add(path.as_str(), text));
    Config::new(path.map(read).transpose()?.as_deref(), flags, sources).map(Arc::new)
}
