//! A bucket, through the JSON API.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Login;
use crate::http::{Parts, Request, Response, Route, escape};
use crate::{Client, Error};

pub struct Bucket {
    client: Client,
    name: String,
    /// Ends in `/storage/v1`, unless a custom endpoint says otherwise.
    endpoint: String,
    /// An emulator takes none.
    login: Option<Login>,
    customer_key: Option<Vec<u8>>,
}

pub struct NewBucket {
    pub project: String,
    pub location: String,
    pub labels: BTreeMap<String, String>,
    pub is_versioned: bool,
    pub has_uniform_access: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    /// Its presence tells a listing from any other answer.
    #[serde(rename = "kind")]
    _kind: String,
    #[serde(default)]
    items: Vec<Item>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
struct Item {
    name: String,
}

impl Bucket {
    /// `endpoint` is like `https://host/storage/v1/`. Makes no request.
    pub fn new(client: &Client, name: &str, login: Login, endpoint: Option<&str>) -> Self {
        let emulator = client.variable(&["STORAGE_EMULATOR_HOST"]);
        let origin = match emulator {
            Some(url) if url.contains("://") => Parts::of(url).origin(),
            Some(host) => format!("http://{host}"),
            None => "https://storage.googleapis.com".to_owned(),
        };
        let endpoint = endpoint.map_or_else(|| origin + "/storage/v1", |url| url.trim_end_matches('/').to_owned());
        let login = emulator.is_none().then_some(login);
        Self { client: client.clone(), name: name.to_owned(), endpoint, login, customer_key: None }
    }

    /// Reads and writes objects that Google encrypts with this key.
    pub fn with_customer_key(self, customer_key: Option<Vec<u8>>) -> Self {
        Self { customer_key, ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The server that holds it. `None` for Google's own, by whichever of its names.
    pub fn custom_origin(&self) -> Option<String> {
        let endpoint = Parts::of(&self.endpoint);
        (!endpoint.host_name().ends_with(".googleapis.com")).then(|| endpoint.origin())
    }

    /// The object, or one generation of it. `None` only when the bucket is there and does not list it.
    pub fn get(&self, name: &str, generation: Option<&str>) -> Result<Option<Response>, Error> {
        let request = self.object("GET", name).query("alt", "media");
        match self.call(self.keyed(generation.iter().fold(request, |it, number| it.query("generation", number)))) {
            // A missing bucket, and a server that is not the storage service, give the same status.
            Err(error) if error.status() == Some(404) && !self.list(name)?.iter().any(|it| it == name) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Writes the object unless there is one, and tells whether it did.
    pub fn create(&self, name: &str, json: &[u8], kms_key: Option<&str>) -> Result<bool, Error> {
        let url = format!("{}/upload/storage/v1/b/{}/o", Parts::of(&self.endpoint).origin(), escape(&self.name));
        let request = Request::new("POST", url).query("uploadType", "media").query("name", name);
        let request = kms_key.iter().fold(request, |request, key| request.query("kmsKeyName", key));
        match self.call(self.keyed(request.query("ifGenerationMatch", "0").body("text/plain", json))) {
            Err(error) if error.status() == Some(412) => Ok(false),
            written => self.in_bucket(written).map(|_| true),
        }
    }

    /// In a versioned bucket, the object's generations remain.
    pub fn delete(&self, name: &str) -> Result<(), Error> {
        self.call(self.object("DELETE", name)).map(drop)
    }

    /// The name of every object that starts with `prefix`.
    pub fn list(&self, prefix: &str) -> Result<Vec<String>, Error> {
        let first = Request::get(self.url() + "/o").query("prefix", prefix);
        let (mut names, mut next) = (Vec::new(), Some(first.clone()));
        while let Some(request) = next {
            let page: Page = self.in_bucket(self.call(request))?.json()?;
            names.extend(page.items.into_iter().map(|item| item.name));
            next = page.next_page_token.map(|token| first.clone().query("pageToken", &token));
        }
        Ok(names)
    }

    pub fn is_versioned(&self) -> Result<bool, Error> {
        let bucket: Value = self.in_bucket(self.call(Request::get(self.url())))?.json()?;
        Ok(bucket["versioning"]["enabled"] == true)
    }

    pub fn create_bucket(&self, new: &NewBucket) -> Result<(), Error> {
        let mut bucket = json!({
            "name": self.name,
            "location": new.location,
            "labels": new.labels,
            "versioning": { "enabled": new.is_versioned },
        });
        if new.has_uniform_access {
            bucket["iamConfiguration"] = json!({ "uniformBucketLevelAccess": { "enabled": true } });
        }
        match self
            .call(Request::new("POST", format!("{}/b", self.endpoint)).query("project", &new.project).json(&bucket))
        {
            // Either another process has just made it, or the name is somebody else's and it cannot be read.
            Err(error) if error.status() == Some(409) && self.is_versioned().is_ok() => Ok(()),
            created => created.map(drop),
        }
    }

    fn url(&self) -> String {
        format!("{}/b/{}", self.endpoint, escape(&self.name))
    }

    fn object(&self, method: &'static str, name: &str) -> Request {
        Request::new(method, format!("{}/o/{}", self.url(), escape(name)))
    }

    fn keyed(&self, request: Request) -> Request {
        let Some(key) = &self.customer_key else { return request };
        request
            .header("x-goog-encryption-algorithm", "AES256")
            .header("x-goog-encryption-key", BASE64_STANDARD.encode(key))
            .header("x-goog-encryption-key-sha256", BASE64_STANDARD.encode(digest::digest(&digest::SHA256, key)))
    }

    fn call(&self, request: Request) -> Result<Response, Error> {
        let request = match &self.login {
            Some(login) => login.authorize(&self.client, request).map_err(|error| Error::Setup(error.to_string()))?,
            None => request,
        };
        self.client.call(&request.routed(Route::Fixed), Response::json_refusal)
    }

    /// For a call in which only the bucket can be missing.
    fn in_bucket(&self, answer: Result<Response, Error>) -> Result<Response, Error> {
        answer.map_err(|error| if error.status() == Some(404) { Error::NoBucket(self.name.clone()) } else { error })
    }
}
