//! A repository in a temporary directory, and the binary run in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex::Regex;
use tempfile::TempDir;

pub(crate) struct Repo {
    /// Holds `repo` and `home`.
    temp: TempDir,
}

impl Repo {
    /// Writes `files`: see [`Repo::write`].
    pub(crate) fn new(files: &str) -> Self {
        let repo = Self { temp: TempDir::new_in(std::env::temp_dir().canonicalize().unwrap()).unwrap() };
        fs::create_dir(repo.path("")).unwrap();
        fs::create_dir(repo.temp.path().join("home")).unwrap();
        repo.write(files);
        repo
    }

    /// A checkout of `examples/`, with its files committed on `main`.
    #[cfg(unix)]
    pub(crate) fn example() -> Self {
        let repo = Self::new("");
        let copy = format!("-R '{}/../../examples/.' .", env!("CARGO_MANIFEST_DIR"));
        repo.finish(repo.command_of("cp".as_ref(), "", &copy), "").exits(0);
        for line in ["init -q -b main", "clean -qffdX", "add .", "commit -qm Start"] {
            repo.git("", line);
        }
        repo
    }

    /// Each line `-- PATH` starts a file, which holds the lines up to the next. The common indent is removed, and a
    /// file that starts with `#!` is executable.
    pub(crate) fn write(&self, files: &str) {
        for file in format!("\n{}", dedent(files)).split("\n-- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap_or((file, ""));
            let path = self.path(name.trim());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            let text = if text.trim().is_empty() { String::new() } else { format!("{}\n", text.trim_end()) };
            fs::write(&path, &text).unwrap();
            #[cfg(unix)]
            if text.starts_with("#!") {
                fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
            }
        }
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.temp.path().join("repo").join(path)
    }

    /// The text of a file, masked as output is.
    pub(crate) fn read(&self, path: &str) -> String {
        self.mask(&fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}")))
    }

    /// Runs `terrane` at the root. `line` is split at spaces outside `'…'`, and may start with `NAME=value` variables.
    pub(crate) fn run(&self, line: &str) -> Output {
        self.run_in("", line)
    }

    pub(crate) fn run_in(&self, dir: &str, line: &str) -> Output {
        self.finish(self.command(dir, line), "")
    }

    pub(crate) fn run_with_input(&self, line: &str, input: &str) -> Output {
        self.finish(self.command("", line), input)
    }

    pub(crate) fn git(&self, dir: &str, line: &str) {
        let line = format!("-c user.name=t -c user.email=t@example.com {line}");
        self.finish(self.command_of("git".as_ref(), dir, &line), "").exits(0);
    }

    /// The process, not yet started. Of the tests' own environment it sees only `PATH`.
    pub(crate) fn command(&self, dir: &str, line: &str) -> Command {
        self.command_of(Path::new(env!("CARGO_BIN_EXE_terrane")), dir, line)
    }

    /// As [`Self::command_of`], for a program that looks for `terrane` on `PATH`.
    #[cfg(unix)]
    pub(crate) fn command_with_terrane(&self, program: &str, dir: &str, line: &str) -> Command {
        let mut command = self.command_of(program.as_ref(), dir, line);
        let own = Path::new(env!("CARGO_BIN_EXE_terrane")).parent().unwrap();
        command.env("PATH", format!("{}:{}", own.display(), std::env::var("PATH").unwrap()));
        command
    }

    pub(crate) fn command_of(&self, program: &Path, dir: &str, line: &str) -> Command {
        static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:[^\s']|'[^']*')+").unwrap());
        let mut words = WORD.find_iter(line).map(|word| word.as_str().replace('\'', "")).peekable();
        let mut command = Command::new(program);
        command.current_dir(self.path(dir)).env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.temp.path().join("home")).env("CHECKPOINT_DISABLE", "1");
        while let Some(word) = words.next_if(|word| word.starts_with(char::is_uppercase) && word.contains('=')) {
            let (name, value) = word.split_once('=').unwrap();
            command.env(name, value);
        }
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn finish(&self, mut command: Command, input: &str) -> Output {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program need not read its input.
            scope.spawn(move || drop(stdin.write_all(input.as_bytes())));
            child.wait_with_output().unwrap()
        });
        Output { status: output.status.code(), stdout: self.mask(&output.stdout), stderr: self.mask(&output.stderr) }
    }

    /// The repository becomes `[ROOT]`, a date with a time `[TIME]`, and the time that starts a log line nothing.
    fn mask(&self, bytes: &[u8]) -> String {
        static CLOCK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^\d\d:\d\d:\d\d\.\d{3} ").unwrap());
        static TIME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)").unwrap());
        let text = String::from_utf8_lossy(bytes).replace(self.temp.path().join("repo").to_str().unwrap(), "[ROOT]");
        TIME.replace_all(&CLOCK.replace_all(&text, ""), "[TIME]").into_owned()
    }
}

pub(crate) struct Output {
    /// `None` after a signal.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Output {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// Succeeded, and standard output is `expected` but for the indent and the blank lines around it.
    #[track_caller]
    pub(crate) fn prints(self, expected: &str) -> Self {
        let (printed, expected) = (self.stdout.trim_matches('\n'), dedent(expected));
        assert!(printed == expected, "{self}--- expected on stdout\n{expected}");
        self.exits(0)
    }

    /// Exited with 1, and standard error holds `part`.
    #[track_caller]
    pub(crate) fn fails_with(self, part: &str) -> Self {
        self.exits(1).logs(part)
    }

    /// Standard error holds `part`.
    #[track_caller]
    pub(crate) fn logs(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "{self}--- expected in stderr\n{part}");
        self
    }

    /// Standard output holds `part`.
    #[track_caller]
    pub(crate) fn shows(self, part: &str) -> Self {
        assert!(self.stdout.contains(part), "{self}--- expected in stdout\n{part}");
        self
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\n--- status {:?}\n--- stdout\n{}--- stderr\n{}", self.status, self.stdout, self.stderr)
    }
}

/// Removes the common indent, and blank lines at both ends.
pub(crate) fn dedent(text: &str) -> String {
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let indent = filled.map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    let lines: Vec<&str> = text.lines().map(|line| line.get(indent..).unwrap_or("")).collect();
    lines.join("\n").trim_start_matches('\n').trim_end().to_owned()
}
