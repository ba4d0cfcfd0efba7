//! Telling an engine from a wrapper, which might run it in a container or run several, without starting it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use module::Engine;
use paths::AbsPath;

use crate::{Doubt, Site};

/// A path through one of these belongs to a version manager, which starts the engine once and as it was told to. The
/// shims of mise and proto are not such: they give the engine variables, often credentials, that its providers must inherit.
const VERSION_MANAGERS: [&str; 7] = ["asdf", ".asdf", "tfenv", ".tfenv", "tofuenv", ".tofuenv", "aqua-proxy"];

/// Which engine `program` is, when it is started in `dir` with `search_path` as its `PATH`.
pub fn identify_engine(program: &str, dir: &AbsPath, search_path: &str) -> Option<Engine> {
    if program.contains('/') {
        return recognize(&dir.as_path().join(program));
    }
    let mut paths = std::env::split_paths(search_path).map(|bin| dir.as_path().join(bin).join(program));
    recognize(&paths.find(|path| path.is_file())?)
}

impl Site<'_> {
    pub(crate) fn engine(&self) -> Result<Engine, Doubt> {
        if cfg!(not(unix)) {
            return Err("this system has no Unix sockets".into());
        }
        identify_engine(self.program, self.dir, self.variable("PATH").unwrap_or_default()).ok_or_else(|| {
            format!("`{}` is neither an engine nor a version manager that Terrane knows", self.program).into()
        })
    }
}

fn recognize(path: &Path) -> Option<Engine> {
    let real = path.canonicalize().ok()?;
    if let Some(engine) = by_name(&real).filter(|_| is_compiled(&real)) {
        return Some(engine);
    }
    let is_managed = path.iter().chain(&real).any(|part| VERSION_MANAGERS.iter().any(|name| part == *name));
    // The makers' GitHub actions put the engine beside a script that records its output.
    let is_recorded = || Path::new(&format!("{}-bin", real.display())).is_file();
    by_name(path).filter(|_| is_managed || is_recorded())
}

/// A version may follow the name, as in `terraform_1.9.0`.
fn by_name(path: &Path) -> Option<Engine> {
    match path.file_name()?.to_str()?.trim_end_matches(|c: char| c.is_ascii_digit() || "._-v".contains(c)) {
        "tofu" | "opentofu" => Some(Engine::OpenTofu),
        "terraform" => Some(Engine::Terraform),
        _ => None,
    }
}

fn is_compiled(path: &Path) -> bool {
    let mut magic = [0; 4];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
    // ELF, Mach-O, and Mach-O for several processors.
    is_read && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_engines_and_version_managers_from_other_wrappers() {
        let dir = tempfile::tempdir().unwrap();
        for (path, start, expected) in [
            ("bin/tofu", "\x7fELF", Some(Engine::OpenTofu)),
            ("bin/terraform_1.9.0", "\x7fELF", Some(Engine::Terraform)),
            ("bin/terraform-in-docker", "\x7fELF", None),
            ("bin/terraform", "#!/bin/sh", None),
            (".asdf/shims/terraform", "#!/bin/sh", Some(Engine::Terraform)),
            ("mise/shims/terraform", "#!/bin/sh", None),
            (".proto/shims/tofu", "#!/bin/sh", None),
            ("mise/installs/terraform/1.9.0/terraform", "\x7fELF", Some(Engine::Terraform)),
            ("action/tofu-bin", "\x7fELF", None),
            ("action/tofu", "#!/usr/bin/env node", Some(Engine::OpenTofu)),
        ] {
            let path = dir.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, start).unwrap();
            assert_eq!(recognize(&path), expected, "{path:?}");
        }
    }
}
