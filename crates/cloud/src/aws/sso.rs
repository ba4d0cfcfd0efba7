//! IAM Identity Center, through the token that `aws sso login` has left on disk.

use std::io::{self, Write};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use ring::digest;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Aws, Credentials, Profile, Service};
use crate::Error;
use crate::http::Request;
use crate::leases::Lease;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    role_credentials: RoleCredentials,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoleCredentials {
    access_key_id: String,
    secret_access_key: String,
    session_token: Option<String>,
    /// In milliseconds.
    expiration: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Refreshed {
    access_token: String,
    expires_in: u32,
    refresh_token: Option<String>,
}

impl Aws {
    pub(super) fn of_single_sign_on(&self, profile: Profile<'_>) -> Result<Credentials, Error> {
        let (login, region) = match profile.get("sso_session") {
            Some(name) => (name, self.profiles.find("sso-session", name)?.require("sso_region")?),
            None => (profile.require("sso_start_url")?, profile.require("sso_region")?),
        };
        let (account, role) = (profile.require("sso_account_id")?, profile.require("sso_role_name")?);
        let name = hex::encode(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, login.as_bytes()));
        let file = format!("~/.aws/sso/cache/{name}.json");
        let (path, shared) = (self.client.path(&file), &self.client.shared);
        let credentials = shared.aws_credentials.get(("sso", &path, account, role), || {
            let token = shared.tokens.get(("sso", &path), || self.login_token(&file, region))?;
            let request = Request::get(self.endpoint_in(region, Service::Sso)? + "/federation/credentials")
                .query("account_id", account)
                .query("role_name", role)
                .header("x-amz-sso_bearer_token", token);
            let RoleCredentials { access_key_id, secret_access_key, session_token, expiration } =
                self.call_unsigned(request)?.json::<Answer>()?.role_credentials;
            let expires = Timestamp::from_millisecond(expiration).unwrap_or_default();
            Ok(Lease { value: Credentials { access_key_id, secret_access_key, session_token }, expires })
        });
        credentials.map_err(|error| Error::Setup(format!("{error}; run `aws sso login --profile {}`", profile.name)))
    }

    fn login_token(&self, file: &str, region: &str) -> Result<Lease<String>, Error> {
        let mut cached: Value = serde_json::from_str(&self.client.read(file)?).unwrap_or_default();
        let expires = cached["expiresAt"].as_str().and_then(|time| time.parse().ok()).unwrap_or(Timestamp::UNIX_EPOCH);
        if let Some(token) = cached["accessToken"].as_str()
            && expires > Timestamp::now() + SignedDuration::from_mins(1)
        {
            return Ok(Lease { value: token.to_owned(), expires });
        }
        if !cached["refreshToken"].is_string() {
            return Err(Error::Setup("the AWS single sign-on session has expired".to_owned()));
        }
        let request = Request::new("POST", self.endpoint_in(region, Service::SsoOidc)? + "/token").json(&json!({
            "grantType": "refresh_token",
            "clientId": cached["clientId"],
            "clientSecret": cached["clientSecret"],
            "refreshToken": cached["refreshToken"],
        }));
        let refreshed: Refreshed = self.call_unsigned(request)?.json()?;
        let lease = Lease::for_seconds(refreshed.access_token, refreshed.expires_in);
        cached["accessToken"] = lease.value.as_str().into();
        cached["expiresAt"] = format!("{:.0}", lease.expires).into();
        if let Some(token) = refreshed.refresh_token {
            cached["refreshToken"] = token.into();
        }
        // The old refresh token may no longer be valid, and the engine and the AWS CLI read this file too.
        let path = self.client.path(file);
        replace(&path, &cached).map_err(|error| Error::Setup(format!("cannot write {}: {error}", path.display())))?;
        Ok(lease)
    }
}

/// Atomically, and for its owner alone.
fn replace(file: &Path, contents: &Value) -> io::Result<()> {
    let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    new.write_all(contents.to_string().as_bytes())?;
    new.persist(file)?;
    Ok(())
}
