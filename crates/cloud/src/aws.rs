//! Amazon Web Services, configured as its SDK for Go is, which both the engine and Terragrunt use.

mod credentials;
mod dynamodb;
mod endpoints;
mod machine;
mod profiles;
mod s3;
mod s3_settings;
mod signature;
mod sso;
mod sts;
mod xml;

use std::collections::BTreeMap;

pub use credentials::Credentials;
pub use dynamodb::{LockTable, TableStatus};
pub use endpoints::Service;
use profiles::{Profile, Profiles};
pub use s3::Bucket;
pub use s3_settings::{AccessLogs, Encryption};
pub use sts::{Identity, Role, WebIdentity};

use crate::http::{Request, Response, Route};
use crate::{Client, Error};

/// What a caller may say in place of the environment and the shared files.
#[derive(Clone, Default)]
pub struct Config {
    pub region: Option<String>,
    pub sts_region: Option<String>,
    pub endpoints: BTreeMap<Service, String>,
    pub use_fips: bool,
    pub use_dual_stack: bool,
    pub ca_bundle: Option<String>,
    pub keys: Option<Credentials>,
    /// Unlike `AWS_PROFILE`, it beats keys in the environment.
    pub profile: Option<String>,
    pub config_files: Vec<String>,
    pub credentials_files: Vec<String>,
    /// Assumed in order, each with the credentials of the one before.
    pub roles: Vec<Role>,
    pub metadata_endpoint: Option<String>,
    pub skip_metadata: Option<bool>,
}

/// One identity in one region.
pub struct Aws {
    client: Client,
    config: Config,
    profiles: Profiles,
    region: String,
}

impl Aws {
    /// Reads the shared files, and makes no request.
    pub fn new(client: &Client, config: Config) -> Result<Self, Error> {
        let profiles = Profiles::read(client, &config)?;
        let region = config.region.as_deref().or_else(|| client.variable(&["AWS_REGION", "AWS_DEFAULT_REGION"]));
        let region = region.or_else(|| profiles.selected().get("region")).unwrap_or("us-east-1").to_owned();
        Ok(Self { client: client.clone(), config, profiles, region })
    }

    /// A setting from its variable, or else from the selected profile.
    fn setting(&self, variable: &str, key: &str) -> Option<&str> {
        self.client.variable(&[variable]).or_else(|| self.profiles.selected().get(key))
    }

    fn is_on(&self, variable: &str, key: &str) -> bool {
        self.setting(variable, key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    fn call_as(&self, who: &Credentials, service: Service, request: Request) -> Result<Response, Error> {
        self.call_unsigned(signature::sign(request, who, service, self.signing_region(service), jiff::Timestamp::now()))
    }

    fn call(&self, service: Service, request: Request) -> Result<Response, Error> {
        self.call_as(&self.credentials()?, service, request)
    }

    fn call_unsigned(&self, mut request: Request) -> Result<Response, Error> {
        let bundle = self.config.ca_bundle.as_deref().or_else(|| self.setting("AWS_CA_BUNDLE", "ca_bundle"));
        request.roots = bundle.map(|file| self.client.path(file));
        self.client.call(&request.routed(Route::Fixed), refusal)
    }
}

/// The older services word their errors in XML, and the newer ones in JSON.
fn refusal(mut response: Response) -> Error {
    let body = response.text().unwrap_or_default();
    if let Ok(document) = roxmltree::Document::parse(&body) {
        let text = |name| xml::text(document.root(), name).unwrap_or_default();
        return response.refusal(text("Code"), text("Message"));
    }
    let body: serde_json::Value = serde_json::from_str(&body).unwrap_or_default();
    let text = |names: [&str; 2]| names.iter().find_map(|name| body[name].as_str()).unwrap_or_default();
    response.refusal(text(["__type", "error"]).rsplit('#').next().unwrap_or_default(), text(["message", "Message"]))
}
