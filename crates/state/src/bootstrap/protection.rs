//! The settings that protect an S3 bucket: how to tell that it has one, and how to add it.

use cloud::Error;
use cloud::aws::{AccessLogs, Aws, Bucket, Encryption};
use serde_json::{Value, json};

pub(super) enum Protection {
    RootAccess,
    EnforcedTls,
    PublicAccessBlock,
    Versioning,
    Encryption(Encryption),
    AccessLogs(AccessLogs),
}

/// The names by which Terragrunt knows its statements in a bucket's policy.
const ROOT_ACCESS: &str = "RootAccess";
const ENFORCED_TLS: &str = "EnforcedTLS";

impl Protection {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::RootAccess => "root access",
            Self::EnforcedTls => "enforced TLS",
            Self::PublicAccessBlock => "a block on public access",
            Self::Versioning => "versioning",
            Self::Encryption(_) => "the configured encryption",
            Self::AccessLogs(_) => "access logs",
        }
    }

    pub(super) fn is_on(&self, bucket: &Bucket<'_>) -> Result<bool, Error> {
        let has_statement = |id: &str| Ok(policy(bucket)?.1.iter().any(|statement| statement["Sid"] == id));
        match self {
            Self::RootAccess => has_statement(ROOT_ACCESS),
            Self::EnforcedTls => has_statement(ENFORCED_TLS),
            Self::PublicAccessBlock => bucket.blocks_public_access(),
            Self::Versioning => bucket.is_versioned(),
            Self::Encryption(wanted) => Ok(bucket.encryption()?.is_some_and(|found| {
                found.algorithm == wanted.algorithm && (wanted.kms_key.is_none() || found.kms_key == wanted.kms_key)
            })),
            Self::AccessLogs(wanted) => Ok(bucket.access_logs()?.is_some_and(|found| {
                found.bucket == wanted.bucket
                    && found.prefix == wanted.prefix
                    && (wanted.partition_by.is_none() || found.partition_by == wanted.partition_by)
            })),
        }
    }

    pub(super) fn add(&self, aws: &Aws, bucket: &Bucket<'_>) -> Result<(), Error> {
        let mut statement = match self {
            Self::PublicAccessBlock => return bucket.block_public_access(),
            Self::Versioning => return bucket.enable_versioning(),
            Self::Encryption(encryption) => return bucket.set_encryption(encryption),
            Self::AccessLogs(logs) => return bucket.set_access_logs(logs),
            Self::RootAccess => {
                let root = format!("arn:{}:iam::{}:root", aws.partition(), aws.caller_identity()?.account);
                json!({ "Sid": ROOT_ACCESS, "Effect": "Allow", "Principal": { "AWS": [root] } })
            }
            Self::EnforcedTls => {
                let unencrypted = json!({ "Bool": { "aws:SecureTransport": "false" } });
                json!({ "Sid": ENFORCED_TLS, "Effect": "Deny", "Principal": { "AWS": "*" }, "Condition": unencrypted })
            }
        };
        let arn = format!("arn:{}:s3:::{}", aws.partition(), bucket.name());
        statement["Action"] = "s3:*".into();
        statement["Resource"] = json!([arn, format!("{arn}/*")]);
        let (mut policy, mut statements) = policy(bucket)?;
        statements.push(statement);
        policy["Statement"] = statements.into();
        bucket.set_policy(&policy)
    }
}

/// The bucket's policy, or an empty one, with its statements taken out.
fn policy(bucket: &Bucket<'_>) -> Result<(Value, Vec<Value>), Error> {
    let mut policy = bucket.policy()?.map_or_else(|| json!({ "Version": "2012-10-17" }), Value::Object);
    let statements = match policy["Statement"].take() {
        Value::Null => Vec::new(),
        Value::Array(statements) => statements,
        only => vec![only],
    };
    Ok((policy, statements))
}
