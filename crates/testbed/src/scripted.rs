//! An HTTP server that answers as a test tells it to, for what no emulator does: failing, and handing out tokens.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Scripted {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

#[derive(Clone, Debug)]
pub struct Received {
    /// The method and the target, as in `GET /path?query`.
    pub line: String,
    headers: BTreeMap<String, String>,
    pub body: String,
}

impl Scripted {
    /// `respond` gives the bytes to send, after which the connection is closed. See [`answer`].
    pub fn start<B: AsRef<[u8]>>(respond: impl FnMut(&Received) -> B + Send + 'static) -> Self {
        Self::serve("http", |stream| stream, respond)
    }

    pub(crate) fn serve<S: Read + Write, B: AsRef<[u8]>>(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
        mut respond: impl FnMut(&Received) -> B + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("{scheme}://{}", listener.local_addr().unwrap()), received: Arc::default() };
        let received = Arc::clone(&server.received);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(wrap) {
                let Some(request) = Received::read(&mut stream) else { continue };
                received.lock().unwrap().push(request.clone());
                // The client may have seen enough and left.
                let _ = stream.write_all(respond(&request).as_ref()).and_then(|()| stream.flush());
            }
        });
        server
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Received {
    /// `name` is in lower case. Empty when the header was not sent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    fn read(stream: impl Read) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let line = head.next()?.rsplit_once(' ')?.0.to_owned();
        let split = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let mut request = Self { line, headers: head.filter_map(split).collect(), body: String::new() };
        let length = request.header("content-length").parse().unwrap_or(0);
        reader.take(length).read_to_string(&mut request.body).ok()?;
        Some(request)
    }
}

/// A whole HTTP answer. Each of `headers` is a `Name: value`.
pub fn answer(status: u16, headers: &[&str], body: &str) -> String {
    head(status, headers, body.len()) + body
}

/// As [`answer`], for a body that is not text.
pub fn binary_answer(status: u16, headers: &[&str], body: &[u8]) -> Vec<u8> {
    [head(status, headers, body.len()).as_bytes(), body].concat()
}

fn head(status: u16, headers: &[&str], length: usize) -> String {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n")
}
