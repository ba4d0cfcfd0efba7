//! The release archive for this system.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::sha256;
use crate::tools::executable;

const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "terrane.bash"), ("fish", "terrane.fish"), ("powershell", "terrane.ps1"), ("zsh", "_terrane")];

struct Entry {
    path: String,
    mode: u32,
    bytes: Vec<u8>,
}

/// Writes the archive and its checksum to `out`. The same files give the same bytes.
pub(crate) fn dist(root: &Path, terrane: &Path, out: &Path) -> Result<()> {
    let folder = format!("terrane-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
    let entries = entries(root, terrane, &folder)?;
    let (extension, archive) = if cfg!(windows) { ("zip", zip(&entries)?) } else { ("tar.gz", tar_gz(&entries)?) };
    let name = format!("{folder}.{extension}");
    fs::create_dir_all(out)?;
    fs::write(out.join(format!("{name}.sha256")), format!("{}  {name}\n", sha256(&archive)))?;
    fs::write(out.join(&name), archive)?;
    eprintln!("Wrote {}", out.join(name).display());
    Ok(())
}

fn entries(root: &Path, terrane: &Path, folder: &str) -> Result<Vec<Entry>> {
    let read = |file: &Path| fs::read(file).with_context(|| format!("cannot read {}", file.display()));
    let entry = |name: &str, mode, bytes| Entry { path: format!("{folder}/{name}"), mode, bytes };
    let mut entries = vec![entry(&executable("terrane"), 0o755, read(terrane)?)];
    for name in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        entries.push(entry(name, 0o644, read(&root.join(name))?));
    }
    for (shell, name) in COMPLETIONS {
        let output = Command::new(terrane).args(["completions", shell]).output();
        let output = output.with_context(|| format!("cannot start {}", terrane.display()))?;
        ensure!(output.status.success(), "`terrane completions {shell}` failed ({})", output.status);
        entries.push(entry(&format!("completions/{name}"), 0o644, output.stdout));
    }
    Ok(entries)
}

fn tar_gz(entries: &[Entry]) -> Result<Vec<u8>> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
    for Entry { path, mode, bytes } in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(*mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(tar::DETERMINISTIC_TIMESTAMP);
        tar.append_data(&mut header, path, bytes.as_slice())?;
    }
    Ok(tar.into_inner()?.finish()?)
}

fn zip(entries: &[Entry]) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for Entry { path, mode, bytes } in entries {
        zip.start_file(path, zip::write::SimpleFileOptions::default().unix_permissions(*mode))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    /// `echo` stands for Terrane.
    #[test]
    fn the_archive_unpacks_to_a_program_with_its_papers() {
        let out = tempfile::tempdir().unwrap();
        dist(crate::root().unwrap(), Path::new("/bin/echo"), out.path()).unwrap();
        let script =
            "tar -xzf *.tar.gz; cd terrane-*/; ./terrane ran; cat completions/_terrane; LC_ALL=C ls; cat ../*.sha256";
        let output = Command::new("sh").args(["-ec", script]).current_dir(&out).output().unwrap();
        let name = format!("terrane-{}-{OS}-{ARCH}.tar.gz", env!("CARGO_PKG_VERSION"));
        let checksum = sha256(&fs::read(out.path().join(&name)).unwrap());
        assert_eq!(
            String::from_utf8(output.stdout).unwrap(),
            format!(
                "ran\ncompletions zsh\nCHANGELOG.md\nLICENSE-APACHE\nLICENSE-MIT\nREADME.md\ncompletions\nterrane\n\
                 {checksum}  {name}\n"
            )
        );
    }
}
