//! What the cloud rulesets ask of a host, and the bundled one never does. The plugin is played from this process.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use plugin::Runtime;
use plugin::grpc::{Call, Client, Server, Service, Status};
use plugin::wire::{Message, Writer};
use terrane_lint::{Flags, Target, Unit};
use value::{Type, msgpack};

use crate::harness::{Files, dedent};

const OWN_MODULE: u64 = 1;
const ROOT_MODULE: u64 = 2;

/// Reports every `size` of a `box` resource or of a `disk` block in one, with its value as the message. A size of
/// `root` stands for the first one in the root module, asked for as the AWS ruleset asks for its provider's settings.
fn check_sizes(runner: &Client) -> Result<(), Status> {
    report_sizes(runner, &Message::parse(&boxes(runner, OWN_MODULE)?)?.message(1)?)
}

fn boxes(runner: &Client, context: u64) -> Result<Vec<u8>, Status> {
    let size = || Writer::new().bytes(1, Writer::new().bytes(1, "size"));
    let inner = size().bytes(2, Writer::new().bytes(1, "disk").bytes(3, size()));
    let resources = Writer::new().bytes(1, "resource").bytes(2, "type").bytes(2, "name").bytes(3, inner);
    let hint = Writer::new().integer(1, context).bytes(2, Writer::new().bytes(1, "box"));
    let request = Writer::new().bytes(1, Writer::new().bytes(2, resources)).bytes(2, hint);
    Ok(runner.call("/proto.Runner/GetModuleContent", request)?.to_vec())
}

fn evaluate(runner: &Client, expression: &[u8], context: u64) -> Result<String, Status> {
    let request = Writer::new().bytes(3, Writer::new().bytes(1, "\"string\"").integer(2, context)).bytes(4, expression);
    let answer = runner.call("/proto.Runner/EvaluateExpr", request)?;
    let answer = Message::parse(&answer)?;
    let value = msgpack::decode(answer.bytes(1), &Type::String).unwrap();
    Ok(if answer.get(2).is_some() { "(marked)" } else { value.as_str().unwrap_or("(unknown)") }.to_owned())
}

fn size_in_root(runner: &Client) -> Result<String, Status> {
    let content = boxes(runner, ROOT_MODULE)?;
    let size = Message::parse(&content)?.message(1)?.message(2)?.message(3)?.message(1)?.message(2)?;
    evaluate(runner, size.bytes(6), ROOT_MODULE)
}

fn report_sizes(runner: &Client, content: &Message<'_>) -> Result<(), Status> {
    for attribute in content.repeated(1) {
        let expression = attribute.message()?.message(2)?.bytes(6);
        let own = evaluate(runner, expression, OWN_MODULE)?;
        let message = if own == "root" { size_in_root(runner)? } else { own };
        let issue = Writer::new().bytes(1, Writer::new().bytes(1, "size")).bytes(2, message);
        runner.call("/proto.Runner/EmitIssue", issue.bytes(3, Message::parse(expression)?.bytes(2)))?;
    }
    content.repeated(2).try_for_each(|block| report_sizes(runner, &block.message()?.message(3)?))
}

/// Serves the `RuleSet` service until it is told to shut down, which it notes in the file `stop`.
fn play(runtime: &Runtime, socket: &Path) -> Server {
    let (runner, (stop, stopped)) = (OnceLock::new(), mpsc::channel());
    let (own_runtime, stopped, stop_file) = (runtime.clone(), Mutex::new(stopped), socket.with_file_name("stop"));
    let service: Service = Arc::new(move |call: Call| {
        let method = call.method().rsplit('/').next().unwrap().to_owned();
        call.answer(|request| {
            match method.as_str() {
                "GetSDKVersion" => return Ok(Writer::new().bytes(1, "0.24.0")),
                "StartStream" => {
                    runner.get_or_init(|| Message::parse(request).unwrap().text(3).unwrap().into());
                    let _ = stopped.lock().unwrap().recv();
                }
                "Check" => check_sizes(&Client::connect(&own_runtime, runner.wait()).unwrap())?,
                "Shutdown" => drop((stop.send(()), std::fs::write(&stop_file, ""))),
                _ => {}
            }
            Ok(Writer::new())
        });
    });
    Server::listen(runtime, socket, move |_| Some(service.clone())).unwrap()
}

