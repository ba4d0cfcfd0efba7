use cloud::aws::{Aws, Config, Service};
use terrane_source::Caller;
use testbed::{Minio, Scripted, answer, binary_answer};

use crate::archives::zip;
use crate::world::World;

#[test]
fn archives_and_prefixes_in_s3() {
    let minio = Minio::start();
    let user = |secret| World::new().with("AWS_ACCESS_KEY_ID", Minio::ACCESS_KEY).with("AWS_SECRET_ACCESS_KEY", secret);
    let (world, stranger) = (user(Minio::SECRET_KEY), user("wrong"));
    let config = Config { endpoints: [(Service::S3, minio.url.clone())].into(), ..Config::default() };
    let aws = Aws::new(&world.client(), config).unwrap();
    let bucket = aws.bucket("modules", true).unwrap();
    bucket.create_bucket(&Default::default()).unwrap();
    bucket.create("net v1.zip", &zip(&[("file", "packed")]), &[]).unwrap();
    for key in ["net/file", "net/sub/file", "net-other/file"] {
        bucket.create(key, key.as_bytes(), &[]).unwrap();
    }

    let source = |key: &str| format!("s3::{}/modules/{key}", minio.url);
    for (key, expected) in [
        ("net v1.zip", "packed"),
        ("net", "net/file"),
        ("net//sub", "net/sub/file"),
        ("net/sub/file", "net/sub/file"),
        ("gone.zip", "the bucket has no such object"),
        ("gone", "the bucket has no such object"),
    ] {
        assert_eq!(world.read(&source(key)), expected, "{key}");
    }
    assert!(stranger.read(&source("net")).contains("SignatureDoesNotMatch"));
    let keys = format!("aws_access_key_id={}&aws_access_key_secret={}", Minio::ACCESS_KEY, Minio::SECRET_KEY);
    assert_eq!(stranger.read(&source(&format!("net?{keys}"))), "net/file");
}

#[test]
fn archives_and_prefixes_in_cloud_storage() {
    let server = Scripted::start(|request| match request.line.trim_start_matches("GET /storage/v1/b/modules/o") {
        "/net.zip?alt=media&generation=7" => binary_answer(200, &[], &zip(&[("file", "packed")])),
        "/net%2Ffile?alt=media" => answer(200, &[], "listed").into(),
        "?prefix=net%2F" => answer(200, &[], r#"{"kind":"","items":[{"name":"net/"},{"name":"net/file"}]}"#).into(),
        _ => answer(200, &[], r#"{"kind":"","items":[{"name":"up/../../file"}]}"#).into(),
    });
    let world = World::new().with("STORAGE_EMULATOR_HOST", &server.url);
    let read = |name| world.read(&format!("gcs::https://www.googleapis.com/storage/v1/modules/{name}"));
    assert_eq!([read("net.zip#7"), read("net")], ["packed", "listed"]);
    assert_eq!(read("up"), r#"it holds "../../file", which would lie outside its directory"#);
}
