//! The role of the container or the instance that Terrane runs on.

use std::time::Duration;

use super::credentials::Issued;
use super::{Aws, Credentials};
use crate::Error;
use crate::http::{Parts, Request, Route, is_loopback};

/// Those of ECS and of EKS.
const AGENTS: [&str; 3] = ["169.254.170.2", "169.254.170.23", "fd00:ec2::23"];
/// A machine outside AWS finds that out only by waiting.
const TO_METADATA: Route = Route::Local(Duration::from_secs(1));
const TO_AGENT: Route = Route::Local(Duration::from_secs(5));

impl Aws {
    /// `None` outside a container with a role.
    pub(super) fn of_container(&self) -> Result<Option<Credentials>, Error> {
        let variable = |name| self.client.variable(&[name]);
        let relative = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
        let relative = relative.map(|path| format!("http://{}{path}", AGENTS[0]));
        let Some(url) = relative.as_deref().or_else(|| variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")) else {
            return Ok(None);
        };
        let host = Parts::of(url).host_name();
        if !Parts::of(url).is_secure() && !is_loopback(host) && !AGENTS.contains(&host) {
            return Err(Error::Setup(format!("container credentials must come from this machine, not from {host}")));
        }
        let token = match variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE") {
            Some(file) => Some(self.client.read(file)?),
            None => variable("AWS_CONTAINER_AUTHORIZATION_TOKEN").map(str::to_owned),
        };
        let credentials = self.client.shared.aws_credentials.get(("container", url, &token), || {
            let request = token.iter().fold(Request::get(url), |it, token| it.header("authorization", token.trim()));
            self.client.fetch(&request.routed(TO_AGENT))?.json::<Issued>()?.lease()
        });
        credentials.map(Some)
    }

    /// The last place to look.
    pub(super) fn of_instance(&self) -> Result<Credentials, Error> {
        let none = |detail: &str| Error::Setup(format!("there are no AWS credentials in the environment, {detail}"));
        let is_disabled = self.client.variable(&["AWS_EC2_METADATA_DISABLED"]);
        if self.config.skip_metadata.unwrap_or(is_disabled.is_some_and(|it| it.eq_ignore_ascii_case("true"))) {
            return Err(none(&format!("or in the profile `{}`", self.profiles.selected().name)));
        }
        let mode = self.setting("AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "ec2_metadata_service_endpoint_mode");
        let is_v6 = mode.is_some_and(|mode| mode.eq_ignore_ascii_case("ipv6"));
        let endpoint = (self.config.metadata_endpoint.as_deref())
            .or_else(|| self.setting("AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint"))
            .unwrap_or(if is_v6 { "http://[fd00:ec2::254]" } else { "http://169.254.169.254" })
            .trim_end_matches('/');
        let credentials = self.client.shared.aws_credentials.get(("instance", endpoint), || {
            let token = self.metadata_token(endpoint)?;
            let get = |name: &str| {
                let request = Request::get(format!("{endpoint}/latest/meta-data/iam/security-credentials/{name}"));
                let request = token.iter().fold(request, |it, token| it.header("x-aws-ec2-metadata-token", token));
                self.client.fetch(&request.routed(TO_METADATA))
            };
            get(get("")?.text()?.lines().next().unwrap_or_default())?.json::<Issued>()?.lease()
        });
        let profile = self.profiles.selected().name;
        credentials.map_err(|error| none(&format!("in the profile `{profile}` or on this instance ({error})")))
    }

    /// `None` where only the first version of the service can be reached, as from behind a container's extra hop.
    fn metadata_token(&self, endpoint: &str) -> Result<Option<String>, Error> {
        let request = Request::new("PUT", format!("{endpoint}/latest/api/token"))
            .header("x-aws-ec2-metadata-token-ttl-seconds", "300")
            .routed(TO_METADATA);
        match self.client.fetch(&request).and_then(|mut response| response.text()) {
            Err(_) if !self.is_on("AWS_EC2_METADATA_V1_DISABLED", "ec2_metadata_v1_disabled") => Ok(None),
            token => token.map(Some),
        }
    }
}
