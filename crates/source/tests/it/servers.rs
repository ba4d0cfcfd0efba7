use sha2::{Digest, Sha256};
use testbed::{Scripted, answer, binary_answer};

use crate::archives::zip;
use crate::world::World;

fn package() -> Vec<u8> {
    zip(&[("file", "top"), ("m/file", "inner"), ("m/deep/file", "deep")])
}

/// A web server and a registry, with the module `acme/net/aws`.
fn server() -> Scripted {
    Scripted::start(|request| {
        let path = request.line.trim_start_matches("GET ").split('?').next().unwrap();
        let referral = |location: &str| answer(204, &[&format!("X-Terraform-Get: {location}")], "");
        match path {
            "/m.zip" | "/download" => return binary_answer(200, &[], &package()),
            "/sums" => answer(200, &[], &format!("{}  am.zip\r\n{} *./m.zip\r\n", "0".repeat(32), "1".repeat(32))),
            "/file" => answer(200, &[], "plain"),
            "/cut.zip" => "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nPK".to_owned(),
            "/header/" => referral("../m.zip//m"),
            "/meta/" => {
                let page = r#"<!-- <meta name="terraform-get" content="/old"> --><META content='/download?a=b&amp;archive=zip'
                    name=terraform-get>"#;
                answer(200, &[], page)
            }
            "/circle/" => referral("/circle/"),
            "/local/" => referral("file:///srv/modules"),
            "/blank/" => answer(200, &[], "<html></html>"),
            "/v1/acme/net/aws/versions" => {
                answer(200, &[], r#"{"modules":[{"versions":[{"version":"1.9.0"},{"version":"1.10.0"}]}]}"#)
            }
            "/v1/acme/net/aws/1.9.0/download" => referral("/m.zip"),
            "/v1/acme/net/aws/1.10.0/download" => answer(200, &[], r#"{"location":"/m.zip//*"}"#),
            "/v1/acme/private/aws/1.0.0/download" => answer(401, &[], ""),
            _ => answer(404, &[], ""),
        }
        .into_bytes()
    })
}

#[test]
fn files_and_pages() {
    let (world, server) = (World::new(), server());
    for (path, expected) in [
        ("m.zip//m", "inner"),
        ("download?archive=zip", "top"),
        ("file", "plain"),
        ("header/", "inner"),
        ("meta/", "top"),
        ("circle/", "it is referred onwards too many times"),
        ("local/", "URL/local/ names a path on this machine as the source"),
        (
            "blank/",
            "URL/blank/ is no archive, and names no source in an `X-Terraform-Get` header or a `terraform-get` meta tag",
        ),
        ("gone.zip?sig=secret", "URL/gone.zip answered 404"),
    ] {
        assert_eq!(world.read(&format!("{}/{path}", server.url)).replace(&server.url, "URL"), expected);
    }
    let lines: Vec<_> = server.received().into_iter().map(|request| request.line).collect();
    assert_eq!(lines[1..4], ["GET /download", "GET /file", "GET /header/?terraform-get=1"]);
}

#[test]
fn a_checksum_is_verified_and_then_needs_no_network() {
    let (world, server) = (World::new(), server());
    let (read, right) = (
        |sum: &str| world.read(&format!("{}/m.zip?checksum={sum}", server.url)),
        hex::encode(Sha256::digest(package())),
    );
    let wrong = "0".repeat(64);
    assert_eq!(read(&format!("sha256:{wrong}")), format!("its sha256 checksum is {right}, where {wrong} was expected"));
    assert!(read("sha256:12ab").starts_with("the `checksum` parameter must be"));
    assert_eq!([read(&format!("sha256:{right}")), read(&right.to_uppercase())], ["top", "top"]);
    assert_eq!(server.received().iter().map(|request| &request.line).collect::<Vec<_>>(), ["GET /m.zip"; 2]);
}

#[test]
fn a_checksum_from_a_list_is_that_of_the_files_own_line() {
    let (world, server) = (World::new(), server());
    let read = |list: &str| world.read(&format!("URL/m.zip?checksum=file:{list}").replace("URL", &server.url));
    assert!(read("URL/sums").ends_with(&format!("where {} was expected", "1".repeat(32))));
    assert!(read("URL/file").ends_with("/file lists no checksum for this file"));
    assert_eq!(read("./sums"), "the `checksum` parameter needs a web address after `file:`");
}

#[test]
fn a_download_that_breaks_off_leaves_nothing() {
    let (world, server) = (World::new(), server());
    assert!(world.read(&format!("{}/cut.zip", server.url)).starts_with("the download broke off"));
    assert_eq!(world.shell("find cache -mindepth 3 ! -name lock"), "");
}

#[test]
fn netrc_serves_only_its_own_machine() {
    let (world, mine, other) = (World::new(), server(), server());
    let host = mine.url.trim_start_matches("http://");
    world.write(".netrc", format!("# machine 127.0.0.1 login no\r\nmachine {host}\r\n  login me password pw\r\n"));
    for url in [&mine.url, &format!("http://you:own@{host}"), &other.url] {
        assert_eq!(world.read(&format!("{url}/m.zip")), "top");
    }
    let sent = [mine.received(), other.received()].concat();
    assert_eq!(
        sent.iter().map(|it| it.header("authorization")).collect::<Vec<_>>(),
        ["Basic bWU6cHc=", "Basic eW91Om93bg==", ""]
    );
}

/// A user whose CLI configuration puts two registries at `server`.
fn user_of(server: &Scripted) -> World {
    let world = World::new();
    let host = |name| format!("host \"{name}\" {{\n services = {{ \"modules.v1\" = \"{}/v1/\" }}\n}}\n", server.url);
    world.write(".tofurc", host("registry.opentofu.org") + &host("my-registry.example"));
    world
}

#[test]
fn terragrunts_registry_addresses() {
    let server = server();
    let world = user_of(&server);
    for (address, expected) in [
        ("net/aws?version=1.9.0", "top"),
        ("net/aws//deep?version=1.10.0", "deep"),
        ("net/aws?version=2.0.0", "no version matches `2.0.0`. The registry has 1.10.0, 1.9.0"),
        ("net/aws", "the `version` parameter must name one version, such as 1.2.3"),
        ("nut/aws?version=1.0.0", "registry.opentofu.org has no such module"),
    ] {
        assert_eq!(world.read(&format!("tfr:///acme/{address}")), expected);
    }
    assert!(
        world
            .read("tfr:///acme/private/aws?version=1.0.0")
            .contains("401. Put a token in TF_TOKEN_registry_opentofu_org")
    );
    let asked = server.received().len();
    assert_eq!((world.read("tfr:///acme/net/aws?version=1.9.0").as_str(), server.received().len()), ("top", asked));
}

#[test]
fn where_tokens_come_from_and_go() {
    let saved = |world: World| {
        world.write(
            ".terraform.d/credentials.tfrc.json",
            r#"{"credentials":{"My-Registry.example":{"token":"saved"}}}"#,
        );
        world
    };
    let helped = |world: World| {
        world.write(".terraform.d/helper.tfrc", "credentials_helper \"vault\" {\n args = [\"x\"]\n}\n");
        world.write(
            ".terraform.d/plugins/terraform-credentials-vault",
            "#!/bin/sh\necho \"{\\\"token\\\":\\\"$*\\\"}\"\n",
        );
        world.shell("chmod +x .terraform.d/plugins/*");
        world
    };
    let cases: [(&dyn Fn(World) -> World, &str); 5] = [
        (&|world| world.with("TF_TOKEN_registry_opentofu_org", "other"), ""),
        (&|world| world.with("TG_TF_REGISTRY_TOKEN", "fallback"), "Bearer fallback"),
        (&|world| saved(world).with("TG_TF_REGISTRY_TOKEN", "fallback"), "Bearer saved"),
        (&|world| saved(world).with("TF_TOKEN_my__registry_example", "variable"), "Bearer variable"),
        (&helped, "Bearer x get my-registry.example"),
    ];
    for (prepare, expected) in cases {
        let server = server();
        let world = prepare(user_of(&server)).with("TG_TF_DEFAULT_REGISTRY_HOST", "my-registry.example");
        assert_eq!(world.read("tfr:///acme/net/aws?version=1.9.0"), "top");
        let sent = server.received();
        assert_eq!(sent.iter().map(|request| request.header("authorization")).collect::<Vec<_>>(), [expected, ""]);
    }
}
