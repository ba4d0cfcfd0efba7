use std::io;

use bytes::{Bytes, BytesMut};
use h2::client::{ResponseFuture, SendRequest};
use h2::{RecvStream, SendStream};
use http::Request;
use tokio::runtime::Handle;

use super::{CONTENT_TYPE, Code, Status, WINDOW, framed, next_chunk, next_message};
use crate::{Address, Runtime, socket};

/// One connection, which any number of threads may use at once. When it is lost, it stays lost.
#[derive(Clone)]
pub struct Client {
    requests: SendRequest<Bytes>,
    handle: Handle,
    _runtime: Runtime,
}

/// A call in progress. Dropping it cancels the call.
pub struct Stream {
    handle: Handle,
    outgoing: SendStream<Bytes>,
    incoming: Incoming,
}

enum Incoming {
    Awaited(ResponseFuture),
    Open(RecvStream, BytesMut),
    Ended(Result<(), Status>),
}

impl Client {
    pub fn connect(runtime: &Runtime, address: &Address) -> io::Result<Self> {
        let handle = runtime.handle()?.clone();
        let (requests, connection) = handle.block_on(async {
            let socket = socket::Stream::connect(address.as_str()).await?;
            let mut builder = h2::client::Builder::new();
            builder.initial_window_size(WINDOW).initial_connection_window_size(WINDOW);
            builder.handshake(socket).await.map_err(io::Error::other)
        })?;
        handle.spawn(connection);
        Ok(Self { requests, handle, _runtime: runtime.clone() })
    }

    /// One message each way.
    pub fn call(&self, method: &str, request: impl AsRef<[u8]>) -> Result<Bytes, Status> {
        let mut stream = self.open(method)?;
        // The answer may be there already, and says more than a failure to send.
        let _ = stream.outgoing.send_data(framed(request.as_ref())?, true);
        let answer = stream.receive()?.ok_or_else(|| Status::new(Code::INTERNAL, "the answer has no message"))?;
        while stream.receive()?.is_some() {}
        Ok(answer)
    }

    /// Any number of messages each way.
    pub fn open(&self, method: &str) -> Result<Stream, Status> {
        let (response, outgoing) = self.handle.block_on(self.begin(request_for(method)?))?;
        Ok(Stream { handle: self.handle.clone(), outgoing, incoming: Incoming::Awaited(response) })
    }

    /// Makes a call with an empty request in the background, and throws its answers away as they come.
    pub(crate) fn discard(&self, method: &'static str) {
        let requests = self.requests.clone();
        self.handle.spawn(async move {
            let (response, mut outgoing) = requests.ready().await?.send_request(request_for(method)?, false)?;
            outgoing.send_data(framed(&[])?, true)?;
            let mut body = response.await?.into_body();
            while next_chunk(&mut body).await?.is_some() {}
            Ok::<_, Status>(())
        });
    }

    pub(super) async fn begin(&self, request: Request<()>) -> Result<(ResponseFuture, SendStream<Bytes>), h2::Error> {
        self.requests.clone().ready().await?.send_request(request, false)
    }
}

fn request_for(method: &str) -> Result<Request<()>, Status> {
    let request = Request::post(format!("http://plugin{method}")).header("content-type", CONTENT_TYPE);
    request.header("te", "trailers").body(()).map_err(|error| Status::new(Code::INTERNAL, error.to_string()))
}

impl Stream {
    pub fn send(&mut self, message: impl AsRef<[u8]>) -> Result<(), Status> {
        Ok(self.outgoing.send_data(framed(message.as_ref())?, false)?)
    }

    /// `None` once the call has ended well.
    pub fn receive(&mut self) -> Result<Option<Bytes>, Status> {
        loop {
            self.incoming = match &mut self.incoming {
                Incoming::Awaited(response) => match self.handle.block_on(response) {
                    Ok(response) => match Status::read(response.headers()) {
                        Some(ending) => Incoming::Ended(ending),
                        None => Incoming::Open(response.into_body(), BytesMut::new()),
                    },
                    Err(error) => Incoming::Ended(Err(error.into())),
                },
                Incoming::Open(body, held) => match self.handle.block_on(next_message(body, held))? {
                    Some(message) => return Ok(Some(message)),
                    None => {
                        let ending = self.handle.block_on(body.trailers())?.as_ref().and_then(Status::read);
                        Incoming::Ended(ending.unwrap_or(Err(Status::new(Code::INTERNAL, "the answer has no status"))))
                    }
                },
                Incoming::Ended(ending) => return ending.clone().map(|()| None),
            };
        }
    }
}