#[track_caller]
fn check(files: &str, target: impl FnOnce(&Files, &diag::Sources) -> Target, expected: &str) {
    let (files, runtime) = (Files::new(files), Runtime::default());
    let _server = play(&runtime, files.root.join("socket").as_path());
    let program = "#!/bin/sh\necho \"1|11|unix|$PWD/socket|grpc|\"\nwhile [ ! -e stop ]; do sleep 0.02; done\n";
    files.write(".tflint.d/plugins/tflint-ruleset-box", program);
    files.write(".tflint.hcl", "config { disabled_by_default = true }\nplugin \"box\" { enabled = true }");
    let linter = files.linter(Flags::default());
    let report = linter.lint(vec![target(&files, &linter.context.sources)]);
    let issues = report.issues.iter().map(|issue| {
        let way: String = issue.callers.iter().skip(1).map(|it| format!(" > {}:{}", it.file, it.start.line)).collect();
        format!("{}:{}{way} {}\n", issue.place.file, issue.place.start.line, issue.message)
    });
    let errors = report.errors.iter().map(|error| format!("{}\n", error.summary));
    assert_eq!(issues.chain(errors).collect::<String>(), dedent(expected));
}

fn directory(files: &Files, _: &diag::Sources) -> Target {
    Target::Directory(files.root.clone())
}

#[test]
fn blocks_are_expanded() {
    let files = r#"
        variable "unset" {}
        variable "secret" {
          default   = "s"
          ephemeral = true
        }
        resource "box" "counted" {
          count = 2
          size  = count.index
        }
        resource "box" "keyed" {
          for_each = { a = ["x", "y"] }
          dynamic "disk" {
            for_each = each.value
            content { size = "${each.key}${disk.value}" }
          }
        }
        resource "box" "undecided" {
          count = var.unset
          size  = "never"
        }
        resource "box" "a" { size = var.unset }
        resource "box" "b" { size = var.secret }
        resource "other" "c" { size = "never" }
        -- z.tf.json
        {"resource": {"box": {"json": {"disk": [{"size": "${1 + 1}"}],
          "dynamic": {"disk": {"for_each": ["d"], "content": {"size": "${disk.value}"}}}}}}}"#;
    let expected = "
        main.tf:8 0
        main.tf:8 1
        main.tf:14 ax
        main.tf:14 ay
        main.tf:21 (unknown)
        main.tf:22 (marked)
        z.tf.json:1 2
        z.tf.json:2 d";
    check(files, directory, expected);
}

#[test]
fn a_called_modules_issue_is_reported_at_the_argument() {
    let files = r#"
        module "a" {
          source   = "./a"
          for_each = toset(["x"])
          outer    = each.key
        }
        -- a/main.tf
        variable "outer" {}
        module "b" {
          source = "./b"
          inner  = "${var.outer}y"
          fixed  = "never"
        }
        -- a/b/main.tf
        variable "inner" {}
        variable "fixed" {}
        resource "box" "passed" { size = var.inner }
        resource "box" "own" { size = var.fixed }"#;
    check(files, directory, "main.tf:4 > a/main.tf:4 > a/b/main.tf:3 xy");
}

#[test]
fn a_plugin_reads_the_root_while_it_checks_a_called_module() {
    let files = r#"
        variable "size" { default = "the root's" }
        resource "box" "a" { size = var.size }
        module "a" {
          source = "./a"
          size   = "root"
        }
        -- a/main.tf
        variable "size" {}
        resource "box" "b" { size = var.size }"#;
    check(files, directory, "main.tf:2 the root's\nmain.tf:5 > a/main.tf:2 the root's");
}

#[test]
fn each_failing_value_is_an_error_and_the_check_goes_on() {
    let files = r#"
        resource "box" "a" { size = local.none }
        resource "box" "b" { size = [] }
        resource "box" "c" { size = "c" }"#;
    let expected = "
        main.tf:1 (unknown)
        main.tf:2 (unknown)
        main.tf:3 c
        Undeclared local `local.none`
        A plugin expects a string";
    check(files, directory, expected);
}

#[test]
fn an_issue_with_an_input_is_reported_where_the_unit_sets_it() {
    let files = r#"
        -- terragrunt.hcl
        # Only the place counts.
        size = "huge"
        -- module/main.tf
        variable "size" {}
        resource "box" "a" { size = var.size }"#;
    let unit = |files: &Files, sources: &diag::Sources| {
        let path = files.root.join("terragrunt.hcl");
        let (body, _) = syntax::parse(&sources.add(path.as_str(), std::fs::read_to_string(&path).unwrap()));
        Target::Unit(Unit {
            dir: files.root.clone(),
            module_dir: files.root.join("module"),
            is_fetched: true,
            working_dir: files.root.clone(),
            own_files: Vec::new(),
            generated: Vec::new(),
            inputs: vec![("size".into(), "huge".into(), body.attributes[0].span())],
            arguments: Vec::new(),
        })
    };
    check(files, unit, "terragrunt.hcl:2 > module/main.tf:2 huge");
}
