//! The attributes at the top of a file that hold one setting each.

use value::Value;

use super::{DEFAULT_RETRYABLE_ERRORS, Merge, Origin, Retry, Section};
use crate::fields::{Field, Fields};

/// An empty string counts as unset.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub download_dir: Option<String>,
    pub prevent_destroy: Option<bool>,
    pub terraform_binary: Option<String>,
    pub terraform_version_constraint: Option<String>,
    pub terragrunt_version_constraint: Option<String>,
    pub iam_role: Option<String>,
    pub iam_assume_role_duration: Option<u32>,
    pub iam_assume_role_session_name: Option<String>,
    pub iam_web_identity_token: Option<String>,
    /// Never inherited: a root file that is also found as a unit sets it for itself alone.
    pub skip: Option<bool>,
    retryable_errors: Option<Vec<String>>,
    retry_max_attempts: Option<u32>,
    retry_sleep_interval_sec: Option<u32>,
    /// Its span is the unit's whole file.
    pub origin: Origin,
}

impl Section for Options {
    fn decode(file: &mut Fields) -> Option<Self> {
        Some(Self {
            download_dir: file.filled("download_dir"),
            prevent_destroy: file.optional("prevent_destroy"),
            terraform_binary: file.filled("terraform_binary"),
            terraform_version_constraint: file.filled("terraform_version_constraint"),
            terragrunt_version_constraint: file.filled("terragrunt_version_constraint"),
            iam_role: file.filled("iam_role"),
            iam_assume_role_duration: file.optional("iam_assume_role_duration"),
            iam_assume_role_session_name: file.filled("iam_assume_role_session_name"),
            iam_web_identity_token: file.filled("iam_web_identity_token"),
            skip: file.optional("skip"),
            retryable_errors: file.optional("retryable_errors"),
            retry_max_attempts: file.optional("retry_max_attempts"),
            retry_sleep_interval_sec: file.optional("retry_sleep_interval_sec"),
            origin: file.origin(),
        })
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        let retryable_errors = match (parent.retryable_errors, self.retryable_errors) {
            (Some(inherited), Some(own)) if merge.deep => Some([inherited, own].concat()),
            (inherited, own) => own.or(inherited),
        };
        Self {
            download_dir: self.download_dir.or(parent.download_dir),
            prevent_destroy: self.prevent_destroy.or(parent.prevent_destroy),
            terraform_binary: self.terraform_binary.or(parent.terraform_binary),
            terraform_version_constraint: self.terraform_version_constraint.or(parent.terraform_version_constraint),
            terragrunt_version_constraint: self.terragrunt_version_constraint.or(parent.terragrunt_version_constraint),
            iam_role: self.iam_role.or(parent.iam_role),
            iam_assume_role_duration: self.iam_assume_role_duration.or(parent.iam_assume_role_duration),
            iam_assume_role_session_name: self.iam_assume_role_session_name.or(parent.iam_assume_role_session_name),
            iam_web_identity_token: self.iam_web_identity_token.or(parent.iam_web_identity_token),
            skip: self.skip,
            retryable_errors,
            retry_max_attempts: self.retry_max_attempts.or(parent.retry_max_attempts),
            retry_sleep_interval_sec: self.retry_sleep_interval_sec.or(parent.retry_sleep_interval_sec),
            origin: Origin {
                span: self.origin.span,
                marks: self.origin.marks | parent.origin.marks,
                unknown: self.origin.unknown.or(parent.origin.unknown),
            },
        }
    }
}

impl Options {
    pub(crate) const NAMES: [&str; 13] = [
        "terraform_binary",
        "terraform_version_constraint",
        "terragrunt_version_constraint",
        "download_dir",
        "prevent_destroy",
        "iam_role",
        "iam_assume_role_duration",
        "iam_assume_role_session_name",
        "iam_web_identity_token",
        "skip",
        "retryable_errors",
        "retry_max_attempts",
        "retry_sleep_interval_sec",
    ];

    /// The attributes that Terragrunt 1.0 dropped.
    pub(crate) const DROPPED: &[&str] = Self::NAMES.split_at(9).1;

    /// The old retry attributes as a block, with the defaults that they had.
    pub(super) fn old_retry(&self) -> Option<Retry> {
        let is_set =
            self.retryable_errors.is_some() || self.retry_max_attempts.or(self.retry_sleep_interval_sec).is_some();
        let defaults = || DEFAULT_RETRYABLE_ERRORS.iter().map(|&pattern| pattern.to_owned()).collect();
        is_set.then(|| Retry {
            name: "retryable_errors".to_owned(),
            retryable_errors: self.retryable_errors.clone().unwrap_or_else(defaults),
            max_attempts: self.retry_max_attempts.unwrap_or(3),
            sleep_interval_sec: self.retry_sleep_interval_sec.unwrap_or(5),
            origin: self.origin,
        })
    }

    /// The attributes that `render` shows: some always, and the others when they are set.
    pub(crate) fn render(&self) -> impl Iterator<Item = (&'static str, Value)> + use<> {
        let text = |text: &Option<String>| Some(text.as_deref().unwrap_or_default().into());
        let values = [
            text(&self.terraform_binary),
            text(&self.terraform_version_constraint),
            text(&self.terragrunt_version_constraint),
            text(&self.download_dir),
            self.prevent_destroy.map(Value::from),
            text(&self.iam_role),
            Some(self.iam_assume_role_duration.render()),
            text(&self.iam_assume_role_session_name),
            text(&self.iam_web_identity_token),
            self.skip.map(Value::from),
            self.retryable_errors.as_ref().map(Field::render),
            self.retry_max_attempts.as_ref().map(Field::render),
            self.retry_sleep_interval_sec.as_ref().map(Field::render),
        ];
        Self::NAMES.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?)))
    }
}
