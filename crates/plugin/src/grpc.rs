//! As much of gRPC as plugins use: HTTP/2 without TLS or compression. A method is named by its path, such as
//! `/plugin.GRPCController/Shutdown`.

mod client;
mod forward;
mod server;
mod status;

use bytes::{Buf, BufMut, Bytes, BytesMut};
pub use client::{Client, Stream};
use h2::RecvStream;
pub use server::{Call, Server, Service};
pub use status::{Code, Status};

const CONTENT_TYPE: &str = "application/grpc";
/// How much a peer may send before it hears from us. Whole schemas should pass without a pause.
const WINDOW: u32 = 64 << 20;
/// A byte that says whether the message is compressed, and four for its length.
const PREFIX: usize = 5;

fn framed(message: &[u8]) -> Result<Bytes, Status> {
    let length = message.len().try_into().map_err(|_| Status::new(Code::INTERNAL, "the message is over 4 GB"))?;
    let mut frame = BytesMut::with_capacity(PREFIX + message.len());
    frame.put_u8(0);
    frame.put_u32(length);
    frame.put_slice(message);
    Ok(frame.freeze())
}

/// The next piece of `body`, which makes room for more.
async fn next_chunk(body: &mut RecvStream) -> Result<Option<Bytes>, h2::Error> {
    let chunk = body.data().await.transpose()?;
    body.flow_control().release_capacity(chunk.as_ref().map_or(0, Bytes::len))?;
    Ok(chunk)
}

/// `held` is what has been read of `body` and belongs to the following messages.
async fn next_message(body: &mut RecvStream, held: &mut BytesMut) -> Result<Option<Bytes>, Status> {
    loop {
        if let Some(&[is_compressed, a, b, c, d]) = held.first_chunk() {
            let length = u32::from_be_bytes([a, b, c, d]) as usize;
            if is_compressed != 0 {
                return Err(Status::new(Code::UNIMPLEMENTED, "the message is compressed"));
            } else if held.len() - PREFIX >= length {
                held.advance(PREFIX);
                return Ok(Some(held.split_to(length).freeze()));
            }
        }
        match next_chunk(body).await? {
            Some(chunk) => held.extend_from_slice(&chunk),
            None if held.is_empty() => return Ok(None),
            None => return Err(Status::new(Code::INTERNAL, "the message is cut short")),
        }
    }
}
