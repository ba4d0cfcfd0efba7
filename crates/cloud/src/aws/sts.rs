//! Assuming roles, and asking who the caller is.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::credentials::Issued;
use super::{Aws, Credentials, Service, xml};
use crate::Error;
use crate::http::Request;
use crate::leases::Lease;

#[derive(Clone, Default, Hash)]
pub struct Role {
    pub arn: String,
    pub session_name: Option<String>,
    /// An hour, if unset.
    pub seconds: Option<u32>,
    pub external_id: Option<String>,
    pub source_identity: Option<String>,
    pub policy: Option<String>,
    pub policy_arns: Vec<String>,
    pub tags: BTreeMap<String, String>,
    pub transitive_tag_keys: Vec<String>,
    /// With this, no credentials are needed to assume the role.
    pub web_identity: Option<WebIdentity>,
}

#[derive(Clone, Hash)]
pub enum WebIdentity {
    Token(String),
    /// Read again for each renewal.
    File(String),
}

#[derive(Clone)]
pub struct Identity {
    pub account: String,
    pub arn: String,
    pub user_id: String,
}

impl Aws {
    pub fn caller_identity(&self) -> Result<Identity, Error> {
        let (who, request) = (self.credentials()?, self.action(Service::Sts, "GetCallerIdentity", &[])?);
        self.client.shared.aws_identities.get((request.url.clone(), &who), || {
            xml::read(self.call_as(&who, Service::Sts, request)?, |answer| {
                let text = |name| xml::text(answer, name).map(str::to_owned);
                Some(Lease::lasting(Identity {
                    account: text("Account")?,
                    arn: text("Arn")?,
                    user_id: text("UserId")?,
                }))
            })
        })
    }

    /// Empty when the account has none.
    pub fn account_alias(&self) -> Result<String, Error> {
        let response = self.call(Service::Iam, self.action(Service::Iam, "ListAccountAliases", &[])?)?;
        xml::read(response, |answer| {
            let aliases = xml::all(answer, "AccountAliases").next()?;
            Some(xml::text(aliases, "member").unwrap_or_default().to_owned())
        })
    }

    /// A role is assumed once for each caller, until its credentials are due for renewal.
    pub(super) fn assume(
        &self,
        role: &Role,
        caller: impl FnOnce() -> Result<Credentials, Error>,
    ) -> Result<Credentials, Error> {
        let (caller, token) = match &role.web_identity {
            None => (Some(caller()?), None),
            Some(WebIdentity::Token(token)) => (None, Some(token.clone())),
            Some(WebIdentity::File(file)) => (None, Some(self.client.read(file)?)),
        };
        let key = ("role", self.endpoint(Service::Sts)?, role, &caller, &token);
        let credentials = self.client.shared.aws_credentials.get(key, || {
            let mut parameters = role.parameters();
            parameters.extend(token.iter().map(|token| ("WebIdentityToken".to_owned(), token.trim().to_owned())));
            let response = match &caller {
                Some(who) => self.call_as(who, Service::Sts, self.action(Service::Sts, "AssumeRole", &parameters)?),
                None => self.call_unsigned(self.action(Service::Sts, "AssumeRoleWithWebIdentity", &parameters)?),
            };
            xml::read(response?, |answer| {
                let text = |name| xml::text(answer, name).map(str::to_owned);
                let credentials = Credentials {
                    access_key_id: text("AccessKeyId")?,
                    secret_access_key: text("SecretAccessKey")?,
                    session_token: text("SessionToken"),
                };
                Some(Issued { credentials, expiration: Some(text("Expiration")?) })
            })?
            .lease()
        });
        credentials.map_err(|error| Error::Setup(format!("cannot assume {}: {error}", role.arn)))
    }

    fn action(&self, service: Service, action: &str, parameters: &[(String, String)]) -> Result<Request, Error> {
        let version = if service == Service::Iam { "2010-05-08" } else { "2011-06-15" };
        let mut form = vec![("Action", action), ("Version", version)];
        form.extend(parameters.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        Ok(Request::new("POST", self.endpoint(service)? + "/").form(&form))
    }
}

impl Role {
    fn parameters(&self) -> Vec<(String, String)> {
        // Trust policies may test for the name that Terragrunt gives a session.
        let default_name = || format!("terragrunt-{}", Timestamp::now().as_nanosecond());
        let single = [
            ("RoleArn", Some(self.arn.clone())),
            ("RoleSessionName", Some(self.session_name.clone().unwrap_or_else(default_name))),
            ("DurationSeconds", Some(self.seconds.unwrap_or(3600).to_string())),
            ("ExternalId", self.external_id.clone()),
            ("SourceIdentity", self.source_identity.clone()),
            ("Policy", self.policy.clone()),
        ];
        let mut all: Vec<_> = single.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
        let mut list = |name: &str, field: &str, values: &mut dyn Iterator<Item = &String>| {
            all.extend(values.zip(1..).map(|(value, n)| (format!("{name}.member.{n}{field}"), value.clone())));
        };
        list("PolicyArns", ".arn", &mut self.policy_arns.iter());
        list("Tags", ".Key", &mut self.tags.keys());
        list("Tags", ".Value", &mut self.tags.values());
        list("TransitiveTagKeys", "", &mut self.transitive_tag_keys.iter());
        all
    }
}
