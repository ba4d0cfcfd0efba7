//! Whether `init` is needed. A successful one leaves a fingerprint of all that it depends on and all that it wrote.

use std::collections::BTreeSet;
use std::fs;

use diag::Span;
use module::File;
use paths::AbsPath;
use syntax::{Block, ExprKind};
use unit::Environment;

use crate::extra_arguments::argument_variables;
use crate::files::{self, At, Fingerprint};
use crate::job::Job;
use crate::module::{Module, label};
use crate::workdir::{INIT_MARKER, LOCK_FILE};
use crate::{Arguments, Error};

/// In the engine's data directory, so that deleting that asks for another `init`.
pub(crate) const FINGERPRINT_FILE: &str = "terrane-init";
/// Comes before the fingerprint, and may be missing. With another, `init` is needed.
const VERSION: &str = "v1 ";
/// Follows the fingerprint after `init -backend=false`.
const NO_BACKEND: &str = " without the backend";

pub(crate) struct Init<'a> {
    pub job: &'a Job<'a>,
    pub dir: &'a AbsPath,
    /// That of the command which is to run.
    pub environment: &'a Environment,
}

impl Init<'_> {
    pub(crate) fn is_needed(&self, module: &Module, command: &str) -> Result<bool, Error> {
        let Some(recorded) = files::read(&self.data_dir().join(FINGERPRINT_FILE))? else { return Ok(true) };
        let needs_backend = !matches!(command, "validate" | "test" | "fmt" | "get" | "providers");
        let recorded = recorded.strip_prefix(VERSION.as_bytes()).unwrap_or(&recorded);
        let recorded = recorded.strip_suffix(NO_BACKEND.as_bytes()).filter(|_| !needs_backend).unwrap_or(recorded);
        Ok(self.dir.join(INIT_MARKER).as_path().exists() || self.fingerprint(module)?.as_bytes() != recorded)
    }

    /// An `init` that fails may leave things half done.
    pub(crate) fn begin(&self) -> Result<(), Error> {
        files::remove(&self.data_dir().join(FINGERPRINT_FILE))
    }

    /// Called after the hooks of `init`, which may have changed the module. One that left modules out, or whose hooks had
    /// a mock, does not count.
    pub(crate) fn finish(&self, arguments: &Arguments) -> Result<(), Error> {
        if arguments.switch("-get") == Some(false) || self.job.gives_mock_to_hook_of("init") {
            return Ok(());
        }
        let data_dir = self.data_dir();
        fs::create_dir_all(&data_dir).at("create", &data_dir)?;
        let note = if arguments.switch("-backend") == Some(false) { NO_BACKEND } else { "" };
        let fingerprint = format!("{VERSION}{}{note}", self.fingerprint(&Module::read(self.dir, self.job)?)?);
        files::write(&data_dir.join(FINGERPRINT_FILE), fingerprint.as_bytes())?;
        files::remove(&self.dir.join(INIT_MARKER))
    }

    fn data_dir(&self) -> AbsPath {
        self.job.data_dir(self.environment, self.dir)
    }

    fn fingerprint(&self, module: &Module) -> Result<String, Error> {
        let mut tree = Tree::default();
        tree.add(self.dir, module, self.job)?;
        let mut fingerprint = if tree.uses_variables { self.with_variables(tree.all_text)? } else { tree.declarations };
        fingerprint.add(&self.job.engine);
        for provider in &tree.providers {
            fingerprint.add(provider);
        }
        for name in argument_variables("init") {
            fingerprint.add(self.job.variable(self.environment, &name).unwrap_or_default());
        }
        for word in self.job.complete(&Arguments::new(["init"])).to_vec() {
            let setting = word.strip_prefix("-backend-config=").unwrap_or(&word);
            if !setting.contains('=') && self.dir.join(setting).as_path().is_file() {
                fingerprint.add_file(&self.dir.join(setting))?;
            }
            fingerprint.add(word);
        }
        let (tests, data_dir) = (self.dir.join("tests"), self.data_dir());
        add_files(self.dir, |name| name.contains(".tftest.") || name.contains(".tofutest."), &mut fingerprint)?;
        add_files(&tests, |name| name.ends_with(".hcl"), &mut fingerprint)?;
        // These show when Terragrunt, or the user, has run an `init` since.
        for path in
            [self.dir.join(LOCK_FILE), data_dir.join("terraform.tfstate"), data_dir.join("modules/modules.json")]
        {
            fingerprint.add_file(&path)?;
        }
        add_providers(&data_dir.join("providers"), 5, &mut fingerprint)?;
        Ok(fingerprint.text())
    }

    /// OpenTofu lets sources and backends use variables, and then any value may matter.
    fn with_variables(&self, mut fingerprint: Fingerprint) -> Result<Fingerprint, Error> {
        let all = self.job.runner.environment().iter().chain(self.environment);
        for (name, value) in all.filter(|(name, _)| name.starts_with("TF_VAR_")) {
            fingerprint.add(name).add(value);
        }
        add_files(self.dir, |name| name.ends_with(".tfvars") || name.ends_with(".tfvars.json"), &mut fingerprint)?;
        Ok(fingerprint)
    }
}

