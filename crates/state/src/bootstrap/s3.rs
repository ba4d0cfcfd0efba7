//! The state bucket, the bucket for its access logs, and the lock table.

use std::collections::BTreeMap;

use cloud::Error;
use cloud::aws::{AccessLogs, Bucket, Encryption};

use super::protection::Protection;
use super::{BootstrapError, Change, Consent, ask_to_create, wait_for};
use crate::backend::S3;
use crate::settings::Settings;

pub(super) struct S3Setup {
    s3: S3,
    state: Wanted,
    logs: Option<Wanted>,
    grants_log_delivery: bool,
    may_update: bool,
    table: Option<String>,
    table_tags: BTreeMap<String, String>,
    encrypts_table: bool,
}

struct Wanted {
    name: String,
    tags: BTreeMap<String, String>,
    protections: Vec<Protection>,
}

impl S3Setup {
    pub(super) fn new(s3: S3, settings: &Settings<'_>) -> Self {
        let unless = |skip: &str, protection| (!settings.is_on(skip)).then_some(protection);
        let algorithm = settings.text("bucket_sse_algorithm").unwrap_or_else(|| "aws:kms".to_owned());
        let kms_key = settings.text("bucket_sse_kms_key_id").filter(|_| algorithm.starts_with("aws:kms"));
        let logs = settings.text("accesslogging_bucket_name").filter(|_| !settings.is_on("skip_bucket_accesslogging"));
        let access_logs = |bucket| AccessLogs {
            bucket,
            prefix: settings.exact_text("accesslogging_target_prefix").unwrap_or_else(|| "TFStateLogs/".to_owned()),
            partition_by: settings.text("accesslogging_target_object_partition_date_source"),
        };
        let for_state = [
            unless("skip_bucket_public_access_blocking", Protection::PublicAccessBlock),
            unless("skip_bucket_versioning", Protection::Versioning),
            unless("skip_bucket_ssencryption", Protection::Encryption(Encryption { algorithm, kms_key })),
            logs.clone().map(access_logs).map(Protection::AccessLogs),
            unless("skip_bucket_root_access", Protection::RootAccess),
            unless("skip_bucket_enforced_tls", Protection::EnforcedTls),
        ];
        // S3 delivers no logs to a bucket that is encrypted with KMS.
        let managed = Encryption { algorithm: "AES256".to_owned(), kms_key: None };
        let for_logs = [
            unless("skip_accesslogging_bucket_public_access_blocking", Protection::PublicAccessBlock),
            unless("skip_bucket_versioning", Protection::Versioning),
            unless("skip_accesslogging_bucket_ssencryption", Protection::Encryption(managed)),
            unless("skip_accesslogging_bucket_enforced_tls", Protection::EnforcedTls),
        ];
        let wanted = |name, tags, protections: Vec<Option<Protection>>| Wanted {
            name,
            tags: settings.map(tags),
            protections: protections.into_iter().flatten().collect(),
        };
        Self {
            state: wanted(s3.bucket.clone(), "s3_bucket_tags", for_state.into()),
            logs: logs.map(|name| wanted(name, "accesslogging_bucket_tags", for_logs.into())),
            grants_log_delivery: !settings.is_on("skip_accesslogging_bucket_acl"),
            may_update: !settings.is_on("disable_bucket_update"),
            table: s3.table.clone().or_else(|| settings.text("lock_table")),
            table_tags: settings.map("dynamodb_table_tags"),
            encrypts_table: settings.is_on("enable_lock_table_ssencryption"),
            s3,
        }
    }

    pub(super) fn missing(&self) -> Result<Option<String>, Error> {
        if !self.bucket(&self.state)?.exists()? {
            return Ok(Some(format!("bucket `{}`", self.state.name)));
        }
        let Some(table) = &self.table else { return Ok(None) };
        Ok(self.s3.aws.lock_table(table).status()?.is_none().then(|| format!("DynamoDB table `{table}`")))
    }

    pub(super) fn apply(&self, consent: Consent<'_>) -> Result<(), BootstrapError> {
        self.s3.check_account()?;
        let is_new = self.create(&self.state, consent)?;
        if is_new || self.may_update {
            let lacking = self.lacking(&self.state, is_new)?;
            let names: Vec<_> = lacking.iter().map(|protection| protection.name()).collect();
            if is_new || (!names.is_empty() && consent(Change::Update { bucket: &self.state.name, lacking: &names })) {
                for protection in lacking {
                    if let (Protection::AccessLogs(_), Some(logs)) = (protection, &self.logs) {
                        self.prepare_for_logs(logs, consent)?;
                    }
                    protection.add(&self.s3.aws, &self.bucket(&self.state)?)?;
                }
            }
        }
        self.table.as_deref().map_or(Ok(()), |name| self.prepare_table(name))
    }

    /// Tells whether it was missing.
    fn create(&self, wanted: &Wanted, consent: Consent<'_>) -> Result<bool, BootstrapError> {
        let bucket = self.bucket(wanted)?;
        if bucket.exists()? {
            return Ok(false);
        }
        ask_to_create(&wanted.name, consent)?;
        bucket.create_bucket(&wanted.tags)?;
        wait_for(&wanted.name, || bucket.exists()).map(|()| true)
    }

    fn lacking<'w>(&self, wanted: &'w Wanted, is_new: bool) -> Result<Vec<&'w Protection>, Error> {
        let (bucket, mut lacking) = (self.bucket(wanted)?, Vec::new());
        for protection in &wanted.protections {
            // Another process may be at work on a new bucket, and a policy cannot hold one statement twice.
            let is_statement = matches!(protection, Protection::RootAccess | Protection::EnforcedTls);
            if (is_new && !is_statement) || !protection.is_on(&bucket)? {
                lacking.push(protection);
            }
        }
        Ok(lacking)
    }

    fn prepare_for_logs(&self, logs: &Wanted, consent: Consent<'_>) -> Result<(), BootstrapError> {
        let bucket = self.bucket(logs)?;
        if logs.name != self.state.name {
            let is_new = self.create(logs, consent)?;
            self.lacking(logs, is_new)?.iter().try_for_each(|protection| protection.add(&self.s3.aws, &bucket))?;
        }
        Ok(if self.grants_log_delivery { bucket.accept_access_logs() } else { Ok(()) }?)
    }

    fn prepare_table(&self, name: &str) -> Result<(), BootstrapError> {
        let table = self.s3.aws.lock_table(name);
        match table.status()? {
            None => table.create_table(&self.table_tags, self.encrypts_table)?,
            Some(status) if self.encrypts_table && !status.is_encrypted => table.encrypt()?,
            Some(_) => {}
        }
        wait_for(name, || Ok(table.status()?.is_some_and(|status| status.is_active)))
    }

    fn bucket<'b>(&'b self, wanted: &'b Wanted) -> Result<Bucket<'b>, Error> {
        self.s3.aws.bucket(&wanted.name, self.s3.is_path_style)
    }
}
