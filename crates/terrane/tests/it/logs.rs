#![cfg(unix)]

use crate::spellings::repo;

#[test]
fn formats() {
    let repo = repo();
    for (flags, stdout, stderr) in [
        ("", "STDOUT [a] engine: red", "STDERR [a] engine: say \"no\""),
        ("--log-show-abs-paths", "STDOUT [[ROOT]/a] engine: red", "STDERR [[ROOT]/a] engine: say \"no\""),
        ("--log-level stderr", "", "STDERR [a] engine: say \"no\""),
        ("--log-format bare", "\x1b[31mred\x1b[0m", "say \"no\""),
        ("--log-disable", "\x1b[31mred\x1b[0m", "say \"no\""),
        (
            "--log-format key-value",
            "time=[TIME] level=stdout prefix=a tf-path=engine msg=red",
            "time=[TIME] level=stderr prefix=a tf-path=engine msg=say \"no\"",
        ),
        (
            "--terragrunt-json-log",
            r#"{"time":"[TIME]", "level":"stdout", "working-dir":"a", "tf-path":"engine", "tf-command-args":["colors"], "msg":"red"}"#,
            r#"{"time":"[TIME]", "level":"stderr", "working-dir":"a", "tf-path":"engine", "tf-command-args":["colors"], "msg":"say \"no\""}"#,
        ),
        (
            r#"--log-custom-format '%level(format=short,case=capitalize,width=5,align=right)%t%prefix(suffix=", ")%tf-command %%%msg(width=3)'"#,
            "  Std\ta, colors %red",
            "  Std\ta, colors %say",
        ),
    ] {
        let output = repo.run(&format!("run --filter a --summary-disable --log-level warn {flags} colors")).exits(0);
        assert_eq!((output.stdout.trim_end(), output.stderr.trim_end()), (stdout, stderr), "{flags}");
    }
}

#[test]
fn a_bad_format_is_explained() {
    let repo = repo();
    repo.run("find --log-custom-format %who").fails_with("starts with none of these: time, interval");
    repo.run("find --log-custom-format %msg(case=title)").fails_with("one of upper, lower, capitalize");
    repo.run("find --log-custom-format %msg(width=3").fails_with("and then `)`");
}

#[test]
fn a_diagnostic_is_one_record_in_json() {
    let output = repo().run("find --filter {a --log-format json").exits(1);
    let record: serde_json::Value = serde_json::from_str(&output.stderr).unwrap();
    assert!(record["msg"].as_str().unwrap().starts_with("error: This `{` is never closed\n"));
}

#[test]
fn closed_streams_end_nothing() {
    let repo = repo();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = repo.command("", "run --all --report-file report.csv plan");
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert_eq!(repo.read("report.csv").matches(",succeeded,").count(), 2);
}

#[test]
fn the_engines_arguments_are_logged_without_secrets() {
    let line = "plan --log-custom-format %tf-command-args -var a=1 -var=b=2 -backend-config=key=3 -var-file=x";
    repo().run_in("a", line).prints("plan -var a=*** -var=b=*** -backend-config=key=*** -var-file=x");
}
