//! Files in a temporary directory, evaluated with made-up outputs and programs.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Mutex;

use diag::{Diagnostic, Diagnostics, Renderer};
use paths::AbsPath;
use tempfile::TempDir;
use terrane_unit::{Environment, Outputs, Programs, Purpose, Repository, Request, Settings, UNIT_FILE, Unit};
use value::{Value, json};

/// A name that is not a file's stands for the `terragrunt.hcl` in that directory.
pub(crate) type Files<'a> = &'a [(&'a str, &'a str)];

pub(crate) struct World {
    _temp: TempDir,
    pub(crate) root: AbsPath,
    pub(crate) repository: Repository,
    /// Each program that was run, and each unit whose outputs were read.
    pub(crate) log: Mutex<Vec<String>>,
}

impl World {
    pub(crate) fn new(files: Files) -> Self {
        Self::with(files, |_| {})
    }

    pub(crate) fn with(files: Files, adjust: impl FnOnce(&mut Settings)) -> Self {
        let temp = TempDir::new().unwrap();
        let root = AbsPath::new(temp.path().canonicalize().unwrap()).unwrap();
        let mut settings = settings(&root);
        adjust(&mut settings);
        let world = Self { _temp: temp, root, repository: Repository::new(settings), log: Mutex::default() };
        files.iter().for_each(|(name, text)| world.write(name, text));
        world
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.file(name);
        fs::create_dir_all(path.dir()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn file(&self, name: &str) -> AbsPath {
        let path = self.root.join(name);
        if path.name().contains('.') || path.name() == "HEAD" { path } else { path.join(UNIT_FILE) }
    }

    pub(crate) fn unit<'a>(&'a self, name: &str, purpose: Purpose<'a>) -> Unit<'a> {
        self.repository.unit(&self.file(name), Request::new(purpose, self))
    }

    /// One member of the rendered unit, at a dotted path, as JSON; or the errors.
    pub(crate) fn render(&self, name: &str, member: &str) -> String {
        let rendered = self.unit(name, Purpose::Render(self)).render();
        self.show(rendered.map(|whole| member.split('.').fold(whole, |value, key| value.get(key).cloned().into())))
    }

    /// The inputs that `command` would give the engine, as JSON; or the errors.
    pub(crate) fn inputs(&self, name: &str, command: &str) -> String {
        let arguments = [command.to_owned()];
        let request =
            Request { arguments: &arguments, typed_command: command, ..Request::new(Purpose::Run(self), self) };
        let config = self.repository.unit(&self.file(name), request).config();
        self.show(config.map(|config| Value::object(config.inputs.entries().iter().cloned())))
    }

    /// Errors are shown as `file:line: summary. help`, a line each.
    pub(crate) fn show(&self, result: Result<Value, Diagnostics>) -> String {
        let renderer = Renderer { sources: self.repository.sources(), base: &self.root, color: false };
        let line = |error: &Diagnostic| {
            let place = error.span.and_then(|span| renderer.place(span)).unwrap_or_default();
            format!("{place}: {}. {}", error.summary, error.help.as_deref().unwrap_or_default()).trim_end().to_owned()
        };
        let mut text = String::new();
        match result {
            Ok(value) => json::write(&value, json::Style::Rendered, &mut text).unwrap(),
            Err(errors) => text = errors.iter().map(line).collect::<Vec<_>>().join("\n"),
        }
        text.replace(self.root.as_str(), "")
    }

    pub(crate) fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }
}

pub(crate) fn settings(root: &AbsPath) -> Settings {
    Settings {
        current_dir: root.clone(),
        environment: Environment::new(),
        features: BTreeMap::new(),
        download_dir: None,
        source_map: Vec::new(),
        forbidden: Vec::new(),
    }
}

/// A unit's outputs are the `outputs.json` beside it. Text that is not JSON is a state that cannot be read.
impl Outputs for World {
    fn outputs(&self, units: &[AbsPath]) -> Vec<Result<Value, Diagnostics>> {
        let read = |unit: &AbsPath| {
            self.log.lock().unwrap().push(format!("outputs {}", unit.dir().name()));
            let text = fs::read_to_string(unit.dir().join("outputs.json")).unwrap_or_else(|_| "{}".to_owned());
            json::parse(&text).map_err(|_| Diagnostic::error(text, None).into())
        };
        units.iter().map(read).collect()
    }
}

/// Every program prints its arguments, and `write NAME TEXT` also writes that file.
impl Programs for World {
    fn run(&self, command: &[&str], dir: &AbsPath, _: &Environment) -> Result<String, String> {
        self.log.lock().unwrap().push(format!("{} in {}", command.join(" "), dir.relative_to(&self.root)));
        if let ["write", name, text] = command {
            fs::write(dir.join(name), text).unwrap();
        }
        Ok(format!("{}\n", command[1..].join(" ")))
    }

    fn echo(&self, printed: &str) {
        self.log.lock().unwrap().push(format!("echo {printed:?}"));
    }
}
