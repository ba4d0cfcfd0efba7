//! A provider with a large schema, in protocol 5 or 6. It is this test program, started again by a script.
//!
//! Each resource type has a `name`, which cannot change, and a `size`. The size `crash` ends the process with a trace,
//! and `slow` takes until the engine says to stop. The provider's `token` shows in the state.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{env, process};

use plugin::Runtime;
use plugin::grpc::{Call, Code, Server, Status};
use plugin::wire::{Message, Writer};
use serde_json::json;

/// Puts the provider's archive in `dir`, which is part of a mirror.
pub(super) fn publish(dir: &Path, version: &str, protocol: u32) {
    fs::create_dir_all(dir).unwrap();
    let archive = File::create(dir.join(format!("terraform-provider-fake_{version}_{}.zip", source::platform())));
    let mut archive = zip::ZipWriter::new(archive.unwrap());
    let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
    archive.start_file(format!("terraform-provider-fake_v{version}"), options).unwrap();
    let start = format!("{:?} --ignored --exact providers::fake::serve", env::current_exe().unwrap());
    writeln!(archive, "#!/bin/sh\ntrap '' INT\nFAKE_PROTOCOL={protocol} exec {start} 3>&1 >/dev/null").unwrap();
    archive.start_file("docs/README", options).unwrap();
    archive.finish().unwrap();
}

#[test]
#[ignore = "this is the provider that other tests start"]
fn serve() {
    let Ok(protocol) = env::var("FAKE_PROTOCOL") else { return };
    let sockets = env::var("PLUGIN_UNIX_SOCKET_DIR");
    note(&format!("{} {}", if sockets.is_ok() { "hosted" } else { "bare" }, process::id()));
    let dir = sockets.unwrap_or_else(|_| env::var("HOME").unwrap());
    let provider = Arc::new(Provider::default());
    let service = Arc::new(move |call| provider.serve(call));
    let socket = Path::new(&dir).join(process::id().to_string());
    let server = Server::listen(&Runtime::default(), &socket, move |_| Some(service.clone())).unwrap();
    fs::write("/dev/fd/3", format!("1|{protocol}|unix|{}|grpc|\n", server.address().as_str())).unwrap();
    loop {
        std::thread::park();
    }
}

fn note(event: &str) {
    let log = File::options().create(true).append(true).open(env::var("FAKE_LOG").unwrap());
    log.unwrap().write_all(format!("{event}\n").as_bytes()).unwrap();
}

#[derive(Default)]
struct Provider {
    has_given_schema: OnceLock<()>,
    token: OnceLock<String>,
    is_stopped: OnceLock<()>,
}

impl Provider {
    fn serve(&self, call: Call) {
        let method = call.method().rsplit('/').next().unwrap().to_owned();
        call.answer(|request| self.answer(&method, &Message::parse(request)?));
    }

    #[allow(clippy::exit, reason = "this is a program of its own")]
    fn answer(&self, method: &str, request: &Message<'_>) -> Result<Writer, Status> {
        let (answer, json) = (Writer::new(), |value: serde_json::Value| Writer::new().bytes(2, value.to_string()));
        let is_sized = |size: &str| request.bytes(3).ends_with(size.as_bytes());
        Ok(match method {
            "Shutdown" => {
                note("ended");
                process::exit(0)
            }
            "StartStream" | "StreamStdio" | "GetResourceIdentitySchemas" => {
                return Err(Status::new(Code::UNIMPLEMENTED, method));
            }
            "GetSchema" | "GetProviderSchema" => {
                self.has_given_schema.get_or_init(|| note("schema"));
                schema()
            }
            _ if self.has_given_schema.get().is_none() && env::var("FAKE_OLD").is_ok() => {
                return Err(Status::new(Code::INTERNAL, "the schema must be asked for first"));
            }
            "Configure" | "ConfigureProvider" => {
                // MessagePack: a map of one entry, whose key is `token`.
                let token = request.message(2)?.bytes(1).get(8..).unwrap_or_default();
                self.token.set(String::from_utf8_lossy(token).into()).expect("a process is configured once");
                note("configured");
                answer
            }
            "Stop" | "StopProvider" => {
                self.is_stopped.get_or_init(|| note("stopped"));
                answer
            }
            "UpgradeResourceState" => answer.bytes(1, Writer::new().bytes(2, request.message(3)?.bytes(1))),
            "ReadResource" => answer.bytes(1, request.bytes(2)).bytes(3, request.bytes(3)),
            "PlanResourceChange" => {
                answer.bytes(1, request.bytes(3)).bytes(2, Writer::new().bytes(1, Writer::new().bytes(1, "name")))
            }
            "ApplyResourceChange" => {
                if is_sized("crash") {
                    std::io::stderr().write_all(b"a line of log\npanic: out of luck\n\nmain.apply()\n").unwrap();
                    process::exit(2);
                } else if is_sized("slow") {
                    note("waiting");
                    self.is_stopped.wait();
                }
                note("applied");
                answer.bytes(1, request.bytes(3)).bytes(2, self.token.get().unwrap())
            }
            "ImportResourceState" => {
                let state = json(json!({ "name": request.text(2)?, "size": null }));
                answer.bytes(1, Writer::new().bytes(1, request.bytes(1)).bytes(2, state))
            }
            "ReadDataSource" => {
                let variables = ["FAKE_UNIT", "GOGC", "TF_REATTACH_PROVIDERS"].map(|name| env::var(name).ok());
                let seen = format!("{:?} {variables:?} {}", self.token.get(), Path::new("main.tf").exists());
                answer.bytes(1, json(json!({ "name": null, "size": seen })))
            }
            "OpenEphemeralResource" => answer.bytes(3, request.bytes(2)),
            _ => answer,
        })
    }
}

/// `FAKE_BROKEN` adds a type that no engine can read, and `FAKE_OLD` takes away the capabilities.
fn schema() -> Writer {
    let block = |names: &[&str], ty: &str, is_computed: bool| {
        let attribute = |name| Writer::new().bytes(1, name).bytes(2, ty).integer(5, 1).integer(6, is_computed.into());
        let block = names.iter().fold(Writer::new(), |block, name| block.bytes(2, attribute(name)));
        Writer::new().bytes(2, block.bytes(4, "word ".repeat(2000)))
    };
    let entry = |name: &str, schema: &Writer| Writer::new().bytes(1, format!("fake_{name}")).bytes(2, schema);
    let [item, source] = [false, true].map(|is_computed| block(&["name", "size"], "\"string\"", is_computed));
    let mut schema = Writer::new().bytes(1, block(&["token"], "\"string\"", false));
    let fillers = (0..30).map(|number| format!("filler{number}"));
    for name in ["item", "dropped", "forgotten", "adopted", "late"].map(str::to_owned).into_iter().chain(fillers) {
        schema = schema.bytes(2, entry(&name, &item));
    }
    if env::var("FAKE_BROKEN").is_ok() {
        schema = schema.bytes(2, entry("broken", &block(&["name"], "nonsense", false)));
    }
    let capabilities = Writer::new().integer(2, env::var("FAKE_OLD").is_err().into());
    schema.bytes(3, entry("view", &source)).bytes(8, entry("lease", &item)).bytes(6, capabilities)
}
