use std::sync::{Arc, mpsc};

use tempfile::TempDir;
use terrane_plugin::Runtime;
use terrane_plugin::grpc::{Call, Client, Code, Server, Status};

struct Served {
    client: Client,
    server: Server,
    _dir: TempDir,
}

fn serve(service: impl Fn(Call) + Send + Sync + 'static) -> Served {
    let (runtime, dir, service) = (Runtime::default(), TempDir::new().unwrap(), Arc::new(service));
    let server = Server::listen(&runtime, &dir.path().join("socket"), move |_| Some(service.clone())).unwrap();
    Served { client: Client::connect(&runtime, server.address()).unwrap(), server, _dir: dir }
}

#[test]
fn answers_and_refusals_pass_through_a_proxy() {
    let refusal = Status { details: "CAU".to_owned(), ..Status::new(Code::NOT_FOUND, "100% gone\né") };
    let sent = refusal.clone();
    let Served { client, server: _server, _dir } = serve(move |call| match call.method() {
        "/test/Twice" => call.answer(|request| Ok(request.repeat(2))),
        _ => call.refuse(&sent),
    });
    let proxy = serve(move |call| call.forward(&client, || ()));
    for request in [vec![], vec![7; 5 << 20]] {
        assert!(proxy.client.call("/test/Twice", &request).unwrap() == request.repeat(2));
    }
    assert_eq!(proxy.client.call("/test/Other", []), Err(refusal));
}

#[test]
fn a_proxy_reports_a_lost_server_and_lets_go_of_a_cancelled_call() {
    let ((held, calls), (ended, endings)) = (mpsc::channel(), mpsc::channel());
    let Served { client, server, _dir } = serve(move |call| held.send(call).unwrap());
    let proxy = serve(move |call| {
        let mut is_lost = false;
        call.forward(&client, || is_lost = true);
        ended.send(is_lost).unwrap();
    });
    let cancelled = proxy.client.open("/test/Wait").unwrap();
    let _first = calls.recv().unwrap();
    drop(cancelled);
    assert!(!endings.recv().unwrap());

    let mut waiting = proxy.client.open("/test/Wait").unwrap();
    let _second = calls.recv().unwrap();
    drop(server);
    assert_eq!(waiting.receive().unwrap_err().code, Code::UNAVAILABLE);
    assert!(endings.recv().unwrap());
}
