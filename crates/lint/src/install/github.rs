//! The few calls to GitHub's API that finding a release takes.

use std::io::Read;
use std::net::SocketAddr;

use cloud::Client;
use cloud::http::{Request, Response, escape};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Failure, MAX_SIZE};
use crate::config::Release;

const PUBLIC_HOST: &str = "github.com";

pub(super) struct GitHub<'a> {
    client: &'a Client,
    release: &'a Release,
    /// The repository's address in the API.
    base: String,
    token: Option<&'a str>,
}

#[derive(Deserialize)]
pub(super) struct Assets {
    assets: Vec<Asset>,
}

#[derive(Deserialize)]
struct Asset {
    id: u64,
    name: String,
}

#[derive(Deserialize)]
struct Attestations {
    attestations: Vec<Attestation>,
}

/// The bundle is either in the answer or, compressed, at an address of its own.
#[derive(Deserialize)]
struct Attestation {
    bundle: Option<Box<RawValue>>,
    bundle_url: Option<String>,
}

impl<'a> GitHub<'a> {
    pub(super) fn new(client: &'a Client, release: &'a Release) -> Self {
        let Release { host, repository, .. } = release;
        let base = match host.parse::<SocketAddr>() {
            _ if host == PUBLIC_HOST => format!("https://api.github.com/repos/{repository}"),
            Ok(address) if address.ip().is_loopback() => format!("http://{host}/api/v3/repos/{repository}"),
            _ => format!("https://{host}/api/v3/repos/{repository}"),
        };
        let for_host = format!("GITHUB_TOKEN_{}", host.replace('-', "__").replace('.', "_"));
        Self { client, release, base, token: client.variable(&[&for_host, "GITHUB_TOKEN"]) }
    }

    pub(super) fn assets(&self) -> Result<Assets, Failure> {
        let tag = format!("v{}", self.release.version);
        let response = self.client.send(&self.request(&format!("/releases/tags/{}", escape(&tag))))?;
        match response.status() {
            404 => Err(format!("{} has no release {tag}, or needs a GITHUB_TOKEN", self.release.source()).into()),
            _ => Ok(response.require_success()?.json()?),
        }
    }

    pub(super) fn download(&self, assets: &Assets, name: &str) -> Result<Vec<u8>, Failure> {
        let asset =
            assets.assets.iter().find(|it| it.name == name).ok_or_else(|| format!("the release has no {name}"))?;
        let request =
            self.request(&format!("/releases/assets/{}", asset.id)).header("accept", "application/octet-stream");
        let mut bytes = Vec::new();
        if self.client.fetch(&request)?.take(MAX_SIZE + 1).read_to_end(&mut bytes)? as u64 > MAX_SIZE {
            return Err(format!("{name} is larger than 1 GiB").into());
        }
        Ok(bytes)
    }

    /// The Sigstore bundles about the file with this SHA-256 digest.
    pub(super) fn attestations(&self, digest: &str) -> Result<Vec<String>, Failure> {
        let response = self.client.send(&self.request(&format!("/attestations/sha256:{digest}")))?;
        let is_throttled = response.header("x-ratelimit-remaining") == Some("0");
        // A token without the right to read attestations gets 403.
        if response.status() == 404 || (response.status() == 403 && !is_throttled) {
            return Ok(Vec::new());
        }
        let Attestations { attestations } = response.require_success()?.json()?;
        let bundle = |attestation| match attestation {
            Attestation { bundle: Some(bundle), .. } => Ok(bundle.get().to_owned()),
            Attestation { bundle_url: Some(url), .. } => {
                let compressed = Response::bytes(&mut self.client.fetch(&Request::get(url))?)?;
                Ok(String::from_utf8(snap::raw::Decoder::new().decompress_vec(&compressed)?)?)
            }
            _ => Err("an attestation lacks its bundle".into()),
        };
        attestations.into_iter().map(bundle).collect()
    }

    /// Only those that Sigstore's public roots can vouch for: none from another server or a private repository.
    pub(super) fn public_attestations(&self, digest: &str) -> Result<Vec<String>, Failure> {
        #[derive(Deserialize)]
        struct Repository {
            private: bool,
        }
        if self.release.host != PUBLIC_HOST || self.client.fetch(&self.request(""))?.json::<Repository>()?.private {
            return Ok(Vec::new());
        }
        self.attestations(digest)
    }

    fn request(&self, path: &str) -> Request {
        let request = Request::get(format!("{}{path}", self.base)).header("accept", "application/vnd.github+json");
        self.token.into_iter().fold(request, Request::bearer)
    }
}
