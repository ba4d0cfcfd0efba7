//! Stand-ins for the clouds, which `cargo xtask test` puts on PATH.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

/// It stops when dropped.
pub struct Emulator {
    /// `127.0.0.1:PORT`
    pub address: String,
    process: Child,
}

impl Emulator {
    /// All of AWS, with any key.
    pub fn moto(dir: &Path) -> Self {
        Self::start("moto_server --host 127.0.0.1 --port PORT", dir)
    }

    pub fn gcs(dir: &Path) -> Self {
        Self::start("gcp-storage-emulator start --host 127.0.0.1 --port PORT --in-memory", dir)
    }

    /// Azure's blobs, with TLS for `host`. It writes the certificate to trust to `certificate.pem`.
    pub fn azurite(dir: &Path, host: &str) -> Self {
        let certify = format!(
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=azurite \
             -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:{host}"
        );
        assert!(command(&certify, dir).status().unwrap().success());
        let options = "--inMemoryPersistence --skipApiVersionCheck --disableTelemetry --oauth basic";
        Self::start(
            &format!(
                "azurite-blob --blobHost 127.0.0.1 --blobPort PORT --cert certificate.pem --key key.pem {options}"
            ),
            dir,
        )
    }

    /// The URL of a proxy that leads to this emulator, whichever host it is asked for.
    pub fn tunnel(&self) -> String {
        let (listener, target) = (TcpListener::bind("127.0.0.1:0").unwrap(), self.address.clone());
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
                let server = TcpStream::connect(&target).unwrap();
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
                }
            }
        });
        url
    }

    fn start(line: &str, dir: &Path) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let process = command(&line.replace("PORT", &port.to_string()), dir).spawn();
        let process = process.unwrap_or_else(|error| panic!("`{line}`: {error}. `cargo xtask test` installs it"));
        let emulator = Self { address: format!("127.0.0.1:{port}"), process };
        wait(|| TcpStream::connect(&emulator.address).ok());
        emulator
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn command(line: &str, dir: &Path) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(dir).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.env("HOME", dir);
    command.env("AWS_EC2_METADATA_DISABLED", "true").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn wait<T>(attempt: impl Fn() -> Option<T>) {
    let is_ready = (0..2400).any(|_| attempt().is_some() || (thread::sleep(Duration::from_millis(50)), false).1);
    assert!(is_ready, "an emulator did not start");
}
