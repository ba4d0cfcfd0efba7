//! The order in which credentials are looked for. A source that is configured but fails is an error: going on to the
//! next one would act as somebody else.

use jiff::Timestamp;
use serde::Deserialize;

use super::{Aws, Profile, Role, WebIdentity};
use crate::Error;
use crate::leases::Lease;

#[derive(Clone, Hash, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Credentials {
    pub access_key_id: String,
    pub secret_access_key: String,
    #[serde(alias = "Token")]
    pub session_token: Option<String>,
}

/// As a `credential_process`, a container's agent and an instance's metadata all give them.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Issued {
    #[serde(flatten)]
    pub(super) credentials: Credentials,
    pub(super) expiration: Option<String>,
}

impl Issued {
    pub(super) fn lease(mut self) -> Result<Lease<Credentials>, Error> {
        let expires = self.expiration.filter(|time| !time.is_empty()).map_or(Ok(Timestamp::MAX), |time| time.parse());
        let expires = expires.map_err(|_| Error::Setup("AWS credentials came with an unreadable expiry".to_owned()))?;
        self.credentials.session_token.take_if(|token| token.is_empty());
        Ok(Lease { value: self.credentials, expires })
    }
}

impl Aws {
    /// Those that calls are made with, after any roles.
    pub fn credentials(&self) -> Result<Credentials, Error> {
        self.credentials_after(&self.config.roles)
    }

    fn credentials_after(&self, roles: &[Role]) -> Result<Credentials, Error> {
        match roles {
            [earlier @ .., last] => self.assume(last, || self.credentials_after(earlier)),
            [] => self.own_credentials(),
        }
    }

    fn own_credentials(&self) -> Result<Credentials, Error> {
        if let Some(keys) = &self.config.keys {
            return Ok(keys.clone());
        }
        if self.config.profile.is_none() {
            if let Some(keys) = self.keys_in_environment() {
                return Ok(keys);
            }
            if let Some(file) = self.client.variable(&["AWS_WEB_IDENTITY_TOKEN_FILE"]) {
                let variable = |name| self.client.variable(&[name]).map(str::to_owned);
                let missing = || Error::Setup("AWS_WEB_IDENTITY_TOKEN_FILE is set, but AWS_ROLE_ARN is not".to_owned());
                let role = Role {
                    arn: variable("AWS_ROLE_ARN").ok_or_else(missing)?,
                    session_name: variable("AWS_ROLE_SESSION_NAME"),
                    web_identity: Some(WebIdentity::File(file.to_owned())),
                    ..Role::default()
                };
                return self.credentials_after(&[role]);
            }
        }
        self.of_profile(self.profiles.selected(), &[])
    }

    fn keys_in_environment(&self) -> Option<Credentials> {
        let variable = |names: &[&str]| self.client.variable(names).map(str::to_owned);
        Some(Credentials {
            access_key_id: variable(&["AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"])?,
            secret_access_key: variable(&["AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"])?,
            session_token: variable(&["AWS_SESSION_TOKEN"]),
        })
    }

    /// `chain` holds the profiles whose `source_profile` has led to this one.
    fn of_profile(&self, profile: Profile<'_>, chain: &[&str]) -> Result<Credentials, Error> {
        // A source with keys ends the chain, even if it has a role. That is how a profile can be its own source.
        if let Some(keys) = keys_in(profile)?.filter(|_| !chain.is_empty()) {
            return Ok(keys);
        }
        if chain.contains(&profile.name) {
            return Err(profile.fault("is its own `source_profile`, directly or through others"));
        }
        let Some(arn) = profile.get("role_arn") else {
            let needs_role = ["source_profile", "credential_source", "web_identity_token_file"];
            return match needs_role.into_iter().find(|key| profile.get(key).is_some()) {
                Some(key) => Err(profile.fault(&format!("has `{key}` but no `role_arn`"))),
                None => self.without_role(profile),
            };
        };
        if profile.get("mfa_serial").is_some() {
            return Err(profile.fault("needs an MFA code, which only a `credential_process` can ask for"));
        }
        let owned = |key| profile.get(key).map(str::to_owned);
        let role = Role {
            arn: arn.to_owned(),
            session_name: owned("role_session_name"),
            external_id: owned("external_id"),
            seconds: profile.get("duration_seconds").and_then(|seconds| seconds.parse().ok()),
            web_identity: owned("web_identity_token_file").map(WebIdentity::File),
            ..Role::default()
        };
        self.assume(&role, || match profile.get("source_profile") {
            Some(source) => self.of_profile(self.profiles.find("profile", source)?, &[chain, &[profile.name]].concat()),
            None => self.without_role(profile),
        })
    }

    fn without_role(&self, profile: Profile<'_>) -> Result<Credentials, Error> {
        if let Some(keys) = keys_in(profile)? {
            return Ok(keys);
        }
        if let Some(source) = profile.get("credential_source") {
            let found = match source {
                "Environment" => self.keys_in_environment(),
                "EcsContainer" => self.of_container()?,
                "Ec2InstanceMetadata" => Some(self.of_instance()?),
                _ => None,
            };
            return found.ok_or_else(|| profile.fault(&format!("finds no credentials in `{source}`")));
        }
        if ["sso_session", "sso_start_url", "sso_account_id"].into_iter().any(|key| profile.get(key).is_some()) {
            return self.of_single_sign_on(profile);
        }
        if profile.get("login_session").is_some() {
            return Err(profile.fault("uses `aws login`; export its keys with `aws configure export-credentials`"));
        }
        if let Some(command) = profile.get("credential_process") {
            return self.of_process(command, profile);
        }
        self.of_container()?.map_or_else(|| self.of_instance(), Ok)
    }

    fn of_process(&self, command: &str, profile: Profile<'_>) -> Result<Credentials, Error> {
        self.client.shared.aws_credentials.get(("process", command, &self.client.environment), || {
            let words = if cfg!(windows) { ["cmd.exe", "/C", command] } else { ["/bin/sh", "-c", command] };
            let name = format!("the `credential_process` of `{}`", profile.name);
            self.client.ask_program::<Issued>(&name, &words)?.lease()
        })
    }
}

fn keys_in(profile: Profile<'_>) -> Result<Option<Credentials>, Error> {
    let Some(id) = profile.get("aws_access_key_id") else { return Ok(None) };
    Ok(Some(Credentials {
        access_key_id: id.to_owned(),
        secret_access_key: profile.require("aws_secret_access_key")?.to_owned(),
        session_token: profile.get("aws_session_token").map(str::to_owned),
    }))
}
