//! The `s3` backend.

use std::io::{self, Read};

use cloud::Error;
use cloud::aws::{Aws, Bucket, LockTable, Service};
use md5::{Digest, Md5};

use super::s3_login;
use crate::location::join;
use crate::migrate::{Lock, Writable};
use crate::settings::Settings;
use crate::{Location, StateError, Unreadable};

pub(crate) struct S3 {
    pub(crate) aws: Aws,
    pub(crate) bucket: String,
    pub(crate) is_path_style: bool,
    pub(crate) table: Option<String>,
    key: String,
    uses_lock_file: bool,
    customer_key: Option<Vec<u8>>,
    /// The encryption and the ACL of what is written.
    write_headers: Vec<(&'static str, String)>,
    state_tags: String,
    allowed_accounts: Vec<String>,
    forbidden_accounts: Vec<String>,
}

impl S3 {
    pub(crate) fn new(settings: &Settings<'_>, workspace: &str) -> Result<Self, Unreadable> {
        settings.ignore(&["lock_tags", "max_retries", "retry_mode", "skip_credentials_validation"]);
        settings.ignore(&["skip_region_validation", "skip_requesting_account_id", "skip_s3_checksum"]);
        let (key, prefix) = (settings.required("key")?, settings.exact_text("workspace_key_prefix"));
        // Terraform before 1.6 tidies such a key, and later engines take it as it is.
        if key.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
            settings.distrust::<()>("key");
        }
        let customer_key = settings.text_or("sse_customer_key", &["AWS_SSE_CUSTOMER_KEY"]);
        let customer_key = customer_key.and_then(|key| settings.decode_key("sse_customer_key", &key));
        let encrypts = settings.is_on("encrypt");
        let mut write_headers = Vec::from_iter(settings.text("acl").map(|acl| ("x-amz-acl", acl)));
        match settings.text("kms_key_id") {
            _ if !encrypts || customer_key.is_some() => {}
            Some(key) => write_headers.extend([
                ("x-amz-server-side-encryption", "aws:kms".to_owned()),
                ("x-amz-server-side-encryption-aws-kms-key-id", key),
            ]),
            None => write_headers.push(("x-amz-server-side-encryption", "AES256".to_owned())),
        }
        let tag = |(key, value): (&String, &String)| [key, value].map(|text| cloud::http::escape(text)).join("=");
        Ok(Self {
            aws: Aws::new(settings.client, s3_login::config(settings))?,
            bucket: settings.required("bucket")?,
            is_path_style: settings.is_on("use_path_style") | settings.is_on("force_path_style"),
            table: settings.text("dynamodb_table"),
            key: if workspace == "default" {
                key
            } else {
                join(&[prefix.as_deref().unwrap_or("env:"), workspace, &key])
            },
            uses_lock_file: settings.is_on("use_lockfile"),
            customer_key: customer_key.filter(|_| encrypts),
            write_headers,
            state_tags: settings.map("state_tags").iter().map(tag).collect::<Vec<_>>().join("&"),
            allowed_accounts: settings.list("allowed_account_ids"),
            forbidden_accounts: settings.list("forbidden_account_ids"),
        })
    }

    pub(crate) fn location(&self) -> Location {
        let custom = self.aws.custom_endpoint(Service::S3).filter(|endpoint| !endpoint.contains(".amazonaws.com"));
        let realm = custom.unwrap_or(self.aws.partition()).to_ascii_lowercase();
        Location::Object { scheme: "s3", realm, bucket: self.bucket.clone(), key: self.key.clone() }
    }

