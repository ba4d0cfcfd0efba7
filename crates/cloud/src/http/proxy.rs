//! Which proxy a request goes through, by the rules of Go, which the engine follows.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

use crate::{Client, Error};

pub(super) fn choose(client: &Client, uri: &Uri) -> Result<Option<Proxy>, Error> {
    let (names, default_port) = match uri.scheme_str() {
        Some("https") => (["HTTPS_PROXY", "https_proxy"], 443),
        _ => (["HTTP_PROXY", "http_proxy"], 80),
    };
    let Some(proxy) = client.variable(&names) else { return Ok(None) };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let port = uri.port_u16().unwrap_or(default_port);
    let exemptions = client.variable(&["NO_PROXY", "no_proxy"]).unwrap_or_default().to_ascii_lowercase();
    if is_loopback(&host) || exemptions.split(',').any(|entry| exempts(entry.trim(), &host, port)) {
        return Ok(None);
    }
    Proxy::new(proxy).map(Some).map_err(|_| Error::Setup(format!("{} is not the address of a proxy", names[0])))
}

pub(crate) fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// An entry is `*`, a network, or an address or domain with an optional port. A domain covers its subdomains, and
/// only those if it starts with `.` or `*.`.
fn exempts(entry: &str, host: &str, port: u16) -> bool {
    let address = host.parse::<IpAddr>().ok();
    if let Ok(network) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
        return address.is_some_and(|address| network.contains(&address));
    }
    let name = match entry.rsplit_once(':') {
        Some((_, only)) if only.parse() != Ok(port) => return false,
        Some((name, _)) => name.trim_matches(['[', ']']),
        None => entry,
    };
    match name.strip_prefix('*').unwrap_or(name) {
        "" => name == "*",
        suffix if suffix.starts_with('.') => host.ends_with(suffix),
        domain => host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
    }
}
