//! `.terraform.lock.hcl`: the version of each provider, and the hashes that its package may have.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::{fs, io};

use diag::Sources;
use paths::AbsPath;
use serde::{Deserialize, Serialize};
use syntax::{Block, Expr, ExprKind};
use value::hcl::quote;

use crate::Doubt;

pub(crate) const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Clone, Default)]
pub(crate) struct LockFile {
    /// The comment that the engine begins with.
    pub header: String,
    /// By `host/namespace/name`.
    pub entries: BTreeMap<String, Entry>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub version: String,
    pub constraints: String,
    pub hashes: Vec<String>,
}

impl LockFile {
    /// The text of the one in `dir`, if there is one.
    pub(crate) fn text_in(dir: &AbsPath) -> io::Result<Option<String>> {
        match fs::read_to_string(dir.join(LOCK_FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some),
        }
    }

    /// A missing one is empty.
    pub(crate) fn read(dir: &AbsPath) -> Result<Self, Doubt> {
        Self::text_in(dir)?.map_or_else(|| Ok(Self::default()), |text| Self::parse(&text))
    }

    pub(crate) fn parse(text: &str) -> Result<Self, Doubt> {
        let (body, faults) = syntax::parse(&Sources::default().add(LOCK_FILE, text));
        let entries: BTreeMap<_, _> = body.blocks.iter().filter_map(entry).collect();
        if faults.has_errors() || !body.attributes.is_empty() || entries.len() != body.blocks.len() {
            return Err("the lock file is not as the engine writes it".into());
        }
        Ok(Self { header: text.split_inclusive('\n').take_while(|line| line.starts_with('#')).collect(), entries })
    }
}

fn entry(block: &Block) -> Option<(String, Entry)> {
    let text = |expr: &Expr| if let ExprKind::String(text) = &expr.kind { Some(text.to_string()) } else { None };
    let mut entry = Entry::default();
    for attribute in &block.body.attributes {
        match (attribute.name.text.as_str(), &attribute.value.kind) {
            ("version", _) => entry.version = text(&attribute.value)?,
            ("constraints", _) => entry.constraints = text(&attribute.value)?,
            ("hashes", ExprKind::Tuple(hashes)) => entry.hashes = hashes.iter().map(text).collect::<Option<_>>()?,
            _ => return None,
        }
    }
    let ("provider", [address], []) = (block.kind.text.as_str(), &block.labels[..], &block.body.blocks[..]) else {
        return None;
    };
    // These become the names of directories.
    let is_name = |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains(['/', '\\']);
    let parts: Vec<_> = address.text.split('/').chain([entry.version.as_str()]).collect();
    (parts.len() == 4 && parts.into_iter().all(is_name)).then(|| (address.text.to_string(), entry))
}

impl Entry {
    /// The hashes of unpacked packages, one for each platform. The others are of archives.
    pub(crate) fn content_hashes(&self) -> impl Iterator<Item = &String> {
        self.hashes.iter().filter(|hash| hash.starts_with("h1:"))
    }
}

impl Display for LockFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.header)?;
        for (address, Entry { version, constraints, hashes }) in &self.entries {
            writeln!(f, "\nprovider {} {{", quote(address))?;
            if constraints.is_empty() {
                writeln!(f, "  version = {}", quote(version))?;
            } else {
                writeln!(f, "  version     = {}\n  constraints = {}", quote(version), quote(constraints))?;
            }
            if !hashes.is_empty() {
                let lines: String = hashes.iter().map(|hash| format!("    {},\n", quote(hash))).collect();
                writeln!(f, "  hashes = [\n{lines}  ]")?;
            }
            writeln!(f, "}}")?;
        }
        Ok(())
    }
}
