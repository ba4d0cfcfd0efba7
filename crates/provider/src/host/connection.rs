//! One connection of the engine's, which it takes for one provider process.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use plugin::grpc::{Call, Code, Service, Status};

use super::Hosted;
use super::pool::Process;

pub(super) struct Connection {
    hosted: Arc<Hosted>,
    /// The process that this connection has configured, and that no other uses.
    own: OnceLock<Arc<Process>>,
    /// With no call in flight for half an hour the engine would hang up, and later go on as if it had not.
    held: Mutex<Vec<Call>>,
}

impl Connection {
    pub(super) fn service(hosted: &Arc<Hosted>) -> Service {
        let connection = Self { hosted: Arc::clone(hosted), own: OnceLock::new(), held: Mutex::default() };
        Arc::new(move |call| connection.serve(call))
    }

    fn serve(&self, call: Call) {
        let hosted @ Hosted { address, pool, schema, usage } = &*self.hosted;
        let path = call.method().to_owned();
        let (service, method) = path.rsplit_once('/').unwrap_or_default();
        match (service, method, self.own.get()) {
            ("/plugin.GRPCBroker" | "/plugin.GRPCStdio", ..) => self.held.lock().push(call),
            // Processes end with the host, and one that was never configured has nothing to stop.
            ("/plugin.GRPCController", ..) | (_, "Stop" | "StopProvider", None) => call.answer(|_| Ok([])),
            (_, "GetSchema" | "GetProviderSchema", _) => call.answer(|_| schema.types(pool)?.cut_to(usage, address)),
            (_, "GetResourceIdentitySchemas", _) => call.answer(|_| schema.identities(pool, usage, address)),
            (_, _, Some(own)) => hosted.forward(call, own),
            (_, "Configure" | "ConfigureProvider", None) => hosted.forward(call, self.own.get_or_init(|| pool.take())),
            // Such a provider might act with default credentials, or report that everything is gone.
            (_, "ReadResource" | "ApplyResourceChange", None) => {
                call.refuse(&Status::new(Code::FAILED_PRECONDITION, "the provider was never configured"));
            }
            (_, _, None) => hosted.forward(call, &pool.spare()),
        }
    }
}

impl Hosted {
    fn forward(&self, call: Call, process: &Process) {
        match self.schema.prepare(&self.pool, process) {
            Ok(()) => process.forward(call),
            Err(status) => call.refuse(&status),
        }
    }
}
