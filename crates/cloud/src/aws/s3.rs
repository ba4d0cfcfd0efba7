//! The objects in an S3 bucket.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};

use super::{Aws, Service, xml};
use crate::Error;
use crate::error::tolerate;
use crate::http::{Parts, Request, Response, escape, escape_path};

pub struct Bucket<'a> {
    pub(super) aws: &'a Aws,
    pub(super) name: &'a str,
    /// Without a final slash.
    url: String,
    is_path_style: bool,
    customer_key: Option<&'a [u8]>,
}

impl Aws {
    /// With `path_style`, or where the name cannot be part of the host's, it goes in the path.
    pub fn bucket<'a>(&'a self, name: &'a str, path_style: bool) -> Result<Bucket<'a>, Error> {
        if name.contains([':', '/']) || name.ends_with("--x-s3") {
            return Err(Error::Setup(format!("`{name}` is not the name of a general purpose bucket")));
        }
        let endpoint = self.endpoint(Service::S3)?;
        let parts = Parts::of(&endpoint);
        // No certificate covers a name with dots.
        let fits_host = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-') || (c == '.' && !parts.is_secure());
        let is_path_style = path_style || !name.chars().all(fits_host) || parts.host_name().parse::<IpAddr>().is_ok();
        let url = match is_path_style {
            true => format!("{endpoint}/{}", escape(name)),
            false => format!("{}://{name}.{}{}", parts.scheme, parts.host, parts.path),
        };
        Ok(Bucket { aws: self, name, url, is_path_style, customer_key: None })
    }
}

impl<'a> Bucket<'a> {
    /// Reads and writes objects that S3 encrypts with this key.
    pub fn with_customer_key(self, customer_key: Option<&'a [u8]>) -> Self {
        Self { customer_key, ..self }
    }

    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The object, or one version of it. `None` only when S3 says that there is no such key.
    pub fn get(&self, key: &str, version: Option<&str>) -> Result<Option<Response>, Error> {
        let request = version.iter().fold(self.object("GET", key), |request, id| request.query("versionId", id));
        tolerate(self.call(self.keyed(request)), "NoSuchKey")
    }

    /// Writes the object unless there is one, and tells whether it did.
    pub fn create(&self, key: &str, json: &[u8], headers: &[(&str, String)]) -> Result<bool, Error> {
        let request = self.object("PUT", key).body("application/json", json).header("if-none-match", "*");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        match self.call(self.keyed(request)) {
            Err(error) if matches!(error.status(), Some(409 | 412)) => Ok(false),
            written => written.map(|_| true),
        }
    }

    /// In a versioned bucket, the object's versions remain.
    pub fn delete(&self, key: &str) -> Result<(), Error> {
        self.call(self.object("DELETE", key)).map(drop)
    }

    /// Every key that starts with `prefix`.
    pub fn list(&self, prefix: &str) -> Result<Vec<String>, Error> {
        let first = self.request("GET").query("list-type", "2").query("prefix", prefix);
        let (mut keys, mut next) = (Vec::new(), Some(first.clone()));
        while let Some(request) = next {
            next = xml::read(self.call(request)?, |page| {
                keys.extend(xml::all(page, "Key").filter_map(|key| key.text()).map(str::to_owned));
                Some(match xml::text(page, "IsTruncated")? {
                    "true" => {
                        Some(first.clone().query("continuation-token", xml::text(page, "NextContinuationToken")?))
                    }
                    _ => None,
                })
            })?;
        }
        Ok(keys)
    }

    /// A request about the bucket itself.
    pub(super) fn request(&self, method: &'static str) -> Request {
        Request::new(method, format!("{}{}", self.url, if self.is_path_style { "" } else { "/" }))
    }

    pub(super) fn call(&self, mut request: Request) -> Result<Response, Error> {
        if !request.body.is_empty() {
            let digest = BASE64_STANDARD.encode(Md5::digest(&request.body));
            request = request.header("content-md5", digest);
        }
        let response = tolerate(self.aws.call(Service::S3, request), "NoSuchBucket")?;
        response.ok_or_else(|| Error::NoBucket(self.name.to_owned()))
    }

    fn object(&self, method: &'static str, key: &str) -> Request {
        Request::new(method, format!("{}/{}", self.url, escape_path(key)))
    }

    fn keyed(&self, request: Request) -> Request {
        let Some(key) = self.customer_key else { return request };
        request
            .header("x-amz-server-side-encryption-customer-algorithm", "AES256")
            .header("x-amz-server-side-encryption-customer-key", BASE64_STANDARD.encode(key))
            .header("x-amz-server-side-encryption-customer-key-md5", BASE64_STANDARD.encode(Md5::digest(key)))
    }
}
