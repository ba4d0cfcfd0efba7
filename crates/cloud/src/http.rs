//! A blocking HTTP client: streamed answers, careful redirects and short retries.

mod connections;
mod proxy;
mod request;
mod response;
mod url;

use std::time::{Duration, Instant};

pub(crate) use connections::Connections;
pub(crate) use proxy::is_loopback;
pub use request::Request;
pub(crate) use request::Route;
pub use response::Response;
pub(crate) use url::{Parts, escape_path};
pub use url::{escape, resolve, shown};

use crate::{Client, Error};

const MAX_REDIRECTS: usize = 10;
/// Whoever asks has another way, or a user who is waiting.
const RETRY_FOR: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// How AWS says 429 with a 400.
const THROTTLED: [&str; 4] =
    ["Throttling", "ThrottlingException", "RequestLimitExceeded", "ProvisionedThroughputExceededException"];

impl Client {
    /// The answer, whatever its status. Throttling and server errors are tried again for two seconds at most; any
    /// other failure ends the call at once.
    pub fn send(&self, request: &Request) -> Result<Response, Error> {
        retry(|| self.follow(request), |answer| answer.as_ref().is_ok_and(|response| is_passing(response.status())))
    }

    /// The answer, provided that its status is one of success.
    pub fn fetch(&self, request: &Request) -> Result<Response, Error> {
        self.send(request)?.require_success()
    }

    /// As [`Self::fetch`], for a service whose refusals `explain` can read.
    pub(crate) fn call(&self, request: &Request, explain: fn(Response) -> Error) -> Result<Response, Error> {
        let attempt = || self.follow(request).and_then(|it| if it.is_success() { Ok(it) } else { Err(explain(it)) });
        retry(attempt, |answer| match answer {
            Err(Error::Refused { status, code, .. }) => is_passing(*status) || THROTTLED.contains(&code.as_str()),
            _ => false,
        })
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

fn retry<T>(attempt: impl Fn() -> T, may_pass: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + RETRY_FOR;
    let mut pause = FIRST_PAUSE;
    loop {
        let answer = attempt();
        if !may_pass(&answer) || Instant::now() + pause > deadline {
            return answer;
        }
        std::thread::sleep(pause);
        pause *= 2;
    }
}

fn is_passing(status: u16) -> bool {
    matches!(status, 429 | 500 | 502..=504)
}
