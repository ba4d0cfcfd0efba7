//! Hosting TFLint's plugins. The host tells a plugin to check a module, and the plugin calls back for what it needs.

mod content;
mod files;
mod process;
mod runner;
mod schema;
mod values;

use std::io;
use std::sync::{Arc, OnceLock};

use diag::{Diagnostic, Diagnostics};
use disk::Scratch;
use parking_lot::Mutex;
use paths::AbsPath;
use plugin::Runtime;
use plugin::grpc::Status;

pub(crate) use self::process::About;
use self::process::{Calls, Process};
use self::runner::{Runner, Tolerance};
use crate::Linter;
use crate::calls::Instance;
use crate::config::Found;
use crate::draft::Draft;
use crate::sink::Sink;

/// The plugins that are running. A directory has each of its plugins to itself, so there are at most as many processes
/// of a plugin as directories are linted at once.
#[derive(Default)]
pub(crate) struct Host {
    // The fields are dropped in this order.
    idle: Mutex<Vec<Process>>,
    runtime: Runtime,
    sockets: OnceLock<io::Result<Scratch>>,
}

/// A plugin that has a directory's config. Dropping it hands the process on to the next directory.
pub(crate) struct Lease<'a> {
    linter: &'a Linter,
    about: Arc<About>,
    /// `None` once it has been lost.
    process: Option<Process>,
}

impl Host {
    pub(crate) fn lease<'a>(
        &self,
        linter: &'a Linter,
        found: &Found,
        name: &str,
        program: AbsPath,
        warnings: &mut Diagnostics,
    ) -> Result<Lease<'a>, Diagnostics> {
        let block = found.config.plugins[name].options.header;
        let failed = |cause| Diagnostic::error(format!("Cannot use the plugin `{name}`"), block).help(cause);
        let mut process = match self.take_idle(&program) {
            Some(process) => process,
            None => self.start(program, found, linter).map_err(|error| failed(eval::sentence(error)))?,
        };
        if let Some(wanted) = &process.about.tflint {
            warnings.extend(crate::config::require_tflint(wanted, &format!("The plugin `{name}`"), block)?);
        }
        process.configure(linter, &found.config, name)?;
        Ok(Lease { linter, about: process.about.clone(), process: Some(process) })
    }

    fn take_idle(&self, program: &AbsPath) -> Option<Process> {
        let mut idle = self.idle.lock();
        let index = idle.iter().position(|process| process.program == *program)?;
        Some(idle.swap_remove(index))
    }

    fn start(&self, program: AbsPath, found: &Found, linter: &Linter) -> io::Result<Process> {
        let sockets = self.sockets.get_or_init(Scratch::for_sockets).as_ref();
        let sockets = sockets.map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
        Process::start(program, &found.base, &linter.context, &self.runtime, sockets.path().as_path())
    }
}

impl Lease<'_> {
    pub(crate) fn about(&self) -> &About {
        &self.about
    }

    /// The plugin may change files, and then sees the module as it has become.
    pub(crate) fn check_root(&mut self, draft: &mut Draft<'_>, sink: &mut Sink<'_>) -> Result<(), Diagnostics> {
        let linter = self.linter;
        let mut broken = Ok(());
        let checked = self.check(sink, |calls, tolerance, sink| {
            loop {
                let evaluator = draft.evaluator();
                let root = draft.instance(&evaluator);
                let changes = Runner::new(linter, calls.config, &root, &root, tolerance, sink).serve(calls);
                let Some(changes) = changes else { return };
                if let Err(errors) = draft.change(changes) {
                    broken = Err(errors);
                }
            }
        });
        broken.and(checked)
    }

    pub(crate) fn check_called(
        &mut self,
        root: &Instance<'_>,
        instance: &Instance<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Diagnostics> {
        let linter = self.linter;
        self.check(sink, |calls, tolerance, sink| {
            let mut runner = Runner::new(linter, calls.config, root, instance, tolerance, sink);
            // Only the root module is ever fixed.
            while runner.serve(calls).is_some() {}
        })
    }

    /// A plugin gives up on a module at the first value that it needs and cannot have. That error is then told, and the
    /// plugin is asked again with the value unknown, so that its other rules still run.
    fn check(
        &mut self,
        sink: &mut Sink<'_>,
        mut serve: impl FnMut(&Calls<'_>, &mut Tolerance, &mut Sink<'_>),
    ) -> Result<(), Diagnostics> {
        let mut tolerance = Tolerance::default();
        while let Some(process) = &mut self.process {
            let Err(status) = process.check(|calls| serve(calls, &mut tolerance, sink)) else { break };
            match tolerance.excuse_last() {
                Some(errors) => sink.errors.extend(errors),
                None => return Err(self.failure(&status).into()),
            }
        }
        Ok(())
    }

    fn failure(&mut self, status: &Status) -> Diagnostic {
        let lost = self.process.take_if(|_| status.code == plugin::grpc::Code::UNAVAILABLE);
        let cause = lost.and_then(|process| process.crash_trace()).unwrap_or_else(|| eval::sentence(&status.message));
        Diagnostic::error(format!("The ruleset `{}` failed", self.about.name), None).help(cause)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.linter.host.idle.lock().extend(self.process.take());
    }
}
