//! Creating an S3 bucket, and the settings that protect it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Bucket;
use super::xml::{self, element, leaf, s3_document};
use crate::Error;
use crate::error::tolerate;
use crate::http::Response;

const PUBLIC_ACCESS_BLOCKS: [&str; 4] =
    ["BlockPublicAcls", "IgnorePublicAcls", "BlockPublicPolicy", "RestrictPublicBuckets"];
const LOG_DELIVERY: &str = "http://acs.amazonaws.com/groups/s3/LogDelivery";

/// How objects are encrypted when their writer does not say.
#[derive(Clone, PartialEq)]
pub struct Encryption {
    pub algorithm: String,
    /// The account's own key for S3, if unset.
    pub kms_key: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct AccessLogs {
    pub bucket: String,
    pub prefix: String,
    /// `EventTime` or `DeliveryTime`, to sort the logs into folders by date.
    pub partition_by: Option<String>,
}

impl Bucket<'_> {
    /// One that the caller may not see is an error.
    pub fn exists(&self) -> Result<bool, Error> {
        match self.call(self.request("HEAD")) {
            Err(error) if error.status() == Some(404) => Ok(false),
            found => found.map(|_| true),
        }
    }

    /// It is no error if another process of the same account has just done so.
    pub fn create_bucket(&self, tags: &BTreeMap<String, String>) -> Result<(), Error> {
        let tag = |(key, value): (&String, &String)| element("Tag", &(leaf("Key", key) + &leaf("Value", value)));
        let tags: String = tags.iter().map(tag).collect();
        let region = (self.aws.region != "us-east-1").then(|| leaf("LocationConstraint", &self.aws.region));
        // An organization's policy may demand tags at creation, where other makers' servers ignore them.
        let settings: String = region.into_iter().chain((!tags.is_empty()).then(|| element("Tags", &tags))).collect();
        // Access logs are delivered through an ACL, which a bucket with the default ownership cannot have.
        let mut request = self.request("PUT").header("x-amz-object-ownership", "ObjectWriter");
        if !settings.is_empty() {
            request = request.body("application/xml", s3_document("CreateBucketConfiguration", &settings));
        }
        match self.call(request) {
            Err(error) if matches!(error.code(), "BucketAlreadyOwnedByYou" | "OperationAborted") => Ok(()),
            Ok(_) if !tags.is_empty() => match self.set("tagging", "Tagging", &element("TagSet", &tags)) {
                Err(Error::NoBucket(_)) => Ok(()),
                tagged => tolerate(tagged, "MethodNotAllowed").map(drop),
            },
            created => created.map(drop),
        }
    }

    pub fn is_versioned(&self) -> Result<bool, Error> {
        xml::read(self.setting("versioning")?, |versioning| Some(xml::text(versioning, "Status") == Some("Enabled")))
    }

    pub fn enable_versioning(&self) -> Result<(), Error> {
        self.set("versioning", "VersioningConfiguration", &leaf("Status", "Enabled"))
    }

    pub fn encryption(&self) -> Result<Option<Encryption>, Error> {
        let response = tolerate(self.setting("encryption"), "ServerSideEncryptionConfigurationNotFoundError")?;
        let Some(response) = response else { return Ok(None) };
        xml::read(response, |rules| {
            let text = |name| xml::text(rules, name).map(str::to_owned);
            Some(text("SSEAlgorithm").map(|algorithm| Encryption { algorithm, kms_key: text("KMSMasterKeyID") }))
        })
    }

    pub fn set_encryption(&self, encryption: &Encryption) -> Result<(), Error> {
        let key = encryption.kms_key.as_deref().map(|key| leaf("KMSMasterKeyID", key)).unwrap_or_default();
        let default =
            element("ApplyServerSideEncryptionByDefault", &(leaf("SSEAlgorithm", &encryption.algorithm) + &key));
        let rule = element("Rule", &(default + &leaf("BucketKeyEnabled", "true")));
        self.set("encryption", "ServerSideEncryptionConfiguration", &rule)
    }

    pub fn blocks_public_access(&self) -> Result<bool, Error> {
        let response = tolerate(self.setting("publicAccessBlock"), "NoSuchPublicAccessBlockConfiguration")?;
        let Some(response) = response else { return Ok(false) };
        xml::read(response, |blocks| Some(PUBLIC_ACCESS_BLOCKS.iter().all(|it| xml::text(blocks, it) == Some("true"))))
    }

    pub fn block_public_access(&self) -> Result<(), Error> {
        let blocks = PUBLIC_ACCESS_BLOCKS.map(|name| leaf(name, "true")).concat();
        self.set("publicAccessBlock", "PublicAccessBlockConfiguration", &blocks)
    }

    /// `None` only when S3 says that there is none, so that no caller replaces a policy that it could not read.
    pub fn policy(&self) -> Result<Option<serde_json::Map<String, Value>>, Error> {
        tolerate(self.setting("policy"), "NoSuchBucketPolicy")?.map(|mut response| response.json()).transpose()
    }

    pub fn set_policy(&self, policy: &Value) -> Result<(), Error> {
        self.call(self.request("PUT").query("policy", "").json(policy)).map(drop)
    }

    pub fn access_logs(&self) -> Result<Option<AccessLogs>, Error> {
        xml::read(self.setting("logging")?, |logging| {
            let text = |name| xml::text(logging, name).map(str::to_owned);
            let (prefix, partition_by) = (text("TargetPrefix").unwrap_or_default(), text("PartitionDateSource"));
            Some(text("TargetBucket").map(|bucket| AccessLogs { bucket, prefix, partition_by }))
        })
    }

    pub fn set_access_logs(&self, logs: &AccessLogs) -> Result<(), Error> {
        let mut settings = leaf("TargetBucket", &logs.bucket) + &leaf("TargetPrefix", &logs.prefix);
        if let Some(date) = &logs.partition_by {
            let partitioned = element("PartitionedPrefix", &leaf("PartitionDateSource", date));
            settings += &element("TargetObjectKeyFormat", &partitioned);
        }
        self.set("logging", "BucketLoggingStatus", &element("LoggingEnabled", &settings))
    }

    /// Lets S3 deliver other buckets' access logs to this one. The grants that it has stay.
    pub fn accept_access_logs(&self) -> Result<(), Error> {
        let policy = xml::read(self.setting("acl")?, |acl| {
            let markup = |node: roxmltree::Node<'_, '_>| node.document().input_text()[node.range()].to_owned();
            let mut grants: String = xml::all(acl, "Grant").map(markup).collect();
            for permission in ["WRITE", "READ_ACP"] {
                let wanted = [Some(LOG_DELIVERY), Some(permission)];
                if !xml::all(acl, "Grant").any(|it| [xml::text(it, "URI"), xml::text(it, "Permission")] == wanted) {
                    let kind = r#"xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="Group""#;
                    let grantee = format!("<Grantee {kind}>{}</Grantee>", leaf("URI", LOG_DELIVERY));
                    grants += &element("Grant", &(grantee + &leaf("Permission", permission)));
                }
            }
            Some(markup(xml::all(acl, "Owner").next()?) + &element("AccessControlList", &grants))
        })?;
        self.set("acl", "AccessControlPolicy", &policy)
    }

    fn setting(&self, name: &str) -> Result<Response, Error> {
        self.call(self.request("GET").query(name, ""))
    }

    fn set(&self, name: &str, root: &str, markup: &str) -> Result<(), Error> {
        self.call(self.request("PUT").query(name, "").body("application/xml", s3_document(root, markup))).map(drop)
    }
}
