//! Where each service answers.

use super::Aws;
use crate::Error;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    S3,
    Sts,
    Iam,
    DynamoDb,
    Sso,
    SsoOidc,
}

/// A group of regions with accounts and bucket names of its own: how their names start, its name, and its domain.
const PARTITIONS: [(&str, &str, &str); 7] = [
    ("cn-", "aws-cn", "amazonaws.com.cn"),
    ("us-gov-", "aws-us-gov", "amazonaws.com"),
    ("us-iso-", "aws-iso", "c2s.ic.gov"),
    ("us-isob-", "aws-iso-b", "sc2s.sgov.gov"),
    ("us-isof-", "aws-iso-f", "csp.hci.ic.gov"),
    ("eu-isoe-", "aws-iso-e", "cloud.adc-e.uk"),
    ("eusc-", "aws-eusc", "amazonaws.eu"),
];

impl Service {
    /// Its name in settings and in signatures.
    pub fn id(self) -> &'static str {
        match self {
            Self::S3 => "s3",
            Self::Sts => "sts",
            Self::Iam => "iam",
            Self::DynamoDb => "dynamodb",
            Self::Sso => "sso",
            Self::SsoOidc => "sso_oidc",
        }
    }

    /// The variable that gives it another endpoint.
    pub fn variable(self) -> String {
        format!("AWS_ENDPOINT_URL_{}", self.id().to_ascii_uppercase())
    }
}

impl Aws {
    /// As in an ARN, such as `aws` or `aws-cn`.
    pub fn partition(&self) -> &'static str {
        partition_of(&self.region).0
    }

    /// The endpoint that the caller, the environment or the profile puts in the place of Amazon's.
    pub fn custom_endpoint(&self, service: Service) -> Option<&str> {
        let configured = || {
            let profile = self.profiles.selected();
            let services = profile.get("services").and_then(|name| self.profiles.find("services", name).ok());
            let in_profile = services.and_then(|services| services.get(&format!("{}.endpoint_url", service.id())));
            let in_environment = self.client.variable(&[&service.variable(), "AWS_ENDPOINT_URL"]);
            let is_ignored = self.is_on("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls");
            in_environment.or(in_profile).or_else(|| profile.get("endpoint_url")).filter(|_| !is_ignored)
        };
        let given = self.config.endpoints.get(&service).map(String::as_str);
        given.or_else(configured).map(|endpoint| endpoint.trim_end_matches('/'))
    }

    /// Without a final slash.
    pub(super) fn endpoint(&self, service: Service) -> Result<String, Error> {
        self.endpoint_in(self.signing_region(service), service)
    }

    pub(super) fn endpoint_in(&self, region: &str, service: Service) -> Result<String, Error> {
        if let Some(custom) = self.custom_endpoint(service) {
            return Ok(custom.to_owned());
        }
        if !region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(Error::Setup(format!("`{region}` is not the name of a region")));
        }
        let (partition, domain) = partition_of(region);
        let is_dual = self.config.use_dual_stack || self.is_on("AWS_USE_DUALSTACK_ENDPOINT", "use_dualstack_endpoint");
        let wants_fips = self.config.use_fips || self.is_on("AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint");
        // In GovCloud the plain endpoints of all but S3 are the certified ones.
        let fips = if wants_fips && (service == Service::S3 || partition != "aws-us-gov") { "-fips" } else { "" };
        let host = match (service, partition) {
            (Service::S3, _) if is_dual => format!("s3{fips}.dualstack.{region}.{domain}"),
            (Service::Iam, "aws") if is_dual => format!("iam{fips}.global.api.aws"),
            (Service::Iam, "aws") => format!("iam{fips}.{domain}"),
            (Service::Iam, "aws-us-gov") => format!("iam.us-gov.{domain}"),
            (Service::Sso, _) => format!("portal.sso.{region}.{domain}"),
            (Service::SsoOidc, _) => format!("oidc.{region}.{domain}"),
            (_, "aws") if is_dual => format!("{}{fips}.{region}.api.aws", service.id()),
            _ => format!("{}{fips}.{region}.{domain}", service.id()),
        };
        Ok(format!("https://{host}"))
    }

    pub(super) fn signing_region(&self, service: Service) -> &str {
        match (service, self.partition()) {
            (Service::Sts, _) => self.config.sts_region.as_deref().unwrap_or(&self.region),
            (Service::Iam, _) if self.custom_endpoint(service).is_some() => &self.region,
            (Service::Iam, "aws") => "us-east-1",
            (Service::Iam, "aws-cn") => "cn-north-1",
            (Service::Iam, "aws-us-gov") => "us-gov-west-1",
            _ => &self.region,
        }
    }
}

fn partition_of(region: &str) -> (&'static str, &'static str) {
    let found = PARTITIONS.iter().find(|(prefix, ..)| region.starts_with(prefix));
    found.map_or(("aws", "amazonaws.com"), |&(_, name, domain)| (name, domain))
}
