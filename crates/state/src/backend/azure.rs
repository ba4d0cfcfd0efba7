//! The `azurerm` backend.

use cloud::azure::{Access, Cloud, Container, Login, Proof};
use cloud::http::Response;

use crate::settings::Settings;
use crate::{Location, Unreadable};

pub(crate) struct Azure {
    container: Container,
    blob: String,
}

impl Azure {
    pub(crate) fn new(settings: &Settings<'_>, workspace: &str) -> Result<Self, Unreadable> {
        settings.ignore(&["snapshot", "timeout_seconds"]);
        let cloud = Cloud::named(arm(settings, "environment").as_deref().unwrap_or("public"));
        let cloud = cloud.ok_or_else(|| Unreadable::Setting("environment".to_owned()))?;
        if settings.text_or("metadata_host", &["ARM_METADATA_HOST", "ARM_METADATA_HOSTNAME"]).is_some() {
            return Err(Unreadable::Setting("metadata_host".to_owned()));
        }
        let (account, name) = (settings.required("storage_account_name")?, settings.required("container_name")?);
        let key = settings.required("key")?;
        let container = Container { client: settings.client.clone(), cloud, account, name, access: access(settings) };
        Ok(Self { container, blob: if workspace == "default" { key } else { format!("{key}env:{workspace}") } })
    }

    pub(crate) fn location(&self) -> Location {
        let Container { cloud, account, name, .. } = &self.container;
        let (realm, bucket) = (cloud.storage_domain.to_owned(), format!("{account}/{name}"));
        Location::Object { scheme: "azure", realm, bucket, key: self.blob.clone() }
    }

    pub(crate) fn get(&self) -> Result<Option<Response>, cloud::Error> {
        self.container.get(&self.blob)
    }
}

fn access(settings: &Settings<'_>) -> Access {
    let (key, signature) = (arm(settings, "access_key"), arm(settings, "sas_token"));
    let (login, subscription) = (login(settings), arm(settings, "subscription_id"));
    let (group, uses_token) =
        (settings.text("resource_group_name"), settings.switch_or("use_azuread_auth", &["ARM_USE_AZUREAD"]));
    if let Some(access) = key.map(Access::Key).or(signature.map(Access::SharedAccessSignature)) {
        return access;
    }
    let login = login.unwrap_or_else(|name| {
        settings.distrust::<()>(name);
        Login::Cli { tenant: None, subscription: None }
    });
    match uses_token {
        Some(true) => Access::Token(login),
        _ => Access::KeyLookup { login, subscription, resource_group: group.unwrap_or_default() },
    }
}

/// In the engine's order. The error is the setting that asks for a way which only the engine has.
fn login(settings: &Settings<'_>) -> Result<Login, &'static str> {
    let switch = |name: &str| settings.switch_or(name, &[&variable(name)]);
    let or_file = |name: &str| {
        let read = |file: String| settings.client.file_or_text(&file).ok().filter(|text| *text != file);
        let in_file =
            arm(settings, &format!("{name}_file_path")).and_then(|file| read(file).or_else(|| settings.distrust(name)));
        arm(settings, name).or(in_file)
    };
    let (tenant, client_id, secret, token) =
        (arm(settings, "tenant_id"), or_file("client_id"), or_file("client_secret"), or_file("oidc_token"));
    let url = settings.text_or("oidc_request_url", &["ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL"]);
    let bearer = settings.text_or("oidc_request_token", &["ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"]);
    let oidc = token.map(Proof::OidcToken).or(url.zip(bearer).map(|(url, token)| Proof::OidcRequest { url, token }));
    let [uses_oidc, uses_msi, uses_aks, uses_cli] =
        ["use_oidc", "use_msi", "use_aks_workload_identity", "use_cli"].map(switch);
    let certificate = arm(settings, "client_certificate").or(arm(settings, "client_certificate_path"));
    match (tenant, client_id, secret.map(Proof::Secret).or(oidc.filter(|_| uses_oidc == Some(true)))) {
        _ if certificate.is_some() => Err("client_certificate"),
        (Some(tenant), Some(client_id), Some(proof)) => Ok(Login::ServicePrincipal { tenant, client_id, proof }),
        _ if uses_msi == Some(true) => Err("use_msi"),
        _ if uses_aks == Some(true) => Err("use_aks_workload_identity"),
        _ if uses_cli == Some(false) => Err("use_cli"),
        (tenant, ..) => Ok(Login::Cli { tenant, subscription: arm(settings, "subscription_id") }),
    }
}

/// A setting, or the variable of the same name.
fn arm(settings: &Settings<'_>, name: &str) -> Option<String> {
    settings.text_or(name, &[&variable(name)])
}

fn variable(name: &str) -> String {
    format!("ARM_{}", name.to_ascii_uppercase())
}
