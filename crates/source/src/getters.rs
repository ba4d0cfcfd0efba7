//! One way to fetch for each kind of package.

mod bucket;
mod download;
mod git;
mod hg;
mod http;
mod oci;

use std::process::Command;

use paths::AbsPath;

use crate::caller::output_of;
use crate::{Caller, FetchError, Package, Progress, Source, Store};

#[derive(Clone)]
pub(crate) enum Found {
    Here(AbsPath),
    /// The package is this source's subdirectory.
    Elsewhere(Box<Source>),
}

/// The fetching of one package.
pub(crate) struct Fetch<'a> {
    store: &'a Store,
    caller: &'a dyn Caller,
    client: cloud::Client,
    /// The package as it is shown.
    name: String,
}

impl<'a> Fetch<'a> {
    pub(crate) fn new(store: &'a Store, source: &Source, caller: &'a dyn Caller) -> Self {
        Self { store, caller, client: caller.client(), name: source.to_string() }
    }

    pub(crate) fn run(&self, source: &Source) -> Result<Found, FetchError> {
        self.caller.report(&self.name, Progress::Started).map_err(FetchError::Download)?;
        let found = self.find(source);
        let _ = self.caller.report(&self.name, Progress::Ended);
        found
    }

    fn find(&self, source: &Source) -> Result<Found, FetchError> {
        Ok(Found::Here(match &source.package {
            Package::Local(path) => self.local(path, &source.url)?,
            Package::Git(url) => self.git(url)?,
            Package::Mercurial(url) => self.mercurial(url)?,
            Package::HttpFile(url) => self.http_file(url)?,
            Package::HttpPage(url) => return Ok(Found::Elsewhere(Box::new(self.referral(url)?))),
            Package::S3(url) => self.s3(url)?,
            Package::Gcs(url) => self.gcs(url)?,
            Package::Oci(url) => self.oci(url)?,
            Package::Registry(_) => return Err(FetchError::UnknownGetter("tfr".to_owned())),
            Package::Unknown { getter } => return Err(FetchError::UnknownGetter(getter.clone())),
        }))
    }

    fn output_of(&self, command: &mut Command) -> Result<String, FetchError> {
        output_of(command, self.caller)
    }
}
