//! The `gcs` backend.

use cloud::Error;
use cloud::google::{Bucket, Login};
use cloud::http::Response;

use crate::location::join;
use crate::migrate::{Lock, Writable};
use crate::settings::Settings;
use crate::{Location, Unreadable};

pub(crate) struct Gcs {
    pub(crate) bucket: Bucket,
    /// The lock is never encrypted with the customer's key.
    locks: Bucket,
    /// The name of the state and of its lock, less their extensions.
    stem: String,
    kms_key: Option<String>,
}

impl Gcs {
    pub(crate) fn new(settings: &Settings<'_>, workspace: &str) -> Result<Self, Unreadable> {
        let client = settings.client;
        if client.variable(&["GOOGLE_BACKEND_UNIVERSE_DOMAIN", "GOOGLE_CLOUD_UNIVERSE_DOMAIN"]).is_some() {
            settings.distrust::<()>("universe_domain");
        }
        let in_environment =
            || client.variable(&["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS"]).map(str::to_owned);
        let accounts = ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
        let login = Login {
            access_token: settings.text_or("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]),
            credentials: settings.text("credentials").or_else(in_environment),
            impersonate: settings.text_or("impersonate_service_account", &accounts),
            delegates: settings.list("impersonate_service_account_delegates"),
        };
        let endpoints = ["GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"];
        let (name, endpoint) = (settings.required("bucket")?, settings.text_or("storage_custom_endpoint", &endpoints));
        let key = settings.text_or("encryption_key", &["GOOGLE_ENCRYPTION_KEY"]).map(|key| client.file_or_text(&key));
        let key = key.transpose()?.and_then(|key| settings.decode_key("encryption_key", &key));
        let bucket = || Bucket::new(client, &name, login.clone(), endpoint.as_deref());
        Ok(Self {
            bucket: bucket().with_customer_key(key),
            locks: bucket(),
            stem: join(&[settings.text("prefix").unwrap_or_default().trim_start_matches('/'), workspace]),
            kms_key: settings.text_or("kms_encryption_key", &["GOOGLE_KMS_ENCRYPTION_KEY"]),
        })
    }

    pub(crate) fn location(&self) -> Location {
        let realm = self.bucket.custom_origin().unwrap_or_default();
        Location::Object { scheme: "gs", realm, bucket: self.bucket.name().to_owned(), key: self.key() }
    }

    fn key(&self) -> String {
        format!("{}.tfstate", self.stem)
    }
}

impl Writable for Gcs {
    fn is_versioned(&self) -> Result<bool, Error> {
        self.bucket.is_versioned()
    }

    fn locks(&self) -> Vec<Lock<'_>> {
        let name = || format!("{}.tflock", self.stem);
        let take = Box::new(move |info: &str| self.locks.create(&name(), info.as_bytes(), None));
        vec![Lock { take, release: Box::new(move || self.locks.delete(&name())) }]
    }

    fn get(&self) -> Result<Option<Response>, Error> {
        self.bucket.get(&self.key(), None)
    }

    fn create(&self, state: &[u8]) -> Result<bool, Error> {
        self.bucket.create(&self.key(), state, self.kms_key.as_deref())
    }

    fn delete(&self) -> Result<(), Error> {
        self.bucket.delete(&self.key())
    }
}
