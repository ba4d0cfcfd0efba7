//! `terrane get` against `tofu get`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::run;
use crate::tools::{self, Toolbox};

const ROOTS: usize = 50;
const MODULES: usize = 5;
const COMMITS: usize = 20;
const FILES: usize = 10;
const GOAL: f64 = 10.0;

/// Roots that all call the same git modules by a tag. Both tools start with nothing installed and nothing stored.
pub(super) fn bench(terrane: &Path, dir: &Path) -> Result<()> {
    let path = Toolbox::from_environment()?.path_with(&[tools::TOFU, tools::GIT])?;
    let command = |program: &Path, dir: &Path| {
        let mut command = Command::new(program);
        command.current_dir(dir).env("PATH", &path).env("CHECKPOINT_DISABLE", "1").stdout(Stdio::null());
        command
    };
    let calls = (0..MODULES).map(|index| publish(dir, index, |dir| command(Path::new("git"), dir)));
    let calls = calls.collect::<Result<String>>()?;
    let roots: Vec<_> = (0..ROOTS).map(|index| format!("root{index}")).collect();
    let time = |name: &str, install: &dyn Fn(&Path) -> Result<()>| -> Result<Duration> {
        let dir = dir.join(name);
        for root in &roots {
            fs::create_dir_all(dir.join(root))?;
            fs::write(dir.join(root).join("main.tf"), &calls)?;
        }
        let started = Instant::now();
        install(&dir)?;
        let taken = started.elapsed();
        for root in roots.iter().step_by(ROOTS - 1) {
            run(command(Path::new("tofu"), &dir.join(root)).arg("validate"))?;
        }
        Ok(taken)
    };
    let get = |dir: &Path, roots: &[String]| {
        let mut get = command(terrane, dir);
        run(get.args(["get", "--log-level=warn"]).args(roots).env("TERRANE_CACHE_DIR", dir.join("store")))
    };

    let theirs = time("tofu", &|dir| {
        roots.iter().try_for_each(|root| run(command(Path::new("tofu"), &dir.join(root)).arg("get")))
    })?;
    let singly = time("singly", &|dir| roots.chunks(1).try_for_each(|root| get(dir, root)))?;
    let together = time("together", &|dir| get(dir, &roots))?;
    eprintln!("{ROOTS} roots, {MODULES} git modules, from cold");
    for (name, taken) in [("tofu get in each", theirs), ("terrane get in each", singly), ("terrane get *", together)] {
        eprintln!("{name:20}{taken:>10.2?}{:>7.1}x", theirs.div_duration_f64(taken));
    }
    ensure!(theirs.div_duration_f64(together) >= GOAL, "the goal is {GOAL}x");
    Ok(())
}

/// Makes a module's repository, and gives a call of it.
fn publish(dir: &Path, index: usize, git: impl Fn(&Path) -> Command) -> Result<String> {
    let dir = dir.join(format!("origins/module{index}"));
    fs::create_dir_all(&dir)?;
    let git = |arguments: &[&str]| {
        run(git(&dir).args(["-c", "user.name=b", "-c", "user.email=b@example.com"]).args(arguments))
    };
    git(&["init", "--quiet"])?;
    for commit in 0..COMMITS {
        let file = commit % FILES;
        let variable =
            |line| format!("variable \"v{file}_{line}\" {{\n  type    = number\n  default = {commit}\n}}\n\n");
        fs::write(dir.join(format!("part{file}.tf")), (0..40).map(variable).collect::<String>())?;
        git(&["add", "."])?;
        git(&["commit", "--quiet", "--message=change"])?;
    }
    git(&["tag", "v1.0.0"])?;
    let path = dir.display().to_string().replace('\\', "/");
    Ok(format!("module \"m{index}\" {{\n  source = \"git::file:///{}?ref=v1.0.0\"\n}}\n", path.trim_start_matches('/')))
}
