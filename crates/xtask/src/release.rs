//! Official releases, laid out as OpenTofu's and HashiCorp's are.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::tools::{Tool, executable};

const MAX_DOWNLOAD: u64 = 1 << 30;

/// Puts the tool's program in `bin`, provided that its archive has the published checksum.
pub(crate) fn install(tool: &Tool<'_>, folder: &str, bin: &Path) -> Result<()> {
    let folder = folder.replace("{version}", tool.version);
    let name = archive_name(tool);
    let checksums = String::from_utf8(download(&format!("{folder}/{}_{}_SHA256SUMS", tool.program, tool.version))?)?;
    let published = checksums.lines().filter_map(|line| line.split_once("  ")).find(|(_, file)| *file == name);
    let (published, _) = published.with_context(|| format!("the release has no {name}"))?;
    let archive = download(&format!("{folder}/{name}"))?;
    ensure!(sha256(&archive) == published, "{name} does not have its published checksum");

    let program = executable(tool.program);
    fs::create_dir_all(bin)?;
    let mut file = File::create(bin.join(&program))?;
    io::copy(&mut zip::ZipArchive::new(Cursor::new(archive))?.by_name(&program)?, &mut file)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

fn archive_name(tool: &Tool<'_>) -> String {
    let system = if OS == "macos" { "darwin" } else { OS };
    let processor = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{}_{}_{system}_{processor}.zip", tool.program, tool.version)
}

fn download(url: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let response = cloud::Client::new(std::env::vars().collect()).fetch(&cloud::http::Request::get(url))?;
    response.take(MAX_DOWNLOAD).read_to_end(&mut bytes).with_context(|| format!("cannot download {url}"))?;
    Ok(bytes)
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;
    use crate::tools::{Source, Toolbox};

    const PROGRAM: &str = "#!/bin/sh\necho installed\n";
    const WIDGET: Tool<'_> = Tool { program: "widget", version: "1.2.3", sources: &[] };

    /// Serves each file of a release once, and gives the address of its folder.
    fn serve(checksum: fn(&[u8]) -> String) -> String {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(executable("widget"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(PROGRAM.as_bytes()).unwrap();
        let (name, archive) = (archive_name(&WIDGET), zip.finish().unwrap().into_inner());
        let checksums = format!("{}  widget_1.2.3_plan9_mips.zip\n{}  {name}\n", sha256(b""), checksum(&archive));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let folder = format!("http://{}/v{{version}}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (name, body) in [("widget_1.2.3_SHA256SUMS".into(), checksums.into_bytes()), (name, archive)] {
                let (mut stream, _) = listener.accept().unwrap();
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                assert_eq!(head[0], format!("GET /v1.2.3/{name} HTTP/1.1"));
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                    .unwrap();
                stream.write_all(&body).unwrap();
            }
        });
        folder
    }

    #[test]
    fn without_conda_the_release_is_installed_once() {
        let cache = tempfile::tempdir().unwrap();
        let toolbox = Toolbox { cache: cache.path().into(), path: Vec::new() };
        let folder = serve(sha256);
        let tools = [Tool { sources: &[Source::CondaForge("widget"), Source::Release(&folder)], ..WIDGET }];
        let path = toolbox.path_with(&tools).unwrap();
        let program = std::env::split_paths(&path).next().unwrap().join(executable("widget"));
        assert_eq!(fs::read_to_string(&program).unwrap(), PROGRAM);
        #[cfg(unix)]
        assert_eq!(std::process::Command::new(program).output().unwrap().stdout, b"installed\n");
        assert_eq!(toolbox.path_with(&[WIDGET]).unwrap(), path);
    }

    #[test]
    fn a_wrong_checksum_installs_nothing() {
        let cache = tempfile::tempdir().unwrap();
        let toolbox = Toolbox { cache: cache.path().into(), path: Vec::new() };
        let folder = serve(|_| sha256(b"another archive"));
        let error = toolbox.path_with(&[Tool { sources: &[Source::Release(&folder)], ..WIDGET }]).unwrap_err();
        assert!(format!("{error:#}").ends_with("does not have its published checksum"), "{error:#}");
        assert!(!cache.path().join("widget-1.2.3").exists());
    }

    #[test]
    fn a_program_on_path_is_not_installed() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(executable("widget")), PROGRAM).unwrap();
        let toolbox = Toolbox { cache: folder.path().join("cache"), path: vec![folder.path().into()] };
        assert_eq!(toolbox.path_with(&[WIDGET]).unwrap(), folder.path());
    }
}
