use cloud::http::{Request, resolve};
use cloud::{Client, Environment};
use terrane_cloud as cloud;
use testbed::{Scripted, answer};

fn get(request: Request) -> Result<String, String> {
    let text = Client::new(Environment::new()).fetch(&request).and_then(|mut response| response.text());
    text.map_err(|error| error.to_string())
}

#[test]
fn credentials_follow_a_redirect_only_on_their_own_host() {
    let other = Scripted::start(|_| answer(200, &[], "arrived"));
    let away = format!("Location: {}/c", other.url);
    let first = Scripted::start(move |request| match request.line.as_str() {
        "GET /a/start" => answer(302, &["Location: ../b"], ""),
        _ => answer(307, &[&away], ""),
    });
    let url = first.url.replace("//", "//me:p%40ss@") + "/a/start";
    assert_eq!(get(Request::get(url).header("X-Key", "secret").header("Accept", "a/b")).unwrap(), "arrived");
    let (near, far) = (&first.received()[1], &other.received()[0]);
    assert_eq!([&near.line, near.header("authorization")], ["GET /b", "Basic bWU6cEBzcw=="]);
    assert_eq!([far.header("authorization"), far.header("x-key"), far.header("accept")], ["", "", "a/b"]);
}

#[test]
fn a_body_is_not_sent_on_and_a_loop_ends() {
    let server = Scripted::start(|_| answer(307, &["Location: /again"], ""));
    assert!(get(Request::new("POST", &server.url).form(&[("token", "t")])).unwrap_err().ends_with("answered 307"));
    assert!(get(Request::get(&server.url)).unwrap_err().ends_with("redirected too many times"));
}

#[test]
fn only_throttling_and_server_errors_are_tried_again() {
    let mut statuses = [503, 429, 403, 200].into_iter();
    let server = Scripted::start(move |_| answer(statuses.next().unwrap(), &[], ""));
    assert!(get(Request::get(&server.url)).unwrap_err().ends_with("answered 403"));
    assert_eq!(server.received().len(), 3);
}

#[test]
fn a_body_cut_short_is_an_error() {
    let server = Scripted::start(|_| "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n{}");
    assert!(get(Request::get(&server.url)).unwrap_err().contains("failed"));
}

#[test]
fn errors_show_no_password_or_signature() {
    let server = Scripted::start(|_| answer(403, &[], "hunter2"));
    let url = server.url.replace("//", "//me:hunter2@") + "/file?sig=hunter2";
    assert_eq!(get(Request::get(&url)).unwrap_err(), format!("{}/file answered 403", server.url));
    for broken in [url.replace("http:", "ftp:"), url.replace("/file", "/fi\nle"), "/file?sig=hunter2".to_owned()] {
        assert!(!get(Request::get(broken)).unwrap_err().contains("hunter2"));
    }
}

#[test]
fn the_proxy_comes_from_the_given_environment_and_never_serves_loopback() {
    let proxy = Scripted::start(|_| answer(200, &[], "proxied"));
    let origin = Scripted::start(|_| answer(200, &[], "direct"));
    let variables = [("http_proxy", proxy.url.as_str()), ("NO_PROXY", "les.invalid, .modules.invalid,10.0.0.0/8")];
    let client = Client::new(variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into());
    let get = |url: &str| client.fetch(&Request::get(url)).unwrap().text().unwrap();
    assert_eq!([get("http://modules.invalid/a"), get(&origin.url)], ["proxied", "direct"]);
    assert_eq!(proxy.received()[0].line, "GET http://modules.invalid/a");
}

#[test]
fn references_resolve_against_a_page() {
    for (reference, expected) in [
        ("g", "https://h/b/c/g"),
        ("./g/?y", "https://h/b/c/g/?y"),
        ("../../../g", "https://h/g"),
        ("..", "https://h/b/"),
        ("/g//sub", "https://h/g//sub"),
        ("//other/g", "https://other/g"),
        ("?y", "https://h/b/c/d?y"),
        ("/go?to=http://x", "https://h/go?to=http://x"),
        ("http://other/g", "http://other/g"),
    ] {
        assert_eq!(resolve("https://h/b/c/d?q", reference), expected);
    }
}
