//! Files in a temporary directory, and what the linter says of them.

use std::fs;

use paths::AbsPath;
use tempfile::TempDir;
use terrane_lint::{Context, Flags, Linter, Report, Target, module_directories};

pub(crate) struct Files {
    pub(crate) root: AbsPath,
    _temp: TempDir,
}

impl Files {
    /// The text is that of main.tf up to a line `-- PATH`, which starts another file. The common indent is removed.
    pub(crate) fn new(text: &str) -> Self {
        let temp = TempDir::new().unwrap();
        let files = Self { root: AbsPath::new(temp.path().canonicalize().unwrap()).unwrap(), _temp: temp };
        let text = dedent(text);
        let text = if text.starts_with("-- ") { format!("\n{text}") } else { format!("\n-- main.tf\n{text}") };
        for file in text.trim_end_matches('\n').split("\n-- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap_or((file, ""));
            files.write(name, &format!("{text}\n"));
        }
        files
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.dir()).unwrap();
        fs::write(&path, text).unwrap();
        #[cfg(unix)]
        if text.starts_with("#!") {
            fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        }
    }

    pub(crate) fn linter(&self, flags: Flags) -> Linter {
        let environment = [
            ("PATH".to_owned(), std::env::var("PATH").unwrap()),
            ("HOME".to_owned(), self.root.join("home").to_string()),
        ];
        let context =
            Context { sources: Default::default(), start_dir: self.root.clone(), environment: environment.into() };
        Linter::new(context, flags)
    }

    /// Lints every directory when `flags` lets them inherit a config, and else the top one.
    pub(crate) fn lint(&self, flags: Flags) -> (Report, Linter) {
        let dirs =
            if flags.inherits_config { module_directories(&self.root).unwrap() } else { vec![self.root.clone()] };
        let linter = self.linter(flags);
        (linter.lint(dirs.into_iter().map(Target::Directory).collect()), linter)
    }

    /// A line for each issue, with its place and rule, and then for each error.
    pub(crate) fn summary(&self, flags: Flags) -> String {
        let (report, linter) = self.lint(flags);
        let issues =
            report.issues.iter().map(|it| format!("{} {}\n", it.place, it.rule.trim_start_matches("terraform_")));
        let errors = report.errors.iter().map(|error| {
            let renderer = diag::Renderer { sources: &linter.context.sources, base: &self.root, color: false };
            let place = error.span.and_then(|span| renderer.place(span)).map(|place| place + " ");
            format!("{}{:?}: {}\n", place.unwrap_or_default(), error.severity, error.summary)
        });
        issues.chain(errors).collect::<String>().replace(self.root.as_str(), "ROOT")
    }
}

pub(crate) fn only(rules: &str) -> Flags {
    Flags { only: rules.split(' ').map(|rule| format!("terraform_{rule}")).collect(), ..Flags::default() }
}

#[track_caller]
pub(crate) fn check(flags: Flags, files: &str, expected: &str) {
    assert_eq!(Files::new(files).summary(flags), dedent(expected));
}

/// Without the common indent and the blank lines around it. Each line has its end.
pub(crate) fn dedent(text: &str) -> String {
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let indent = filled.map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    text.trim_start_matches('\n').trim_end().lines().flat_map(|line| [line.get(indent..).unwrap_or(""), "\n"]).collect()
}
