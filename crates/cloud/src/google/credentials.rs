//! The order in which credentials are looked for.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::key_file::KeyFile;
use crate::http::{Request, Response, Route, escape};
use crate::leases::Lease;
use crate::{Client, Error};

pub(super) const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

/// What a caller may say in place of the application default credentials.
#[derive(Clone, Default)]
pub struct Login {
    pub access_token: Option<String>,
    /// The JSON of a credentials file, or its path.
    pub credentials: Option<String>,
    /// A service account to act as.
    pub impersonate: Option<String>,
    /// The accounts that lead to it.
    pub delegates: Vec<String>,
}

impl Login {
    pub(super) fn authorize(&self, client: &Client, request: Request) -> Result<Request, Error> {
        let (token, quota_project) = self.own_token(client)?;
        if let Some(account) = &self.impersonate {
            let name = |account: &str| format!("projects/-/serviceAccounts/{account}");
            let url =
                format!("https://iamcredentials.googleapis.com/v1/{}:generateAccessToken", name(&escape(account)));
            let delegates: Vec<_> = self.delegates.iter().map(|account| name(account)).collect();
            let token = client
                .shared
                .tokens
                .get((&url, &delegates, &token), || impersonate(client, &url, &delegates, &token))?;
            return Ok(request.bearer(&token));
        }
        let quota_project = client.variable(&["GOOGLE_CLOUD_QUOTA_PROJECT"]).or(quota_project.as_deref());
        Ok(quota_project.iter().fold(request.bearer(&token), |it, project| it.header("x-goog-user-project", *project)))
    }

    /// With the project that pays for the calls, if the credentials name one.
    fn own_token(&self, client: &Client) -> Result<(String, Option<String>), Error> {
        if let Some(token) = &self.access_token {
            return Ok((token.clone(), None));
        }
        let text = match (&self.credentials, client.variable(&["GOOGLE_APPLICATION_CREDENTIALS"])) {
            (Some(given), _) => Some(client.file_or_text(given)?),
            (None, Some(file)) => Some(client.read(file)?),
            (None, None) => {
                let folder = if cfg!(windows) { client.variable(&["APPDATA"]) } else { None }.unwrap_or("~/.config");
                client.read_if_present(&format!("{folder}/gcloud/application_default_credentials.json"))?
            }
        };
        let Some(text) = text else { return Ok((of_machine(client)?, None)) };
        let file = KeyFile::parse(&text)?;
        Ok((client.shared.tokens.get(("google", &text), || file.token(client))?, file.quota_project_id))
    }
}

fn of_machine(client: &Client) -> Result<String, Error> {
    let host = client.variable(&["GCE_METADATA_HOST"]).unwrap_or("169.254.169.254");
    let url = format!("http://{host}/computeMetadata/v1/instance/service-accounts/default/token");
    let request = Request::get(&url).header("metadata-flavor", "Google").routed(Route::Local(Duration::from_secs(2)));
    client.shared.tokens.get(&url, || client.access_token(&request)).map_err(|error| {
        Error::Setup(format!(
            "there are no Google credentials in the environment, from gcloud or on this machine ({error})"
        ))
    })
}

pub(super) fn impersonate(
    client: &Client,
    url: &str,
    delegates: &[String],
    token: &str,
) -> Result<Lease<String>, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Grant {
        access_token: String,
        expire_time: String,
    }
    let request = Request::new("POST", url).bearer(token).json(&json!({ "scope": [SCOPE], "delegates": delegates }));
    let mut response = client.call(&request, Response::json_refusal)?;
    let grant: Grant = response.json()?;
    let expires = grant.expire_time.parse().map_err(|_| response.unexpected("a time of expiry"))?;
    Ok(Lease { value: grant.access_token, expires })
}
