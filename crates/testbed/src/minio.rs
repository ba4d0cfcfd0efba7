//! A real S3 server.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

/// Stops when it is dropped.
pub struct Minio {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    process: Child,
    _data: TempDir,
}

impl Minio {
    pub const ACCESS_KEY: &str = "testbed";
    pub const SECRET_KEY: &str = "testbed-secret";

    pub fn start() -> Self {
        let (data, address) =
            (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
        let mut minio = Command::new("minio");
        minio.args(["server", "--quiet", "--address", &address.to_string()]).arg(data.path().join("data"));
        minio.env("MINIO_ROOT_USER", Self::ACCESS_KEY).env("MINIO_ROOT_PASSWORD", Self::SECRET_KEY);
        minio.env("HOME", data.path()).envs(["MINIO_UPDATE", "MINIO_BROWSER"].map(|name| (name, "off")));
        let process = minio.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("minio is on PATH");
        let mut server = Self { url: format!("http://{address}"), process, _data: data };
        let health = cloud::http::Request::get(format!("{}/minio/health/cluster", server.url));
        for _ in 0..1200 {
            if cloud::Client::new(Default::default()).fetch(&health).is_ok() {
                return server;
            }
            assert!(server.process.try_wait().unwrap().is_none(), "minio has exited");
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("minio does not become ready");
    }
}

impl Drop for Minio {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
