//! One running plugin, and the calls of its `RuleSet` service.

use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use plugin::grpc::{Call, Server, Service, Status};
use plugin::wire::{Message, Writer};
use plugin::{Broker, Bytes, Handshake, Plugin, Runtime, Starting};
use source::{Constraint, Version};

use super::content;
use super::schema::Schema;
use crate::config::Config;
use crate::{Context, Linter};

const HANDSHAKE: Handshake = Handshake {
    cookie: ("TFLINT_RULESET_PLUGIN", "5adSn1bX8nrDfgBqiAqqEkC6OE1h3iD8SqbMc5UUONx8x3xCF0KlPDsBRNDjoYDP"),
    protocols: "11",
};

/// Makes the names of sockets, and the ids under which they are offered, unique.
static SERIAL: AtomicU32 = AtomicU32::new(1);

pub(super) struct Process {
    pub(super) program: AbsPath,
    pub(super) about: Arc<About>,
    /// What it was last given.
    config: Arc<Config>,
    broker: Broker,
    plugin: Plugin,
    /// Of the `Runner` service. It passes each call on to the thread that checks, and `None` there ends the check.
    server: Server,
    calls: (Sender<Option<Call>>, Receiver<Option<Call>>),
}

/// What a plugin says of itself.
pub(crate) struct About {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) rules: Vec<String>,
    pub(super) tflint: Option<Constraint>,
}

/// What the plugin asks during one check.
pub(super) struct Calls<'a> {
    pub(super) config: &'a Config,
    receiver: &'a Receiver<Option<Call>>,
}

impl Calls<'_> {
    /// `None`, once, when the check is over.
    pub(super) fn next(&self) -> Option<Call> {
        self.receiver.recv().ok().flatten()
    }
}

impl Process {
    pub(super) fn start(
        program: AbsPath,
        dir: &AbsPath,
        context: &Context,
        runtime: &Runtime,
        sockets: &Path,
    ) -> io::Result<Self> {
        let mut command = Command::new(program.as_path());
        command.current_dir(dir).env_clear().envs(&context.environment);
        let plugin = Starting::new(command, HANDSHAKE, sockets)?.connect(runtime).map_err(io::Error::other)?;
        let about = Arc::new(About::ask(&plugin).map_err(io::Error::other)?);
        let broker = plugin.broker().map_err(io::Error::other)?;
        let calls = mpsc::channel();
        let sender = calls.0.clone();
        let service: Service = Arc::new(move |call| drop(sender.send(Some(call))));
        let socket = sockets.join(format!("runner{}", SERIAL.fetch_add(1, Ordering::Relaxed)));
        let server = Server::listen(runtime, &socket, move |_| Some(service.clone()))?;
        Ok(Self { program, about, config: Arc::default(), broker, plugin, server, calls })
    }

    /// Tells the plugin which rules to run, and what its block `name` holds.
    pub(super) fn configure(&mut self, linter: &Linter, config: &Arc<Config>, name: &str) -> Result<(), Diagnostics> {
        if Arc::ptr_eq(&self.config, config) {
            return Ok(());
        }
        let options = &config.plugins[name].options;
        let refused = |status: Status| {
            let error = Diagnostic::error(format!("The plugin `{name}` refuses its config"), options.header);
            error.help(eval::sentence(status.message))
        };
        let rules = config.rules.iter().fold(Writer::new(), |all, (name, rule)| {
            let rule = Writer::new().bytes(1, name.as_str()).integer(2, rule.enabled.into());
            all.bytes(1, Writer::new().bytes(1, name.as_str()).bytes(2, rule))
        });
        let global = linter.flags.only.iter().fold(rules, |global, name| global.bytes(3, name));
        let global = global.integer(2, config.disabled_by_default.into()).integer(4, linter.flags.fix.into());
        call(&self.plugin, "ApplyGlobalConfig", Writer::new().bytes(1, global)).map_err(refused)?;

        let schema =
            || Ok(Schema::read(&Message::parse(&call(&self.plugin, "GetConfigSchema", Writer::new())?)?.message(1)?)?);
        let content = content::of_options(options, &schema().map_err(refused)?, &linter.context)?;
        call(&self.plugin, "ApplyConfig", Writer::new().bytes(1, content)).map_err(refused)?;
        self.config = config.clone();
        Ok(())
    }

    /// Has the plugin run its rules. `serve` must take calls until there are no more.
    pub(super) fn check(&mut self, serve: impl FnOnce(&Calls<'_>)) -> Result<(), Status> {
        let id = SERIAL.fetch_add(1, Ordering::Relaxed);
        self.broker.offer(id, &self.server)?;
        let (client, (sender, receiver)) = (self.plugin.client(), &self.calls);
        std::thread::scope(|scope| {
            let checking = scope.spawn(move || {
                let outcome = client.call("/proto.RuleSet/Check", Writer::new().integer(1, id.into()));
                let _ = sender.send(None);
                outcome.map(drop)
            });
            serve(&Calls { config: &self.config, receiver });
            checking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    pub(super) fn crash_trace(&self) -> Option<String> {
        self.plugin.crash_trace()
    }
}

impl About {
    fn ask(plugin: &Plugin) -> Result<Self, Status> {
        let texts = |method| -> Result<Vec<String>, Status> {
            let answer = call(plugin, method, Writer::new())?;
            Message::parse(&answer)?.repeated(1).map(|field| Ok(field.text()?.to_owned())).collect()
        };
        let text = |method| texts(method).map(|texts| texts.concat());
        let sdk = text("GetSDKVersion").ok().and_then(|version| version.parse::<Version>().ok());
        if sdk.is_none_or(|sdk| sdk < Version::new(0, 16, 0)) {
            let message = "it is built with a plugin SDK before 0.16, so it needs an upgrade";
            return Err(Status::new(plugin::grpc::Code::UNIMPLEMENTED, message));
        }
        let tflint = text("GetVersionConstraint")?.parse().ok();
        Ok(Self { name: text("GetName")?, version: text("GetVersion")?, rules: texts("GetRuleNames")?, tflint })
    }
}

fn call(plugin: &Plugin, method: &str, request: Writer) -> Result<Bytes, Status> {
    plugin.client().call(&format!("/proto.RuleSet/{method}"), request)
}
