//! `remote_state`, as the engine gets it: a generated block, or arguments to `init`.

use std::fmt::Write;

use diag::Diagnostic;
use state::Backend;
use unit::RemoteState;
use value::{Kind, Value, hcl};

use crate::Error;
use crate::module::Module;

pub(crate) const HOW_TO_CREATE: &str = "Create it with --backend-bootstrap, or with `terrane backend bootstrap`.";

/// Settings for creating a bucket, which the engine does not know.
const S3_BOOTSTRAP_KEYS: [&str; 21] = [
    "accesslogging_bucket_name",
    "accesslogging_bucket_tags",
    "accesslogging_target_object_partition_date_source",
    "accesslogging_target_prefix",
    "bucket_sse_algorithm",
    "bucket_sse_kms_key_id",
    "disable_aws_client_checksums",
    "disable_bucket_update",
    "dynamodb_table_tags",
    "enable_lock_table_ssencryption",
    "s3_bucket_tags",
    "skip_accesslogging_bucket_acl",
    "skip_accesslogging_bucket_enforced_tls",
    "skip_accesslogging_bucket_public_access_blocking",
    "skip_accesslogging_bucket_ssencryption",
    "skip_bucket_accesslogging",
    "skip_bucket_enforced_tls",
    "skip_bucket_public_access_blocking",
    "skip_bucket_root_access",
    "skip_bucket_ssencryption",
    "skip_bucket_versioning",
];
const GCS_BOOTSTRAP_KEYS: [&str; 6] = [
    "enable_bucket_policy_only",
    "gcs_bucket_labels",
    "location",
    "project",
    "skip_bucket_creation",
    "skip_bucket_versioning",
];
const S3_SWITCHES: [&str; 4] = ["encrypt", "force_path_style", "skip_credentials_validation", "use_lockfile"];

/// The backend with the settings that the engine is given.
pub(crate) fn for_engine(remote_state: &RemoteState) -> Backend {
    let kind = remote_state.backend.as_str();
    let settings = remote_state.config.entries().unwrap_or_default().iter().filter_map(|(key, value)| {
        Some(match (kind, key.as_str(), value.as_str()) {
            ("s3", key, _) if S3_BOOTSTRAP_KEYS.contains(&key) => return None,
            ("gcs", key, _) if GCS_BOOTSTRAP_KEYS.contains(&key) => return None,
            ("s3", "lock_table", _) => ("dynamodb_table", value.clone()),
            ("s3", key @ ("assume_role" | "assume_role_with_web_identity"), _) => (key, without_empty(value)?),
            ("s3", key, Some("1" | "t" | "T" | "true" | "True" | "TRUE")) if S3_SWITCHES.contains(&key) => {
                (key, true.into())
            }
            ("s3", key, Some("0" | "f" | "F" | "false" | "False" | "FALSE")) if S3_SWITCHES.contains(&key) => {
                (key, false.into())
            }
            (_, key, _) => (key, value.clone()),
        })
    });
    Backend { kind: kind.to_owned(), settings: Value::object(settings) }
}

/// A role without its empty settings, which the engine would reject.
fn without_empty(role: &Value) -> Option<Value> {
    let Some(entries) = role.entries() else { return (!role.is_null()).then(|| role.clone()) };
    let is_empty = |value: &Value| {
        let is_collection = value.elements().is_some() || value.entries().is_some();
        value.is_null() || value.as_str() == Some("") || (is_collection && value.members().next().is_none())
    };
    Some(Value::object(entries.iter().filter(|(_, value)| !is_empty(value)).cloned()))
}

/// The backend of a working directory, with what `init` is given on top, where that is certain.
pub(crate) fn in_effect(module: &Module, remote_state: Option<&RemoteState>) -> Option<Backend> {
    let mut backend = module.backend()?;
    if let Some(remote_state) = remote_state.filter(|remote_state| remote_state.generate.is_none()) {
        let given = for_engine(remote_state).settings;
        let given = given.entries()?.iter().filter(|(_, value)| !value.is_null());
        backend.settings = Value::object(backend.settings.entries()?.iter().chain(given).cloned());
    }
    Some(backend)
}

/// The `terraform` block that `generate` asks for, not yet formatted.
pub(crate) fn block(remote_state: &RemoteState) -> Result<String, Error> {
    let backend = for_engine(remote_state);
    let mut text = format!("terraform {{\nbackend {} {{\n", hcl::quote(&backend.kind));
    write_attributes(backend.settings.entries().unwrap_or_default().iter(), &mut text);
    text.push_str("}\n");
    if let Some(encryption) = &remote_state.encryption
        && let Some(entries @ [_, ..]) = encryption.entries()
    {
        let provider =
            encryption.get("key_provider").and_then(Value::as_str).filter(|name| syntax::is_identifier(name));
        let provider = provider.ok_or_else(|| {
            Diagnostic::error("`encryption` needs a `key_provider`", remote_state.origin.span)
                .help("Name one of OpenTofu's, such as \"pbkdf2\" or \"aws_kms\".")
        })?;
        let _ = writeln!(text, "encryption {{\nkey_provider \"{provider}\" \"default\" {{");
        let settings = entries.iter().filter(|(key, value)| key != "key_provider" && value.as_str() != Some(""));
        write_attributes(settings, &mut text);
        let _ = writeln!(text, "}}\nmethod \"aes_gcm\" \"default\" {{\nkeys = key_provider.{provider}.default\n}}");
        text.push_str("state {\nmethod = method.aes_gcm.default\n}\nplan {\nmethod = method.aes_gcm.default\n}\n}\n");
    }
    Ok(text + "}\n")
}

fn write_attributes<'a>(entries: impl Iterator<Item = &'a value::Entry>, text: &mut String) {
    for (key, value) in entries {
        let _ = writeln!(text, "{key} = {}", hcl::to_string(value));
    }
}

/// What `init` is given when the module declares the backend itself.
pub(crate) fn init_arguments(remote_state: &RemoteState) -> Vec<String> {
    if remote_state.generate.is_some() {
        return Vec::new();
    }
    let settings = for_engine(remote_state).settings;
    let set = settings.entries().unwrap_or_default().iter().filter(|(_, value)| !value.is_null());
    set.map(|(key, value)| {
        format!("-backend-config={key}={}", value.as_str().map_or_else(|| one_line(value), str::to_owned))
    })
    .collect()
}

fn one_line(value: &Value) -> String {
    match value.kind() {
        Kind::Map(_) | Kind::Object(_) => {
            let key = |key: &str| if syntax::is_identifier(key) { key.to_owned() } else { hcl::quote(key) };
            let entries = value.entries().unwrap_or_default().iter();
            let entries: Vec<_> = entries.map(|(name, value)| format!("{}={}", key(name), one_line(value))).collect();
            format!("{{{}}}", entries.join(","))
        }
        Kind::List(_) | Kind::Set(_) | Kind::Tuple(_) => {
            format!("[{}]", value.members().map(one_line).collect::<Vec<_>>().join(","))
        }
        _ => hcl::to_string(value),
    }
}
