mod unit_file;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io};

use clap::{Args, ValueHint};
use diag::Diagnostics;
use disk::{Draft, Readers};
use module::Loader;
use paths::AbsPath;
use run::Fetcher;
use source::{FetchError, Package, Source};
use unit::UNIT_FILE;

use crate::failure::{Outcome, failure};
use crate::flags::UnitFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane scaffold ../modules/vpc --output-folder vpc
  terrane scaffold github.com/acme/modules//vpc            Pinned to the highest release
  terrane scaffold tfr:///terraform-aws-modules/vpc/aws    Likewise")]
pub(crate) struct Scaffold {
    /// The module, as in terraform.source
    #[arg(value_name = "SOURCE", value_hint = ValueHint::DirPath)]
    address: String,

    #[arg(hide = true)]
    template: Option<String>,

    /// Where to write terragrunt.hcl [default: the working directory]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output_folder: Option<String>,

    /// The file to include [default: root.hcl or terragrunt.hcl, if one is above]
    #[arg(long, value_name = "NAME")]
    root_file_name: Option<String>,

    /// Include no file
    #[arg(long)]
    no_include_root: bool,

    /// Ref=TAG, SourceUrlType=git-ssh, SourceGitSshUser=USER, RootFileName=NAME or EnableRootInclude=false
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    var: Vec<(String, String)>,

    // Nothing here runs a shell or a hook, or asks.
    #[arg(long, hide = true, aliases = ["no-hooks", "no-dependency-prompt"])]
    no_shell: bool,
}

impl Scaffold {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        if self.template.is_some() {
            return Err(failure("Terrane does not render Boilerplate templates. Use Terragrunt's `scaffold` for them"));
        }
        let dir = session.working_dir.join(self.output_folder.as_deref().unwrap_or("."));
        let workspace = Workspace::new(session, &UnitFlags::default(), false);
        let runner = workspace.runner();
        let fetcher = runner.fetcher();
        let (address, module_dir) =
            workspace.terminal.with_progress(|| self.fetch(&fetcher, &session.working_dir, &dir))?;

        let module = Loader::new(Arc::clone(&session.sources)).module(&module_dir, fetcher.engine())?;
        module.syntax_errors.clone().or(())?;
        if module.files.is_empty() {
            return Err(failure(format!("{} holds no module", diag::redact_address(&address))));
        } else if module_dir.join(".boilerplate").as_path().is_dir() {
            session.log.warn("The module has a Boilerplate template, which Terrane does not use");
        }
        let text = unit_file::write(&address, self.root_file(&dir), &module, &session.sources);
        let file = dir.join(UNIT_FILE);
        let write = || {
            fs::create_dir_all(&dir)?;
            let draft = Draft::of(file.as_path(), Readers::Usual)?;
            draft.file().write_all(text.as_bytes()).and_then(|()| draft.create())
        };
        match write() {
            Ok(()) => session.log.info(&format!("Wrote {}", session.log.name_of(&file))),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                return Err(failure(format!("{file} exists already. Remove it, or choose another --output-folder")));
            }
            Err(error) => return Err(failure(format!("Cannot write {file}: {error}"))),
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The source as the unit in `unit_dir` is to have it, and the module's directory.
    fn fetch(&self, fetcher: &Fetcher, here: &AbsPath, unit_dir: &AbsPath) -> Result<(String, AbsPath), Diagnostics> {
        let mut address = self.address_with_variables();
        let mut source = Source::parse(&address, here).map_err(failure)?;
        let refusal = |source: &Source, cause: FetchError| failure(format!("Cannot get {source}: {cause}"));
        if let Some(pin) = fetcher.latest_release(&source).map_err(|cause| refusal(&source, cause))? {
            address = with_parameter(&address, &pin);
            source = Source::parse(&address, here).map_err(failure)?;
        }
        let package = fetcher.fetch(&source).map_err(|cause| refusal(&source, cause))?;
        let dir = source::find_subdir(&package, &source.subdir).map_err(|cause| refusal(&source, cause))?;
        // A unit's source can have no glob.
        let glob = std::mem::replace(&mut source.subdir, dir.relative_to(&package));
        address = address.replace(&format!("//{glob}"), &format!("//{}", source.subdir));
        if let Package::Local(package) = &source.package
            && std::path::Path::new(&address).is_relative()
        {
            let subdir = if source.subdir == "." { String::new() } else { format!("//{}", source.subdir) };
            address = package.relative_to(unit_dir) + &subdir;
        }
        Ok((address, dir))
    }

    fn address_with_variables(&self) -> String {
        let mut address = self.address.clone();
        if self.variable("SourceUrlType") == Some("git-ssh")
            && let Some(rest) =
                address.strip_prefix("git::https://").or(address.starts_with("github.com/").then_some(&address))
        {
            address = format!("git::ssh://{}@{rest}", self.variable("SourceGitSshUser").unwrap_or("git"));
        }
        self.variable("Ref").map_or(address.clone(), |name| with_parameter(&address, &format!("ref={name}")))
    }

    fn root_file(&self, unit_dir: &AbsPath) -> Option<&str> {
        let is_above = |name: &&str| unit_dir.ancestors().skip(1).any(|dir| dir.join(name).as_path().is_file());
        let named = self.variable("RootFileName").or(self.root_file_name.as_deref());
        let is_wanted = self.variable("EnableRootInclude").map_or(!self.no_include_root, |switch| switch != "false");
        named.or_else(|| ["root.hcl", UNIT_FILE].into_iter().find(is_above)).filter(|_| is_wanted)
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.var.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// `parameter` is `name=value`, and replaces its namesake.
fn with_parameter(address: &str, parameter: &str) -> String {
    let (location, query) = address.split_once('?').unwrap_or((address, ""));
    let others =
        query.split('&').filter(|other| !other.is_empty() && other.split('=').next() != parameter.split('=').next());
    format!("{location}?{}", others.chain([parameter]).collect::<Vec<_>>().join("&"))
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name @ ("Ref" | "SourceUrlType" | "SourceGitSshUser" | "RootFileName" | "EnableRootInclude"), value)) => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("only Ref, SourceUrlType, SourceGitSshUser, RootFileName and EnableRootInclude have a meaning"),
    }
}
