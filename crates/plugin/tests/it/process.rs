use std::process::Command;

use terrane_plugin::{Handshake, Runtime, Starting};

#[test]
fn a_program_that_is_no_plugin_is_explained() {
    let foreign = "it is not a plugin of a kind and version that Terrane knows, since it began with";
    for (script, expected) in [
        ("exit", "it ended before it was ready".to_owned()),
        ("echo log >&2; echo $KIND >&2", "it ended before it was ready: test".to_owned()),
        ("printf 'log\npanic: no\nmain.go\n' >&2", "it ended before it was ready: panic: no\nmain.go".to_owned()),
        ("echo '1|4|unix|s|grpc|'; exec sleep 600", format!("{foreign} \"1|4|unix|s|grpc|\"")),
    ] {
        let (mut command, dir) = (Command::new("sh"), tempfile::tempdir().unwrap());
        command.args(["-c", script]);
        let starting = Starting::new(command, Handshake { cookie: ("KIND", "test"), protocols: "5,6" }, dir.path());
        assert_eq!(starting.unwrap().connect(&Runtime::default()).err().unwrap().to_string(), expected);
    }
}