fn add_files(dir: &AbsPath, matters: impl Fn(&str) -> bool, fingerprint: &mut Fingerprint) -> Result<(), Error> {
    for (name, _) in files::list(dir)?.into_iter().filter(|(name, kind)| !kind.is_dir() && matters(name)) {
        fingerprint.add_file(&dir.join(&name))?;
    }
    Ok(())
}

/// Adds the `host/namespace/name/version/platform` of each provider that is there. A link into an emptied cache is not.
fn add_providers(dir: &AbsPath, levels: u8, fingerprint: &mut Fingerprint) -> Result<(), Error> {
    for (name, _) in files::list(dir)? {
        let path = dir.join(&name);
        if levels > 1 {
            add_providers(&path, levels - 1, fingerprint)?;
        } else if path.as_path().is_dir() {
            fingerprint.add(path.as_str());
        }
    }
    Ok(())
}

/// What `init` reads in a module and in the local modules that it calls. A remote one is fixed by its address.
#[derive(Default)]
struct Tree {
    visited: BTreeSet<std::path::PathBuf>,
    declarations: Fingerprint,
    /// Those that resources imply. One more resource of a known provider needs no `init`.
    providers: BTreeSet<String>,
    uses_variables: bool,
    all_text: Fingerprint,
}

impl Tree {
    fn add(&mut self, dir: &AbsPath, module: &Module, job: &Job<'_>) -> Result<(), Error> {
        for file in &module.files {
            self.all_text.add(&*file.source.text);
            if file.syntax_errors.has_errors() || file.is_json() {
                self.declare(&file.source.text);
            }
            for block in &file.blocks {
                self.add_block(file, block);
                if block.kind.text == "module"
                    && let Some(ExprKind::String(source)) =
                        block.body.attribute("source").map(|source| &source.value.kind)
                    && ["./", "../", "/"].iter().any(|start| source.starts_with(start))
                    && let called = dir.join(source)
                    && fs::canonicalize(&called).is_ok_and(|real| self.visited.insert(real))
                {
                    self.add(&called, &Module::read(&called, job)?, job)?;
                }
            }
        }
        Ok(())
    }

    fn add_block(&mut self, file: &File, block: &Block) {
        let text = |span: Span| file.source.text.get(span.range()).unwrap_or_default();
        let attribute = |name| block.body.attribute(name).map_or("", |attribute| text(attribute.value.span));
        match &*block.kind.text {
            "terraform" => self.declare(text(block.span())),
            "module" => [label(block), attribute("source"), attribute("version")]
                .into_iter()
                .for_each(|text| self.declare(text)),
            "provider" => self.providers.extend([label(block), attribute("version")].map(str::to_owned)),
            "resource" | "data" | "ephemeral" | "action" => {
                let implied = label(block).split('_').next().unwrap_or_default();
                self.providers.extend([implied, attribute("provider")].map(str::to_owned));
            }
            "import" => self.providers.extend([attribute("to"), attribute("provider")].map(str::to_owned)),
            "check" => block.body.blocks.iter().for_each(|nested| self.add_block(file, nested)),
            _ => {}
        }
    }

    fn declare(&mut self, text: &str) {
        self.uses_variables |= text.contains("var.") || text.contains("local.");
        self.declarations.add(text);
    }
}
