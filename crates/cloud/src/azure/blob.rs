//! Reading a blob.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use ring::hmac;
use serde_json::Value;

use super::{Cloud, Login};
use crate::error::tolerate;
use crate::http::{Parts, Request, Response, Route, escape, escape_path};
use crate::leases::Lease;
use crate::{Client, Error};

const VERSION: &str = "2023-11-03";

pub struct Container {
    pub client: Client,
    pub cloud: Cloud,
    pub account: String,
    pub name: String,
    pub access: Access,
}

pub enum Access {
    /// One of the storage account's keys.
    Key(String),
    SharedAccessSignature(String),
    /// The identity has a role on the data.
    Token(Login),
    /// The identity may look up the account's keys.
    KeyLookup {
        login: Login,
        subscription: Option<String>,
        resource_group: String,
    },
}

impl Container {
    /// `None` only when Azure says that there is no such blob.
    pub fn get(&self, blob: &str) -> Result<Option<Response>, Error> {
        if !self.account.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Error::Setup(format!("`{}` is not the name of a storage account", self.account)));
        }
        let host = format!("{}.blob.{}", self.account, self.cloud.storage_domain);
        let url = format!("https://{host}/{}/{}", escape(&self.name), escape_path(blob));
        let request = match &self.access {
            Access::Key(key) => self.signed(&url, key)?,
            Access::SharedAccessSignature(query) => Request::get(format!("{url}?{}", query.trim_start_matches('?'))),
            Access::Token(login) => {
                Request::get(url).bearer(&login.token(&self.client, self.cloud, "https://storage.azure.com")?)
            }
            Access::KeyLookup { login, subscription, resource_group } => {
                self.signed(&url, &self.look_up_key(login, subscription.as_deref(), resource_group)?)?
            }
        };
        let request = request.header("x-ms-version", VERSION).routed(Route::Fixed);
        let explain = |response: Response| response.refusal(response.header("x-ms-error-code").unwrap_or_default(), "");
        tolerate(self.client.call(&request, explain), "BlobNotFound")
    }

    fn signed(&self, url: &str, key: &str) -> Result<Request, Error> {
        let key = BASE64_STANDARD.decode(key).map_err(|_| Error::Setup("the access key is not Base64".to_owned()))?;
        let date = Timestamp::now().strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
        // Eleven standard headers have a line each, and this request has none of them.
        let blank = "\n".repeat(11);
        let resource = format!("/{}{}", self.account, Parts::of(url).path);
        let text = format!("GET\n{blank}x-ms-date:{date}\nx-ms-version:{VERSION}\n{resource}");
        let signature = BASE64_STANDARD.encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), text.as_bytes()));
        let proof = format!("SharedKey {}:{signature}", self.account);
        Ok(Request::get(url).header("x-ms-date", date).header("authorization", proof))
    }

    fn look_up_key(&self, login: &Login, subscription: Option<&str>, group: &str) -> Result<String, Error> {
        let Self { client, cloud, account, .. } = self;
        client.shared.tokens.get(("azure key", login, cloud, subscription, group, account, &client.environment), || {
            let subscription = subscription.map_or_else(|| login.default_subscription(client), |id| Ok(id.into()))?;
            let management = format!("https://{}", cloud.management_host);
            let group =
                format!("{management}/subscriptions/{}/resourceGroups/{}", escape(&subscription), escape(group));
            let request =
                Request::new("POST", format!("{group}/providers/Microsoft.Storage/storageAccounts/{account}/listKeys"))
                    .query("api-version", "2023-05-01")
                    .bearer(&login.token(client, *cloud, &management)?);
            let mut response = client.call(&request, Response::json_refusal)?;
            let key = response.json::<Value>()?["keys"][0]["value"].as_str().map(str::to_owned);
            key.map(Lease::lasting).ok_or_else(|| response.unexpected("a key"))
        })
    }
}
