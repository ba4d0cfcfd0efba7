//! `--init` against a server that answers as GitHub does. The signatures are made by `gpg`.

use std::fs;
use std::io::{Cursor, Write};
use std::process::Command;
use std::sync::LazyLock;

use sha2::{Digest, Sha256};
use terrane_lint::Flags;
use testbed::{Scripted, answer};

use crate::harness::Files;

const PROGRAM: &str = "#!/bin/sh\nexec tflint --act-as-bundled-plugin\n";

#[derive(Clone)]
struct Release {
    archive: Vec<u8>,
    checksums: String,
    signature: Vec<u8>,
    key: String,
}

static RELEASE: LazyLock<Release> = LazyLock::new(|| {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("tflint-ruleset-x", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(PROGRAM.as_bytes()).unwrap();
    let archive = zip.finish().unwrap().into_inner();
    let checksums: String =
        archives().map(|name| format!("{}  {name}\n", hex::encode(Sha256::digest(&archive)))).collect();

    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("text"), &checksums).unwrap();
    let run = |program, line: &str| {
        let ended =
            Command::new(program).current_dir(&home).env("GNUPGHOME", home.path()).args(line.split(' ')).output();
        let ended = ended.expect("GnuPG is installed");
        assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        ended.stdout
    };
    run("gpg", "--batch --passphrase= --quick-generate-key maker@example.com ed25519 sign never");
    let signature = run("gpg", "--batch --output - --detach-sign text");
    let key = String::from_utf8(run("gpg", "--armor --export")).unwrap();
    run("gpgconf", "--kill gpg-agent");
    Release { archive, checksums, signature, key }
});

fn archives() -> impl Iterator<Item = String> {
    ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"]
        .into_iter()
        .map(|it| format!("tflint-ruleset-x_{it}.zip"))
}

fn serve(release: Release) -> Scripted {
    Scripted::start(move |request| {
        let path = request.line.split_once("/tflint-ruleset-x/").map_or("", |(_, path)| path);
        let body = match path {
            "releases/tags/v1.0.0" => {
                let named = [(1, "checksums.txt".to_owned()), (2, "checksums.txt.sig".to_owned())];
                let assets = named.into_iter().chain(archives().map(|name| (3, name)));
                let assets: Vec<_> = assets.map(|(id, name)| serde_json::json!({ "id": id, "name": name })).collect();
                serde_json::json!({ "assets": assets }).to_string().into_bytes()
            }
            "releases/assets/1" => release.checksums.clone().into_bytes(),
            "releases/assets/2" => release.signature.clone(),
            "releases/assets/3" => release.archive.clone(),
            _ if path.starts_with("attestations/") => br#"{"attestations": [{"bundle": {}}]}"#.to_vec(),
            _ => return answer(404, &[], "").into_bytes(),
        };
        [format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).into_bytes(), body]
            .concat()
    })
}

/// `expected` is whether the plugin was signed, or a part of the reason why it is refused.
#[track_caller]
fn check(release: Release, owner: &str, settings: &str, expected: Result<bool, &str>) {
    let server = serve(release);
    let source = format!("{}/{owner}/tflint-ruleset-x", server.url.trim_start_matches("http://"));
    let files = Files::new("");
    let plugin = format!("plugin \"x\" {{\nenabled = true\nsource = \"{source}\"\nversion = \"1.0.0\"\n{settings}\n}}");
    files.write(".tflint.hcl", &format!("{plugin}\nplugin \"terraform\" {{ enabled = false }}"));
    let (linter, mut told) = (files.linter(Flags::default()), Vec::new());
    let mut install = || linter.install_plugins(&files.root, |installed| told.push(installed.is_signed));
    match (install(), expected) {
        (Ok(()), Ok(is_signed)) => {
            install().unwrap();
            assert_eq!(told, [is_signed]);
            assert_eq!(linter.ruleset_versions(&files.root).unwrap()[0].0, "terraform");
        }
        (Err(errors), Err(reason)) => {
            assert!(errors[0].help.as_ref().unwrap().contains(reason), "{errors:?}");
            assert!(!files.root.join("home").as_path().exists());
        }
        (outcome, _) => panic!("{outcome:?}"),
    }
}

fn with_key() -> String {
    format!("signing_key = <<KEY\n{}KEY", RELEASE.key)
}

#[test]
fn a_sound_release_is_installed_once_and_runs() {
    check(RELEASE.clone(), "acme", &with_key(), Ok(true));
    check(RELEASE.clone(), "acme", "", Ok(false));
    check(RELEASE.clone(), "terraform-linters", "signature = \"none\"", Ok(false));
}

#[test]
fn an_unsound_release_leaves_nothing() {
    let release = || RELEASE.clone();
    check(Release { archive: b"other".to_vec(), ..release() }, "acme", &with_key(), Err("does not have the checksum"));
    check(
        Release { checksums: format!("{}\n", RELEASE.checksums), ..release() },
        "acme",
        &with_key(),
        Err("not signed by"),
    );
    check(Release { checksums: String::new(), ..release() }, "acme", "", Err("does not list"));
    check(release(), "acme", "signature = \"attestation\"", Err("does not hold"));
    check(release(), "terraform-linters", "", Err("no attestation"));
}
