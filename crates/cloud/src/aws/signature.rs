//! Signature Version 4.

use jiff::Timestamp;
use ring::{digest, hmac};

use super::{Credentials, Service};
use crate::http::{Parts, Request, escape_path};

/// The request's path and query must be escaped as `http::escape` does it, which is the canonical form.
pub(super) fn sign(request: Request, who: &Credentials, service: Service, region: &str, now: Timestamp) -> Request {
    let time = now.strftime("%Y%m%dT%H%M%SZ").to_string();
    let scope = [&time[..8], region, service.id(), "aws4_request"];
    let payload = sha256(&request.body);
    let url = request.url.clone();
    let url = Parts::of(&url);
    let host = url.host.strip_suffix(if url.is_secure() { ":443" } else { ":80" }).unwrap_or(url.host);

    let mut request = request.header("host", host).header("x-amz-date", &time);
    if service == Service::S3 {
        request = request.header("x-amz-content-sha256", &payload);
    }
    if let Some(token) = &who.session_token {
        request = request.header("x-amz-security-token", token);
    }
    request.headers.sort();
    let names = request.headers.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(";");
    let line = |(name, value): &(String, String)| {
        format!("{name}:{}\n", value.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let headers: String = request.headers.iter().map(line).collect();
    // Every service but S3 escapes the path a second time.
    let path = if service == Service::S3 { url.path.into() } else { escape_path(url.path) };
    let canonical = [request.method, &path, &canonical_query(url.query), &headers, &names, &payload].join("\n");

    let text = format!("AWS4-HMAC-SHA256\n{time}\n{}\n{}", scope.join("/"), sha256(canonical.as_bytes()));
    let secret = format!("AWS4{}", who.secret_access_key).into_bytes();
    let signature = scope.into_iter().chain([text.as_str()]).fold(secret, |key, part| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
    });
    let (credential, signature) = (format!("{}/{}", who.access_key_id, scope.join("/")), hex::encode(signature));
    let proof = format!("AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders={names}, Signature={signature}");
    request.header("authorization", proof)
}

fn canonical_query(query: &str) -> String {
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    let mut pairs: Vec<_> = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
    pairs.sort_unstable();
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&")
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(digest::digest(&digest::SHA256, bytes))
}
