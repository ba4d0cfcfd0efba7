use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use h2::server::SendResponse;
use h2::{RecvStream, SendStream};
use http::{HeaderValue, Request, Response};
use tokio::runtime::Handle;
use tokio::task::{JoinHandle, JoinSet};

use super::{CONTENT_TYPE, Code, Status, WINDOW, framed, next_message};
use crate::{Address, Runtime, socket};

/// Serves the calls of one connection, each on a thread of its own.
pub type Service = Arc<dyn Fn(Call) + Send + Sync>;

/// Listens until it is dropped, and then closes its connections.
pub struct Server {
    address: Address,
    task: JoinHandle<()>,
    _runtime: Runtime,
}

/// A call that waits for its answer, on any thread and for any time. Dropping it cancels the call.
pub struct Call {
    pub(super) handle: Handle,
    pub(super) request: Request<RecvStream>,
    pub(super) responder: SendResponse<Bytes>,
}

impl Server {
    /// `accept` is given the id of each process that connects, where the system tells it, and refuses it with `None`.
    /// It must not block. The socket is made at `path`, and the caller removes it.
    pub fn listen(
        runtime: &Runtime,
        path: &Path,
        accept: impl Fn(Option<u32>) -> Option<Service> + Send + 'static,
    ) -> io::Result<Self> {
        let handle = runtime.handle()?;
        let (listener, address) = handle.block_on(socket::listen(path))?;
        let task = handle.spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        if let Some(service) = accept(socket::peer(&stream)) {
                            connections.spawn(serve(stream, service));
                        }
                    }
                    Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                    Err(_) => break,
                }
            }
            // No descriptor is left for another connection. Those that exist go on.
            drop(listener);
            while connections.join_next().await.is_some() {}
        });
        Ok(Self { address, task, _runtime: runtime.clone() })
    }

    pub fn address(&self) -> &Address {
        &self.address
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(stream: socket::Stream, service: Service) -> Result<(), h2::Error> {
    let mut builder = h2::server::Builder::new();
    builder.initial_window_size(WINDOW).initial_connection_window_size(WINDOW);
    // A peer that is interrupted cancels all its calls at once, and that is no attack.
    builder.max_pending_accept_reset_streams(usize::MAX).max_local_error_reset_streams(None);
    let mut connection = builder.handshake(stream).await?;
    while let Some((request, responder)) = connection.accept().await.transpose()? {
        let call = Call { handle: Handle::current(), request, responder };
        let service = Arc::clone(&service);
        tokio::task::spawn_blocking(move || service(call));
    }
    Ok(())
}

impl Call {
    pub fn method(&self) -> &str {
        self.request.uri().path()
    }

    /// Answers a call that has one message each way with what `answer` makes of the request.
    pub fn answer<M: AsRef<[u8]>>(mut self, answer: impl FnOnce(&[u8]) -> Result<M, Status>) {
        match self.read_request().and_then(|request| framed(answer(&request)?.as_ref())) {
            // A caller who has left needs no answer.
            Ok(frame) => drop(self.begin_answer().and_then(|mut body| {
                body.send_data(frame, false)?;
                body.send_trailers(Status::trailers(None))
            })),
            Err(status) => self.refuse(&status),
        }
    }

    pub fn refuse(mut self, status: &Status) {
        let _ = self.begin_answer().and_then(|mut body| body.send_trailers(Status::trailers(Some(status))));
    }

    fn read_request(&mut self) -> Result<Bytes, Status> {
        let message = self.handle.block_on(next_message(self.request.body_mut(), &mut BytesMut::new()))?;
        message.ok_or_else(|| Status::new(Code::INTERNAL, "no request came"))
    }

    fn begin_answer(&mut self) -> Result<SendStream<Bytes>, h2::Error> {
        let mut response = Response::new(());
        response.headers_mut().insert("content-type", HeaderValue::from_static(CONTENT_TYPE));
        self.responder.send_response(response, false)
    }
}
