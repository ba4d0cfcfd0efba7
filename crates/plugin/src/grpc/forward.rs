//! Passing a call on unread: its headers, messages and status, and its cancellation.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use h2::client::ResponseFuture;
use h2::{RecvStream, SendStream};
use http::{Request, Response};

use super::{Call, Client, Status, next_chunk};

impl Call {
    /// Returns when the call has ended. If `client` fails first, `on_loss` is called before the caller hears of it.
    pub fn forward(mut self, client: &Client, on_loss: impl FnOnce()) {
        let mut answer = None;
        if let Err(error) = self.handle.clone().block_on(self.relay(client, &mut answer)) {
            on_loss();
            match answer {
                Some(mut body) => drop(body.send_trailers(Status::trailers(Some(&error.into())))),
                None => self.refuse(&error.into()),
            }
        }
    }

    /// Fails only on the client's side. When the caller leaves, the streams are dropped, which cancels them.
    async fn relay(&mut self, client: &Client, answer: &mut Option<SendStream<Bytes>>) -> Result<(), h2::Error> {
        let mut request = Request::new(());
        *request.method_mut() = self.request.method().clone();
        *request.uri_mut() = self.request.uri().clone();
        *request.headers_mut() = self.request.headers().clone();
        let (response, outgoing) = client.begin(request).await?;
        let mut asking = pin!(pass_request(self.request.body_mut(), outgoing));
        let mut answering = pin!(pass_answer(response, &mut self.responder, answer));
        let mut has_asked = false;
        poll_fn(|context| {
            has_asked = has_asked || asking.as_mut().poll(context).is_ready();
            answering.as_mut().poll(context)
        })
        .await
    }
}

/// A failure on either side shows in the answer too.
async fn pass_request(body: &mut RecvStream, mut outgoing: SendStream<Bytes>) -> Result<(), h2::Error> {
    while let Some(chunk) = next_chunk(body).await? {
        outgoing.send_data(chunk, false)?;
    }
    outgoing.send_data(Bytes::new(), true)
}

async fn pass_answer(
    response: ResponseFuture,
    responder: &mut h2::server::SendResponse<Bytes>,
    answer: &mut Option<SendStream<Bytes>>,
) -> Result<(), h2::Error> {
    let Some(response) = unless(|context| responder.poll_reset(context).is_ready(), response).await else {
        return Ok(());
    };
    let (head, mut body) = response?.into_parts();
    let is_whole = Status::read(&head.headers).is_some();
    let Some(sending) = responder.send_response(Response::from_parts(head, ()), is_whole).ok().filter(|_| !is_whole)
    else {
        return Ok(());
    };
    let sending = answer.insert(sending);
    loop {
        match unless(|context| sending.poll_reset(context).is_ready(), next_chunk(&mut body)).await.transpose()? {
            Some(Some(chunk)) => drop(sending.send_data(chunk, false)),
            Some(None) => break,
            None => return Ok(()),
        }
    }
    let _ = sending.send_trailers(body.trailers().await?.unwrap_or_default());
    Ok(())
}

/// The result of `work`, or `None` as soon as the caller has left.
async fn unless<T>(mut has_left: impl FnMut(&mut Context<'_>) -> bool, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| if has_left(context) { Poll::Ready(None) } else { work.as_mut().poll(context).map(Some) }).await
}
