//! The three requests of the module registry protocol, and which token each carries.

use std::sync::Arc;

use cloud::http::{Request, Response, resolve};
use serde::Deserialize;

use super::Address;
use crate::credentials::cli_config::{CliConfig, normal_host};
use crate::{Caller, FetchError, Source, Store, Url, Version};

/// One module at its registry.
pub(super) struct Registry<'a> {
    pub store: &'a Store,
    pub module: Address,
    pub caller: &'a dyn Caller,
    pub config: Arc<CliConfig>,
    /// Terragrunt also takes a token for the host without its port, and then `TG_TF_REGISTRY_TOKEN`.
    is_for_terragrunt: bool,
}

/// Where a host serves modules.
#[derive(Clone)]
pub(super) struct Service {
    base: String,
    /// Whose token the requests carry, if anyone's.
    token_host: Option<String>,
}

#[derive(Deserialize)]
struct Discovery {
    #[serde(rename = "modules.v1")]
    modules: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    modules: Vec<ListedModule>,
}

#[derive(Deserialize)]
struct ListedModule {
    versions: Option<Vec<ListedVersion>>,
}

#[derive(Deserialize)]
struct ListedVersion {
    version: String,
}

#[derive(Deserialize)]
struct Download {
    location: String,
}

impl<'a> Registry<'a> {
    pub(super) fn new(store: &'a Store, module: Address, caller: &'a dyn Caller) -> Result<Self, FetchError> {
        Ok(Self { store, module, caller, config: store.registries.config(caller)?, is_for_terragrunt: false })
    }

    pub(super) fn for_terragrunt(self) -> Self {
        Self { is_for_terragrunt: true, ..self }
    }

    /// Newest first.
    pub(super) fn versions(&self) -> Result<Arc<[Version]>, FetchError> {
        let (service, missing) = (self.service()?, || FetchError::NoSuchModule { host: self.module.host.clone() });
        let url = self.url(&service, "versions");
        self.store.registries.versions.get(&url, || {
            let listing: Listing = self.get(&url, service.token_host.as_deref())?.ok_or_else(missing)?.json()?;
            let listed = listing.modules.into_iter().next().ok_or_else(missing)?.versions.unwrap_or_default();
            let mut versions: Vec<Version> = listed.iter().filter_map(|listed| listed.version.parse().ok()).collect();
            versions.sort_by(|a, b| b.cmp(a));
            Ok(versions.into())
        })
    }

    pub(super) fn location(&self, version: &str) -> Result<Source, FetchError> {
        let service = self.service()?;
        let url = self.url(&service, &format!("{version}/download"));
        let Some(mut response) = self.get(&url, service.token_host.as_deref())? else {
            return Err(FetchError::NoSuchVersion {
                wanted: format!("`{version}`"),
                listed: self.versions()?.to_vec(),
            });
        };
        let location = match response.header("x-terraform-get").filter(|location| !location.is_empty()) {
            Some(location) => location.to_owned(),
            None => response.json::<Download>()?.location,
        };
        Source::referred(&location, &url)
    }

    fn url(&self, service: &Service, end: &str) -> String {
        format!("{}/{}/{end}", service.base.trim_end_matches('/'), self.module.path)
    }

    /// Only the user can send a host's token elsewhere, by a `host` block. A host that names another as its service
    /// cannot, so that one gets its own.
    fn service(&self) -> Result<Service, FetchError> {
        let host = &self.module.host;
        let url = format!("https://{host}/.well-known/terraform.json");
        let missing = || FetchError::answer(&format!("https://{host}"), "is no registry of modules");
        if let Some(configured) = self.config.services.get(host) {
            let base = resolve(&url, configured.as_ref().ok_or_else(missing)?);
            return Ok(Service { base, token_host: Some(host.clone()) });
        }
        self.store.registries.services.get(host, || {
            let mut response = self.get(&url, Some(host))?.ok_or_else(missing)?;
            let modules = response.json::<Discovery>()?.modules.ok_or_else(missing)?;
            let base = resolve(response.url(), &modules);
            let token_host = Url::parse(&base).filter(|url| url.scheme() == "https").map(|url| normal_host(url.host()));
            Ok(Service { base, token_host })
        })
    }

    /// `None` for "not found".
    fn get(&self, url: &str, token_host: Option<&str>) -> Result<Option<Response>, FetchError> {
        let token = token_host.map(|host| self.token_for(host)).transpose()?.flatten();
        let request = Request::get(url).header("accept", "application/json");
        match self.caller.client().fetch(&token.iter().fold(request, |request, token| request.bearer(token))) {
            Ok(response) => Ok(Some(response)),
            Err(cause) => match (cause.status(), token_host) {
                (Some(404), _) => Ok(None),
                (Some(401 | 403), Some(host)) => {
                    Err(FetchError::Denied { cause, advice: advice(host, token.is_some()) })
                }
                _ => Err(cause.into()),
            },
        }
    }

    fn token_for(&self, host: &str) -> Result<Option<String>, FetchError> {
        let mut token = self.config.token_for(host, self.caller)?;
        if self.is_for_terragrunt {
            if let (None, Some((name, _))) = (&token, host.rsplit_once(':')) {
                token = self.config.token_for(name, self.caller)?;
            }
            token = token.or_else(|| self.caller.client().variable(&["TG_TF_REGISTRY_TOKEN"]).map(str::to_owned));
        }
        Ok(token)
    }
}

fn advice(host: &str, has_token: bool) -> String {
    if has_token {
        return format!("Check the token for {host}");
    }
    let variable = host.replace('-', "__").replace('.', "_");
    format!("Put a token in TF_TOKEN_{variable}, or in a `credentials \"{host}\"` block of the CLI configuration")
}
