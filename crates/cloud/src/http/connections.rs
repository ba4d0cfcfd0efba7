//! The connections that requests share, and one exchange over them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, AsSendBody};

use super::request::Route;
use super::{Parts, Request, Response, proxy};
use crate::{Client, Error};

const TO_CONNECT: Duration = Duration::from_secs(10);
/// A transfer may take any time, as long as it does not stall for this long.
const TO_PROGRESS: Duration = Duration::from_secs(30);
const IDLE_PER_HOST: usize = 32;

/// A pool for each set of trusted certificates, made on first use.
#[derive(Default)]
pub(crate) struct Connections(Mutex<HashMap<Option<PathBuf>, Agent>>);

impl Client {
    /// One request and its answer, with no redirect and no retry.
    pub(super) fn exchange(&self, request: &Request) -> Result<Response, Error> {
        let response = match request.method {
            "GET" | "HEAD" | "DELETE" => self.run(request, ()),
            _ => self.run(request, request.body.as_slice()),
        }?;
        Ok(Response::new(request.url.clone(), response))
    }

    fn run(&self, request: &Request, body: impl AsSendBody) -> Result<ureq::http::Response<ureq::Body>, Error> {
        let roots = request.roots.clone().or_else(|| self.variable(&["SSL_CERT_FILE"]).map(|file| self.path(file)));
        let agent = self.shared.connections.agent(roots.filter(|_| Parts::of(&request.url).is_secure()))?;
        let head = ureq::http::Request::builder().method(request.method).uri(request.url.replace(' ', "%20"));
        let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
        let prepared = head.body(body).map_err(|error| request.failure(error.to_string()))?;
        let configured = match request.route {
            Route::Local(patience) => agent.configure_request(prepared).timeout_global(Some(patience)),
            Route::Open | Route::Fixed => {
                let proxy = proxy::choose(self, prepared.uri())?;
                agent.configure_request(prepared).proxy(proxy)
            }
        };
        agent.run(configured.build()).map_err(|error| request.failure(cause(error)))
    }
}

impl Connections {
    fn agent(&self, roots: Option<PathBuf>) -> Result<Agent, Error> {
        let mut agents = self.0.lock();
        if let Some(agent) = agents.get(&roots) {
            return Ok(agent.clone());
        }
        #[allow(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes of compiling C")]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .root_certs(roots.as_deref().map_or(Ok(RootCerts::PlatformVerifier), read_roots)?);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("terrane/", env!("CARGO_PKG_VERSION")))
            .proxy(None)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_resolve(Some(TO_CONNECT))
            .timeout_connect(Some(TO_CONNECT))
            .timeout_per_read(Some(TO_PROGRESS))
            .timeout_per_write(Some(TO_PROGRESS))
            .max_idle_connections(4 * IDLE_PER_HOST)
            .max_idle_connections_per_host(IDLE_PER_HOST);
        Ok(agents.entry(roots).or_insert(config.build().new_agent()).clone())
    }
}

fn read_roots(file: &Path) -> Result<RootCerts, Error> {
    let pem = fs::read(file).map_err(|error| Error::Setup(format!("cannot read {}: {error}", file.display())))?;
    let certificates = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    match certificates.collect::<Vec<_>>() {
        none if none.is_empty() => Err(Error::Setup(format!("{} holds no certificate", file.display()))),
        certificates => Ok(certificates.into()),
    }
}

fn cause(error: ureq::Error) -> String {
    match error {
        ureq::Error::Io(error) => error.to_string(),
        ureq::Error::Timeout(_) => "it timed out".to_owned(),
        // This one quotes the whole URL.
        ureq::Error::BadUri(_) => "it is not a valid HTTP address".to_owned(),
        other => other.to_string(),
    }
}
