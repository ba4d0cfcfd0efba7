//! The settings of the `s3` backend that say where AWS is, and who calls it.

use cloud::aws::{Config, Credentials, Role, Service, WebIdentity};
use jiff::SignedDuration;

use crate::settings::Settings;

pub(super) fn config(settings: &Settings<'_>) -> Config {
    let (id, secret, session_token) =
        (settings.text("access_key"), settings.text("secret_key"), settings.text("token"));
    let keys = match (id, secret) {
        (Some(access_key_id), Some(secret_access_key)) => {
            Some(Credentials { access_key_id, secret_access_key, session_token })
        }
        (None, None) if session_token.is_none() => None,
        _ => settings.distrust("access_key"),
    };
    let mut config_files = settings.list("shared_config_files");
    if config_files.is_empty() {
        config_files.extend(settings.client.variable(&["AWS_SHARED_CONFIG_FILE"]).map(str::to_owned));
    }
    let services = [Service::S3, Service::Sts, Service::Iam, Service::DynamoDb, Service::Sso];
    Config {
        region: settings.text("region"),
        sts_region: settings.text("sts_region"),
        endpoints: services.into_iter().filter_map(|service| Some((service, endpoint(settings, service)?))).collect(),
        use_fips: settings.is_on("use_fips_endpoint"),
        use_dual_stack: settings.is_on("use_dualstack_endpoint"),
        ca_bundle: settings.text("custom_ca_bundle"),
        keys,
        profile: settings.text("profile"),
        config_files,
        credentials_files: settings
            .list("shared_credentials_files")
            .into_iter()
            .chain(settings.text("shared_credentials_file"))
            .collect(),
        roles: web_identity_role(settings).into_iter().chain(role(settings).or(old_role(settings))).collect(),
        metadata_endpoint: settings.text("ec2_metadata_service_endpoint"),
        skip_metadata: settings.switch_or("skip_metadata_api_check", &[]),
    }
}

fn endpoint(settings: &Settings<'_>, service: Service) -> Option<String> {
    let id = service.id();
    let old_name = if service == Service::S3 { "endpoint".to_owned() } else { format!("{id}_endpoint") };
    let variables = [service.variable(), format!("AWS_{}_ENDPOINT", id.to_ascii_uppercase())];
    let old = settings.text_or(&old_name, &[&variables[0], &variables[1]]);
    let endpoint = settings.text(&format!("endpoints.{id}")).or(old)?;
    Some(if endpoint.contains("://") { endpoint } else { format!("https://{endpoint}") })
}

fn role(settings: &Settings<'_>) -> Option<Role> {
    Some(Role {
        arn: settings.text("assume_role.role_arn")?,
        external_id: settings.text("assume_role.external_id"),
        source_identity: settings.text("assume_role.source_identity"),
        tags: settings.map("assume_role.tags"),
        transitive_tag_keys: settings.list("assume_role.transitive_tag_keys"),
        ..session(settings, "assume_role")
    })
}

fn web_identity_role(settings: &Settings<'_>) -> Option<Role> {
    const BLOCK: &str = "assume_role_with_web_identity";
    if !settings.has(BLOCK) {
        return None;
    }
    let text = |name: &str, variable| settings.text_or(&format!("{BLOCK}.{name}"), &[variable]);
    let token = text("web_identity_token", "AWS_WEB_IDENTITY_TOKEN").map(WebIdentity::Token);
    let file = text("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE").map(WebIdentity::File);
    let (arn, proof) = text("role_arn", "AWS_ROLE_ARN").zip(token.or(file)).or_else(|| settings.distrust(BLOCK))?;
    let session_name = text("session_name", "AWS_ROLE_SESSION_NAME");
    Some(Role { arn, session_name, web_identity: Some(proof), ..session(settings, BLOCK) })
}

/// What both kinds of role block have.
fn session(settings: &Settings<'_>, block: &str) -> Role {
    let name = |name| format!("{block}.{name}");
    let seconds = |text: String| text.parse::<SignedDuration>().ok()?.as_secs().try_into().ok();
    Role {
        session_name: settings.text(&name("session_name")),
        seconds: settings.text(&name("duration")).and_then(|text| seconds(text).or_else(|| settings.distrust(block))),
        policy: settings.text(&name("policy")).map(|policy| policy.trim().to_owned()),
        policy_arns: settings.list(&name("policy_arns")),
        ..Role::default()
    }
}

fn old_role(settings: &Settings<'_>) -> Option<Role> {
    const DURATION: &str = "assume_role_duration_seconds";
    let role = Role {
        session_name: settings.text("session_name"),
        external_id: settings.text("external_id"),
        seconds: settings.text(DURATION).and_then(|text| text.parse().ok().or_else(|| settings.distrust(DURATION))),
        policy: settings.text("assume_role_policy"),
        policy_arns: settings.list("assume_role_policy_arns"),
        tags: settings.map("assume_role_tags"),
        transitive_tag_keys: settings.list("assume_role_transitive_tag_keys"),
        ..Role::default()
    };
    Some(Role { arn: settings.text("role_arn")?, ..role })
}
