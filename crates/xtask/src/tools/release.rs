//! Programs from their makers' releases. Each is refused unless it has its published checksum.

use std::env::consts::{ARCH, OS};
use std::io::{Cursor, Read};

use anyhow::{Context, Result, ensure};

use super::{Tool, executable};
use crate::sha256;

const MAX_DOWNLOAD: u64 = 1 << 30;

/// From a release that is laid out as OpenTofu's and HashiCorp's are.
pub(super) fn from_archive(tool: &Tool<'_>, folder: &str) -> Result<Vec<u8>> {
    let folder = folder.replace("{version}", tool.version);
    let name = archive_name(tool);
    let checksums = String::from_utf8(download(&format!("{folder}/{}_{}_SHA256SUMS", tool.program, tool.version))?)?;
    let published = checksums.lines().filter_map(|line| line.split_once("  ")).find(|(_, file)| *file == name);
    let (published, _) = published.with_context(|| format!("the release has no {name}"))?;
    let archive = download_checked(&format!("{folder}/{name}"), published)?;
    let mut program = Vec::new();
    zip::ZipArchive::new(Cursor::new(archive))?.by_name(&executable(tool.program))?.read_to_end(&mut program)?;
    Ok(program)
}

/// From a release that is laid out as micromamba's is.
pub(super) fn bare(tool: &Tool<'_>, folder: &str) -> Result<Vec<u8>> {
    let url = format!("{}/{}", folder.replace("{version}", tool.version), binary_name(tool));
    let published = String::from_utf8(download(&format!("{url}.sha256"))?)?;
    download_checked(&url, published.trim())
}

pub(super) fn archive_name(tool: &Tool<'_>) -> String {
    let system = if OS == "macos" { "darwin" } else { OS };
    let processor = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{}_{}_{system}_{processor}.zip", tool.program, tool.version)
}

pub(super) fn binary_name(tool: &Tool<'_>) -> String {
    let system = match OS {
        "macos" => "osx",
        "windows" => "win",
        other => other,
    };
    let processor = match (OS, ARCH) {
        (_, "x86_64") => "64",
        ("macos", "aarch64") => "arm64",
        (_, other) => other,
    };
    format!("{}-{system}-{processor}", tool.program)
}

fn download_checked(url: &str, published: &str) -> Result<Vec<u8>> {
    let bytes = download(url)?;
    ensure!(sha256(&bytes) == published, "{url} does not have its published checksum");
    Ok(bytes)
}

fn download(url: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let response = cloud::Client::new(std::env::vars().collect()).fetch(&cloud::http::Request::get(url))?;
    response.take(MAX_DOWNLOAD).read_to_end(&mut bytes).with_context(|| format!("cannot download {url}"))?;
    Ok(bytes)
}
