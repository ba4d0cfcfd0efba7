//! HTTPS, for the protocols that allow nothing else.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::{Received, Scripted};

const REQUEST: &str = "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=testbed \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";

impl Scripted {
    /// Writes its certificate to `certificate`. On Linux, a client trusts it when `SSL_CERT_FILE` names that file.
    pub fn start_tls<B: AsRef<[u8]>>(certificate: &Path, respond: impl FnMut(&Received) -> B + Send + 'static) -> Self {
        let key = certificate.with_extension("key");
        let mut openssl = Command::new("openssl");
        let made =
            openssl.args(REQUEST.split_whitespace()).arg("-out").arg(certificate).arg("-keyout").arg(&key).output();
        assert!(made.as_ref().is_ok_and(|made| made.status.success()), "{made:?}");
        let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
        #[allow(deprecated, reason = "it is the provider that the client has")]
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = Arc::new(config.with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap()).unwrap());
        Self::serve(
            "https",
            move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream),
            respond,
        )
    }
}
