//! Access tokens from Microsoft Entra ID.

use serde::Deserialize;

use super::Cloud;
use crate::http::{Request, escape};
use crate::leases::Lease;
use crate::{Client, Error};

#[derive(Clone, Hash)]
pub enum Login {
    ServicePrincipal {
        tenant: String,
        client_id: String,
        proof: Proof,
    },
    /// Whoever has run `az login`.
    Cli {
        tenant: Option<String>,
        subscription: Option<String>,
    },
}

#[derive(Clone, Hash)]
pub enum Proof {
    Secret(String),
    OidcToken(String),
    /// Where a CI system hands out OIDC tokens, and the bearer token that it wants.
    OidcRequest {
        url: String,
        token: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CliGrant {
    access_token: String,
}

impl Login {
    /// `resource` is the address of the service that the token is for.
    pub(super) fn token(&self, client: &Client, cloud: Cloud, resource: &str) -> Result<String, Error> {
        client.shared.tokens.get(("azure", self, cloud, resource, &client.environment), || match self {
            Self::ServicePrincipal { tenant, client_id, proof } => {
                let (scope, proof) = (format!("{resource}/.default"), proof.fields(client)?);
                let mut form = vec![("grant_type", "client_credentials"), ("client_id", client_id), ("scope", &scope)];
                form.extend(proof.iter().map(|(name, value)| (*name, value.as_str())));
                let url = format!("https://{}/{}/oauth2/v2.0/token", cloud.login_host, escape(tenant));
                client.access_token(&Request::new("POST", url).form(&form))
            }
            Self::Cli { tenant, subscription } => {
                let mut words = vec!["get-access-token", "--resource", resource];
                // `az` takes only one of the two, and a subscription implies its tenant.
                match (subscription, tenant) {
                    (Some(subscription), _) => words.extend(["--subscription", subscription]),
                    (None, Some(tenant)) => words.extend(["--tenant", tenant]),
                    (None, None) => {}
                }
                // `az` renews a token that has less than five minutes left.
                Ok(Lease::for_seconds(az::<CliGrant>(client, &words)?.access_token, 300))
            }
        })
    }

    /// The one to use when none is named.
    pub(super) fn default_subscription(&self, client: &Client) -> Result<String, Error> {
        #[derive(Deserialize)]
        struct Subscription {
            id: String,
        }
        match self {
            Self::Cli { .. } => Ok(az::<Subscription>(client, &["show"])?.id),
            Self::ServicePrincipal { .. } => Err(Error::Setup("no Azure subscription is named".to_owned())),
        }
    }
}

impl Proof {
    fn fields(&self, client: &Client) -> Result<Vec<(&'static str, String)>, Error> {
        #[derive(Deserialize)]
        struct Issued {
            value: String,
        }
        let assertion = match self {
            Self::Secret(secret) => return Ok(vec![("client_secret", secret.clone())]),
            Self::OidcToken(token) => token.clone(),
            Self::OidcRequest { url, token } => {
                let request = Request::get(url).query("audience", "api://AzureADTokenExchange").bearer(token);
                client.fetch(&request.header("accept", "application/json; api-version=2.0"))?.json::<Issued>()?.value
            }
        };
        let kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer".to_owned();
        Ok(vec![("client_assertion_type", kind), ("client_assertion", assertion)])
    }
}

fn az<T: serde::de::DeserializeOwned>(client: &Client, words: &[&str]) -> Result<T, Error> {
    let program = if cfg!(windows) { "az.cmd" } else { "az" };
    client.ask_program("`az`", &[&[program, "account"], words, &["--output", "json"]].concat())
}
