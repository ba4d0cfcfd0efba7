use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use super::release::{archive_name, binary_name};
use super::{MICROMAMBA, Source, Tool, Toolbox};
use crate::sha256;

const PROGRAM: &str = "#!/bin/sh\necho widget ran\n";
const WIDGET: Tool<'_> = Tool { program: "widget", version: "1.2.3", sources: &[] };

/// Installs a widget that prints the package that was asked for.
const INSTALLER: &str = r#"#!/bin/sh
mkdir -p "$8/bin" && printf '#!/bin/sh\necho %s\n' "$9" >"$8/bin/widget" && chmod +x "$8/bin/widget"
"#;

/// Its PATH is `dir`, and it has nowhere to get micromamba from.
fn toolbox(dir: &Path) -> Toolbox<'static> {
    Toolbox { cache: dir.join("cache"), path: vec![dir.into()], micromamba: Tool { sources: &[], ..MICROMAMBA } }
}

/// What the widget prints, or why it cannot be had.
#[track_caller]
fn check(toolbox: &Toolbox<'_>, sources: &[Source<'_>], expected: &str) {
    let said = match toolbox.path_with(&[Tool { sources, ..WIDGET }]) {
        Ok(path) => String::from_utf8(Command::new("widget").env("PATH", path).output().unwrap().stdout).unwrap(),
        Err(error) => format!("{error:#}"),
    };
    assert!(said.trim_end().ends_with(expected), "{said}");
}

/// Serves each file once, in order, and gives the address of their folder.
fn serve(files: [(String, Vec<u8>); 2]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = format!("http://{}/v{{version}}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for (name, body) in files {
            let (mut stream, _) = listener.accept().unwrap();
            let head: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            assert_eq!(head[0], format!("GET /v1.2.3/{name} HTTP/1.1"));
            write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    folder
}

fn serve_widget(checksum: fn(&[u8]) -> String) -> String {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("widget", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(PROGRAM.as_bytes()).unwrap();
    let (name, archive) = (archive_name(&WIDGET), zip.finish().unwrap().into_inner());
    let checksums = format!("{}  widget_1.2.3_plan9_mips.zip\n{}  {name}\n", sha256(b""), checksum(&archive));
    serve([("widget_1.2.3_SHA256SUMS".into(), checksums.into()), (name, archive)])
}

#[test]
fn without_conda_the_release_is_installed_once() {
    let dir = tempfile::tempdir().unwrap();
    check(&toolbox(dir.path()), &[Source::CondaForge("widget"), Source::Release(&serve_widget(sha256))], "widget ran");
    check(&toolbox(dir.path()), &[], "widget ran");
}

#[test]
fn a_wrong_checksum_installs_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let folder = serve_widget(|_| sha256(b"another archive"));
    check(&toolbox(dir.path()), &[Source::Release(&folder)], "does not have its published checksum");
    assert!(!dir.path().join("cache/widget-1.2.3").exists());
}

#[test]
fn micromamba_is_installed_when_a_package_needs_it() {
    let (dir, name) = (tempfile::tempdir().unwrap(), binary_name(&MICROMAMBA));
    for (summed, expected) in [("another program", "does not have its published checksum"), (INSTALLER, "parts=1.2.3")]
    {
        let checksum = sha256(summed.as_bytes());
        let folder = serve([(format!("{name}.sha256"), checksum.into()), (name.clone(), INSTALLER.into())]);
        let micromamba = Tool { version: "1.2.3", sources: &[Source::Binary(&folder)], ..MICROMAMBA };
        check(&Toolbox { micromamba, ..toolbox(dir.path()) }, &[Source::CondaForge("parts")], expected);
    }
}

#[test]
fn a_program_on_path_is_used_under_either_name() {
    let dir = tempfile::tempdir().unwrap();
    let (gadget, widget) = (dir.path().join("a gadget"), dir.path().join("widget"));
    fs::write(&gadget, PROGRAM).unwrap();
    fs::set_permissions(&gadget, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    check(&toolbox(dir.path()), &[Source::OtherName("a gadget")], "widget ran");
    fs::rename(gadget, widget).unwrap();
    check(&toolbox(dir.path()), &[], "widget ran");
    fs::remove_file(dir.path().join("widget")).unwrap();
    check(&toolbox(dir.path()), &[Source::OtherName("a gadget")], "a gadget is not installed");
}
