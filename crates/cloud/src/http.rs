//! A blocking HTTP client: streamed answers, careful redirects and short retries.

mod connections;
mod proxy;
mod request;
mod response;
mod url;

use std::time::{Duration, Instant};

pub(crate) use connections::Connections;
pub use request::Request;
pub use response::Response;
pub use url::{escape, resolve, shown};

use crate::{Client, Error};

const MAX_REDIRECTS: usize = 10;
/// Whoever asks has another way, or a user who is waiting.
const RETRY_FOR: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(100);

impl Client {
    /// The answer, whatever its status. Throttling and server errors are tried again for two seconds at most; any
    /// other failure ends the call at once.
    pub fn send(&self, request: &Request) -> Result<Response, Error> {
        let deadline = Instant::now() + RETRY_FOR;
        let mut pause = FIRST_PAUSE;
        loop {
            let response = self.follow(request)?;
            let is_passing = matches!(response.status(), 429 | 500 | 502..=504);
            if !is_passing || Instant::now() + pause > deadline {
                return Ok(response);
            }
            std::thread::sleep(pause);
            pause *= 2;
        }
    }

    /// The answer, provided that its status is one of success.
    pub fn fetch(&self, request: &Request) -> Result<Response, Error> {
        self.send(request)?.require_success()
    }

    fn follow(&self, request: &Request) -> Result<Response, Error> {
        let mut response = self.exchange(request)?;
        let mut redirected: Option<Request> = None;
        for _ in 0..MAX_REDIRECTS {
            let is_redirect = request.is_redirectable() && matches!(response.status(), 301..=303 | 307 | 308);
            let Some(location) = response.header("location").filter(|_| is_redirect) else { return Ok(response) };
            let next = redirected.as_ref().unwrap_or(request).redirected_to(location)?;
            response = self.exchange(&next)?;
            redirected = Some(next);
        }
        Err(request.failure("it is redirected too many times"))
    }
}
