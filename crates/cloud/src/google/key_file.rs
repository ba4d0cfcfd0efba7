//! The kinds of Google credentials file, and how each becomes an access token.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::{Value, json};

use super::credentials::{SCOPE, impersonate};
use crate::http::Request;
use crate::leases::Lease;
use crate::{Client, Error};

const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";

#[derive(Deserialize)]
pub(super) struct KeyFile {
    #[serde(flatten)]
    kind: Kind,
    pub(super) quota_project_id: Option<String>,
    #[serde(alias = "token_url")]
    token_uri: Option<String>,
    service_account_impersonation_url: Option<String>,
    delegates: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Kind {
    ServiceAccount { client_email: String, private_key: String, private_key_id: Option<String> },
    AuthorizedUser { client_id: String, client_secret: String, refresh_token: String },
    ExternalAccount(Federation),
    ImpersonatedServiceAccount { source_credentials: Box<KeyFile> },
}

/// Another system's token, which Google exchanges for one of its own.
#[derive(Deserialize)]
struct Federation {
    audience: String,
    subject_token_type: String,
    workforce_pool_user_project: Option<String>,
    credential_source: Source,
}

#[derive(Deserialize)]
struct Source {
    file: Option<String>,
    url: Option<String>,
    /// Set when `url` gives AWS keys in place of a token.
    environment_id: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    #[serde(default)]
    format: Value,
}

impl KeyFile {
    pub(super) fn parse(text: &str) -> Result<Self, Error> {
        let kinds = "a service account's key, a user's login, a federation or an impersonation";
        serde_json::from_str(text).map_err(|_| Error::Setup(format!("the Google credentials are not {kinds}")))
    }

    pub(super) fn token(&self, client: &Client) -> Result<Lease<String>, Error> {
        let url = self.token_uri.as_deref().unwrap_or(TOKEN_URL);
        let grant = |form: &[(&str, &str)]| client.access_token(&Request::new("POST", url).form(form));
        let own = match &self.kind {
            Kind::ServiceAccount { client_email, private_key, private_key_id } => {
                let now = Timestamp::now().as_second();
                // A token from the future is refused, and clocks differ.
                let claims =
                    json!({ "iss": client_email, "scope": SCOPE, "aud": url, "iat": now - 10, "exp": now + 600 });
                let assertion = sign(&claims, private_key, private_key_id.as_deref().unwrap_or_default())
                    .ok_or_else(|| Error::Setup(format!("the private key of {client_email} is not an RSA key")))?;
                grant(&[("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &assertion)])
            }
            Kind::AuthorizedUser { client_id, client_secret, refresh_token } => grant(&[
                ("grant_type", "refresh_token"),
                ("client_id", client_id),
                ("client_secret", client_secret),
                ("refresh_token", refresh_token),
            ]),
            Kind::ExternalAccount(federation) => {
                let subject = federation.credential_source.read(client)?;
                let project = federation.workforce_pool_user_project.as_ref();
                let options = project.map(|project| json!({ "userProject": project }).to_string());
                let mut form = vec![
                    ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
                    ("requested_token_type", "urn:ietf:params:oauth:token-type:access_token"),
                    ("scope", SCOPE),
                    ("audience", &federation.audience),
                    ("subject_token_type", &federation.subject_token_type),
                    ("subject_token", &subject),
                ];
                form.extend(options.as_deref().map(|options| ("options", options)));
                grant(&form)
            }
            Kind::ImpersonatedServiceAccount { source_credentials } => source_credentials.token(client),
        }?;
        match &self.service_account_impersonation_url {
            Some(url) => impersonate(client, url, self.delegates.as_deref().unwrap_or_default(), &own.value),
            None => Ok(own),
        }
    }
}

impl Source {
    fn read(&self, client: &Client) -> Result<String, Error> {
        let text = match (&self.file, &self.url, &self.environment_id) {
            (Some(file), _, None) => client.read(file)?,
            (None, Some(url), None) => {
                let headers = self.headers.iter().flatten();
                client.fetch(&headers.fold(Request::get(url), |it, (name, value)| it.header(name, value)))?.text()?
            }
            _ => return Err(Error::Setup("Terrane federates with Google only from a file or a URL".to_owned())),
        };
        let Some(field) = self.format["subject_token_field_name"].as_str().filter(|_| self.format["type"] == "json")
        else {
            return Ok(text.trim().to_owned());
        };
        let token = serde_json::from_str::<Value>(&text).unwrap_or_default()[field].as_str().map(str::to_owned);
        token.ok_or_else(|| Error::Setup(format!("the token to federate with Google has no `{field}`")))
    }
}

/// A JSON Web Token.
fn sign(claims: &Value, pem: &str, key_id: &str) -> Option<String> {
    let key = match PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()? {
        PrivateKeyDer::Pkcs1(key) => RsaKeyPair::from_der(key.secret_pkcs1_der()),
        key => RsaKeyPair::from_pkcs8(key.secret_der()),
    }
    .ok()?;
    let header = json!({ "alg": "RS256", "typ": "JWT", "kid": key_id });
    let signed = [&header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let mut signature = vec![0; key.public().modulus_len()];
    key.sign(&RSA_PKCS1_SHA256, &ring::rand::SystemRandom::new(), signed.as_bytes(), &mut signature).ok()?;
    Some(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
}
