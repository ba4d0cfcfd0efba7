//! OpenTofu's module packages in an OCI registry: an image manifest with one zip file as its layer.

use cloud::http::{Request, Response};
use paths::AbsPath;
use serde::Deserialize;

use super::Fetch;
use super::download::Download;
use super::http::attribute;
use crate::archive::Format;
use crate::checksum::Checksum;
use crate::credentials::docker;
use crate::{FetchError, Url};

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const ARTIFACT_TYPE: &str = "application/vnd.opentofu.modulepkg";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    artifact_type: String,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    media_type: String,
    digest: String,
}

#[derive(Deserialize)]
struct Grant {
    token: Option<String>,
    access_token: Option<String>,
}

impl Fetch<'_> {
    pub(super) fn oci(&self, url: &Url) -> Result<AbsPath, FetchError> {
        if !url.query(&["tag", "digest"]).is_empty() || url.parameter("tag").and(url.parameter("digest")).is_some() {
            return Err(FetchError::Location("an OCI address takes either `tag` or `digest`, and nothing else"));
        }
        let fault = FetchError::Parameter { name: "digest", fault: "must be `sha256:` and 64 digits" };
        let digest = url.parameter("digest").map(|text| Checksum::parse(text).ok_or(fault)).transpose()?;
        let mut repository = Repository { fetch: self, url, authorization: None };
        let manifest = match digest {
            Some(digest) => repository.manifest_with(&digest)?,
            None => repository.manifest(&cloud::http::escape(url.parameter("tag").unwrap_or("latest")))?,
        };
        let layer = zip_layer(&manifest).ok_or(FetchError::Location("it is no OpenTofu module with one zip layer"))?;
        let path = format!("blobs/{layer}");
        self.download(&Download { url, format: Some(Format::Zip), checksum: Some(layer) }, || repository.get(&path))
    }
}

fn zip_layer(manifest: &[u8]) -> Option<Checksum> {
    let manifest: Manifest = serde_json::from_slice(manifest).ok()?;
    match manifest.layers.iter().filter(|layer| layer.media_type == "archive/zip").collect::<Vec<_>>()[..] {
        [layer] if manifest.artifact_type == ARTIFACT_TYPE => Checksum::parse(&layer.digest),
        _ => None,
    }
}

struct Repository<'a> {
    fetch: &'a Fetch<'a>,
    url: &'a Url,
    authorization: Option<String>,
}

impl Repository<'_> {
    fn manifest(&mut self, reference: &str) -> Result<Vec<u8>, FetchError> {
        Ok(self.get(&format!("manifests/{reference}"))?.bytes()?)
    }

    /// Kept in the store, so that a digest needs no network.
    fn manifest_with(&mut self, digest: &Checksum) -> Result<Vec<u8>, FetchError> {
        let shelf = self.fetch.downloads(self.url)?;
        let _lock = shelf.lock()?;
        let entry = shelf.build(&format!("{}.manifest", digest.hex()), |dir| {
            let manifest = self.manifest(&digest.to_string())?;
            digest.verify(&manifest[..])?;
            Ok(std::fs::write(dir.join("manifest.json"), manifest)?)
        })?;
        Ok(std::fs::read(entry.join("manifest.json"))?)
    }

    fn get(&mut self, path: &str) -> Result<Response, FetchError> {
        let mut response = self.send(path)?;
        // A challenge that comes from where a redirect led is not the registry's to answer with its password.
        if response.status() == 401
            && response.url().starts_with(&self.base())
            && let Some(challenge) = response.header("www-authenticate")
        {
            self.authorization = self.answer(challenge)?;
            response = self.send(path)?;
        }
        response.require_success().map_err(|cause| match cause.status() {
            Some(401 | 403) => FetchError::Denied { cause, advice: format!("Run `docker login {}`", self.url.host()) },
            _ => cause.into(),
        })
    }

    fn base(&self) -> String {
        format!("https://{}/v2/", self.url.host())
    }

    fn send(&self, path: &str) -> Result<Response, cloud::Error> {
        let address = format!("{}{}/{path}", self.base(), self.url.path().trim_start_matches('/'));
        let request = Request::get(address).header("accept", MANIFEST_TYPE);
        let request = self.authorization.iter().fold(request, |request, value| request.header("authorization", value));
        self.fetch.client.send(&request)
    }

    /// The `Authorization` that a challenge asks for: the login itself, or a token from the registry's token service.
    fn answer(&self, challenge: &str) -> Result<Option<String>, FetchError> {
        let repository = format!("{}{}", self.url.host(), self.url.path());
        let login = docker::login_for(&repository, self.fetch.store, self.fetch.caller)?;
        let (scheme, parameters) = challenge.split_once(' ').unwrap_or((challenge, ""));
        let Some(realm) = attribute(parameters, "realm").filter(|_| scheme.eq_ignore_ascii_case("bearer")) else {
            return Ok(login.map(|login| login.basic()));
        };
        if !realm.starts_with("https://") {
            return Err(FetchError::answer(realm, "is the registry's token service, and is not encrypted"));
        }
        let scope = format!("repository:{}:pull", self.url.path().trim_start_matches('/'));
        let fields = [("service", attribute(parameters, "service").unwrap_or_default()), ("scope", &scope)];
        let query = || fields.iter().fold(Request::get(realm), |request, (name, value)| request.query(name, value));
        let request = match login {
            Some(login) if login.user == docker::REFRESH_TOKEN_USER => {
                let grant =
                    [("grant_type", "refresh_token"), ("refresh_token", &login.password), ("client_id", "terrane")];
                Request::new("POST", realm).form(&[&fields[..], &grant].concat())
            }
            Some(login) => query().header("authorization", login.basic()),
            None => query(),
        };
        let grant: Grant = self.fetch.client.fetch(&request)?.json()?;
        Ok(grant.token.or(grant.access_token).map(|token| format!("Bearer {token}")))
    }
}