    /// Like the engine, it refuses a state that differs from its digest in DynamoDB, if that can be read.
    pub(crate) fn stream<T>(
        &self,
        consume: impl FnOnce(&mut dyn Read) -> Result<T, StateError>,
    ) -> Result<Option<T>, StateError> {
        self.check_account()?;
        let Some(table) = &self.table else {
            return self.objects()?.get(&self.key, None)?.map(|mut response| consume(&mut response)).transpose();
        };
        std::thread::scope(|scope| {
            let recorded = || self.aws.lock_table(table).get(&self.digest_id(), "Digest").ok().flatten();
            let recorded = std::thread::Builder::new().spawn_scoped(scope, recorded)?;
            let mut body = self.objects()?.get(&self.key, None)?.map(|response| Hashed(response, Md5::new()));
            let result = body.as_mut().map(|body| consume(body)).transpose()?;
            let digest = body.map(|Hashed(_, digest)| hex::encode(digest.finalize()));
            match recorded.join().unwrap_or_default().filter(|recorded| recorded.len() == 32) {
                Some(recorded) if Some(recorded.to_ascii_lowercase()) != digest => {
                    Err(StateError::Digest(table.clone()))
                }
                _ => Ok(result),
            }
        })
    }

    pub(crate) fn check_account(&self) -> Result<(), Error> {
        if self.allowed_accounts.is_empty() && self.forbidden_accounts.is_empty() {
            return Ok(());
        }
        let account = self.aws.caller_identity()?.account;
        let is_allowed = self.allowed_accounts.is_empty() || self.allowed_accounts.contains(&account);
        if is_allowed && !self.forbidden_accounts.contains(&account) {
            return Ok(());
        }
        Err(Error::Setup(format!("the backend does not allow the account {account}")))
    }

    fn objects(&self) -> Result<Bucket<'_>, Error> {
        Ok(self.aws.bucket(&self.bucket, self.is_path_style)?.with_customer_key(self.customer_key.as_deref()))
    }

    fn lock_table(&self) -> Option<LockTable<'_>> {
        self.table.as_deref().map(|name| self.aws.lock_table(name))
    }

    fn lock_id(&self) -> String {
        format!("{}/{}", self.bucket, self.key)
    }

    fn digest_id(&self) -> String {
        self.lock_id() + "-md5"
    }
}

impl Writable for S3 {
    fn is_versioned(&self) -> Result<bool, Error> {
        self.objects()?.is_versioned()
    }

    fn locks(&self) -> Vec<Lock<'_>> {
        let file = self.uses_lock_file.then(|| Lock {
            take: Box::new(|info| {
                self.objects()?.create(&(self.key.clone() + ".tflock"), info.as_bytes(), &self.write_headers)
            }),
            release: Box::new(|| self.objects()?.delete(&(self.key.clone() + ".tflock"))),
        });
        let item = self.table.as_deref().map(|table| Lock {
            take: Box::new(move |info| self.aws.lock_table(table).create(&self.lock_id(), "Info", info)),
            release: Box::new(move || self.aws.lock_table(table).delete(&self.lock_id())),
        });
        file.into_iter().chain(item).collect()
    }

    fn get(&self) -> Result<Option<cloud::http::Response>, Error> {
        self.check_account()?;
        self.objects()?.get(&self.key, None)
    }

    fn create(&self, state: &[u8]) -> Result<bool, Error> {
        let mut headers = self.write_headers.clone();
        headers.extend((!self.state_tags.is_empty()).then(|| ("x-amz-tagging", self.state_tags.clone())));
        self.objects()?.create(&self.key, state, &headers)
    }

    fn record_digest(&self, state: &[u8]) -> Result<(), Error> {
        self.lock_table()
            .map_or(Ok(()), |table| table.put(&self.digest_id(), "Digest", &hex::encode(Md5::digest(state))))
    }

    /// The digest goes first: the engine accepts a state without one, but not one without its state.
    fn delete(&self) -> Result<(), Error> {
        self.lock_table().map_or(Ok(()), |table| table.delete(&self.digest_id()))?;
        self.objects()?.delete(&self.key)
    }
}

struct Hashed<R>(R, Md5);

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.update(&buffer[..length]))
    }
}
