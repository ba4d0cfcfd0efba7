use std::fs;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Renderer, Sources};
use module::{Loader, Located, Locator, Request};
use paths::AbsPath;
use tempfile::TempDir;
use terrane_tfstack::Stack;

/// Starts every stack file, on one line so that line numbers stay easy to count.
const PROVIDERS: &str = r#"required_providers { cloud = { source = "acme/cloud", version = "~> 1.0" } }"#;

/// A module with one resource of each kind of key, and the same again in a child.
const MODULE: &str = r#"
    terraform {
      required_providers {
        cloud = { source = "acme/cloud" }
      }
    }
    variable "name" { type = string }
    resource "cloud_box" "plain" {}
    resource "cloud_box" "counted" { count = 9 }
    resource "cloud_box" "keyed" { for_each = {} }
    output "id" { value = var.name }
"#;

pub(crate) struct World {
    _temp: TempDir,
    root: AbsPath,
    pub(crate) loader: Loader,
}

impl World {
    /// `components` follows two lines that declare `provider.cloud.main`. The module `./box` is there to be used.
    pub(crate) fn new(components: &str, others: &[(&str, &str)]) -> Self {
        let temp = TempDir::new().unwrap();
        let root = AbsPath::new(temp.path().canonicalize().unwrap()).unwrap();
        let stack = format!("{PROVIDERS}\nprovider \"cloud\" \"main\" {{}}\n{components}");
        let parent = format!("{MODULE}module \"inner\" {{\nsource = \"./inner\"\nname = \"\"\nfor_each = {{}}\n}}");
        let files = [("main.tfcomponent.hcl", stack.as_str()), ("box/main.tf", &parent), ("box/inner/main.tf", MODULE)];
        for (name, text) in files.iter().chain(others) {
            fs::create_dir_all(root.join(name).dir()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        Self { _temp: temp, root, loader: Loader::new(Arc::new(Sources::default())) }
    }

    pub(crate) fn stack(&self) -> Stack {
        Stack::load(&self.root, &self.loader, &Nowhere).unwrap()
    }

    /// A line for each: `file:line: summary`.
    pub(crate) fn lines(&self, found: &Diagnostics) -> Vec<String> {
        let renderer = Renderer { sources: self.loader.sources(), base: &self.root, color: false };
        let line = |it: &Diagnostic| {
            format!("{}: {}", it.span.and_then(|span| renderer.place(span)).unwrap_or_default(), it.summary)
        };
        found.iter().map(|it| line(it).replace("main.tfcomponent.hcl:", "")).collect()
    }
}

/// A `component` block of six lines, whose fifth is `extra`.
pub(crate) fn component(name: &str, input: &str, extra: &str) -> String {
    format!(
        "component \"{name}\" {{\nsource = \"./box\"\ninputs = {{ name = {input} }}\nproviders = {{ cloud = provider.cloud.main }}\n{extra}\n}}\n"
    )
}

struct Nowhere;

impl Locator for Nowhere {
    fn locate(&self, _: &Request<'_>) -> Result<Option<Located>, Diagnostics> {
        Ok(None)
    }
}
