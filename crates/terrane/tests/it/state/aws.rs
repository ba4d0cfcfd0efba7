use cloud::http::Request;
use testbed::{Emulator, Minio, Scripted, answer};

use super::{NO_ENGINE, PRODUCER, check_agreement, outputs, pair, remote_state};
use crate::harness::Repo;

const PLAIN_BUCKET: &str = "skip_credentials_validation = true\nskip_requesting_account_id = true
skip_bucket_ssencryption = true\nskip_bucket_root_access = true\nskip_bucket_enforced_tls = true
skip_bucket_public_access_blocking = true";

fn variables(url: &str) -> String {
    let keys = format!("AWS_ACCESS_KEY_ID={} AWS_SECRET_ACCESS_KEY={}", Minio::ACCESS_KEY, Minio::SECRET_KEY);
    format!("{keys} AWS_ENDPOINT_URL={url} AWS_EC2_METADATA_DISABLED=true")
}

fn s3(key: &str, more: &str) -> String {
    remote_state(
        "s3",
        &format!("bucket = \"states\"\nkey = \"{key}\"\nregion = \"eu-west-1\"\nuse_path_style = true\n{more}"),
    )
}

#[test]
fn dependencies_on_s3_need_no_engine_unless_they_are_encrypted() {
    let repo = Repo::new("-- engine\n#!/bin/sh\necho \"$1 $PWD\" >> \"${0%/*}/launches\"\nexec tofu \"$@\"");
    let minio = Minio::start();
    let (aws, key) = (variables(&minio.url), "a b+é/state");
    pair(&repo, &s3(key, PLAIN_BUCKET));
    repo.run_in("a", &format!("{aws} init")).fails_with("--backend-bootstrap");
    check_agreement(&repo, &aws);
    check_agreement(&repo, &format!("{aws} TF_WORKSPACE=blue"));

    let names = ["w", "x", "y", "z"];
    let units = names.map(|name| format!("-- {name}/terragrunt.hcl\n{}\n", s3(key, PLAIN_BUCKET))).concat();
    let blocks = names.map(|name| format!("dependency \"{name}\" {{ config_path = \"../{name}\" }}\n")).concat();
    let inputs = names.map(|name| format!("dependency.{name}.outputs.map.a[0]")).join(", ");
    let module = "variable \"all\" {}\noutput \"all\" { value = var.all }";
    repo.write(&format!(
        "{units}-- top/terragrunt.hcl\n{blocks}inputs = {{ all = join(\"\", [{inputs}]) }}\n-- top/main.tf\n{module}"
    ));
    repo.run_in("top", &format!("{aws} plan --tf-path ../engine")).shows("éééé");
    assert!(repo.read("launches").lines().all(|line| line.contains("[ROOT]/top") || line.contains("version")));

    let encryption =
        "encryption = { key_provider = \"pbkdf2\", passphrase = \"correct-horse-battery-staple\" }\nconfig =";
    repo.write(&format!(
        "-- z/terragrunt.hcl\n{}\n-- z/main.tf{PRODUCER}",
        s3("z", PLAIN_BUCKET).replace("config =", encryption)
    ));
    repo.run_in("z", &format!("{aws} apply -auto-approve")).exits(0);
    std::fs::remove_dir_all(repo.path("z/.terragrunt-cache")).unwrap();
    repo.run_in("top", &format!("{aws} plan --tf-path ../engine")).shows("éééé");
    assert!(repo.read("launches").contains("output [ROOT]/z"));
}

#[test]
fn a_backend_is_created_and_its_state_moved_and_deleted() {
    let repo = Repo::new("");
    let moto = Emulator::moto(&repo.path(""));
    let aws = variables(&format!("http://{}", moto.address));
    let settings = "dynamodb_table = \"locks\"\nuse_lockfile = true\ns3_bucket_tags = { team = \"a&b\" }
accesslogging_bucket_name = \"logs\"\nenable_lock_table_ssencryption = true";
    let unit = |key| format!("iam_role = \"arn:aws:iam::123456789012:role/deploy\"\n{}", s3(key, settings));
    pair(&repo, &unit("old"));
    repo.write(&format!("-- b/terragrunt.hcl\n{}\n-- b/main.tf{PRODUCER}", unit("new")));
    let run = |dir, line| repo.run_in(dir, &format!("{aws} {line}"));
    run("a", "backend bootstrap --backend-require-bootstrap --non-interactive").fails_with("was not to be created");
    run("", "backend bootstrap --all --non-interactive").exits(0);
    let setting = |name: &str| {
        let request = Request::get(format!("http://{}/states?{name}", moto.address));
        cloud::Client::new([].into()).fetch(&request).unwrap().text().unwrap()
    };
    for (name, expected) in [
        ("versioning", "Enabled"),
        ("encryption", "aws:kms"),
        ("publicAccessBlock", "<RestrictPublicBuckets>true"),
        ("policy", "aws:SecureTransport"),
        ("policy", "iam::123456789012:root"),
        ("tagging", "a&amp;b"),
        ("logging", "TFStateLogs/"),
    ] {
        assert!(setting(name).contains(expected), "{name}");
    }
    assert!(!run("a", "backend bootstrap").exits(0).stderr.contains("(y/n)"));
    run("a", "eval get_aws_caller_identity_arn()").shows("assumed-role/deploy/terragrunt-");

    // moto ignores a statement's condition, and so denies everything.
    let request = Request::new("DELETE", format!("http://{}/states?policy", moto.address));
    cloud::Client::new([].into()).fetch(&request).unwrap();
    let skips = "skip_bucket_enforced_tls = true\nskip_bucket_root_access = true\nbucket =";
    pair(&repo, &unit("old").replace("bucket =", skips));
    check_agreement(&repo, &aws);
    run("", "backend migrate a a").fails_with("both keep their state at s3://states/old");
    run("", "backend migrate a b").exits(0);
    run("b", "plan -detailed-exitcode").exits(0);
    run("a", "apply -auto-approve").shows("9007199254740993");
    run("", "backend migrate a b").fails_with("already another state at s3://states/new");
    run("b", "backend delete").fails_with("not confirmed");
    run("b", "backend delete --non-interactive").logs("Deleted the state");
    run("b", "plan -detailed-exitcode").exits(2);
}

#[test]
fn only_a_missing_key_means_mocks() {
    let error = |status, code| answer(status, &[], &format!("<Error><Code>{code}</Code></Error>"));
    for (reply, cause) in [
        (error(404, "NoSuchKey"), ""),
        (error(404, "NoSuchBucket"), "--backend-bootstrap"),
        (answer(404, &[], "NotFound"), "answered 404"),
        (error(403, "AccessDenied"), "AccessDenied"),
        (error(301, "PermanentRedirect"), "PermanentRedirect"),
        (error(503, "SlowDown"), "SlowDown"),
        (answer(200, &[], r#"{"version":4,"outputs":{},"#), "cut short"),
        (answer(200, &[], r#"{"version":5,"outputs":{}}"#), "format version 5"),
    ] {
        let server = Scripted::start(move |_| reply.clone());
        let repo = Repo::new("-- engine\n#!/bin/sh\nexit 1");
        pair(&repo, &s3("key", ""));
        repo.write("-- app/terragrunt.hcl\ndependency \"a\" {\nconfig_path = \"../a\"\nmock_outputs = { x = 1 }\n}\ninputs = dependency.a.outputs\n-- app/main.tf");
        let aws = variables(&server.url);
        let ended = repo.run_in("app", &format!("{aws} exec --tf-path ../engine -- printenv TF_VAR_x"));
        match cause {
            "" => ended.prints("1"),
            _ => ended.fails_with(cause).logs("s3://states/key").logs("[ROOT]/a"),
        };
    }
}

/// Its caller's ARN is the access key that signed, and a role's key is the name of the role.
fn sts() -> Scripted {
    Scripted::start(|request| {
        let between = |text: &str, start, end| Some(text.split(start).nth(1)?.split(end).next()?.to_owned());
        let signer = between(request.header("authorization"), "Credential=", "/").unwrap_or_default();
        let body = match between(&request.body, "RoleArn=", "&") {
            Some(role) => format!(
                "<r><AccessKeyId>{signer}.{role}</AccessKeyId><SecretAccessKey>s</SecretAccessKey>\
                 <Expiration>2100-01-01T00:00:00Z</Expiration></r>"
            ),
            None => format!("<r><Account>1</Account><UserId>u</UserId><Arn>{signer}</Arn></r>"),
        };
        answer(200, &[], &body)
    })
}

#[test]
fn credentials_are_found_in_the_order_of_the_sdk() {
    let repo = Repo::new(
        r#"
        -- terragrunt.hcl
        -- token
        oidc
        -- config
        [profile keys] # a comment
        aws_access_key_id = keys
        aws_secret_access_key = s
        [profile first]
        role_arn = one
        source_profile = keys
        [profile second]
        role_arn = two
        source_profile = first
        [profile process]
        credential_process = echo '{"Version":1,"AccessKeyId":"process","SecretAccessKey":"s"}'
        [profile sso]
        sso_session = work
        sso_account_id = 1
        sso_role_name = admin
        [sso-session work]
        sso_region = eu-west-1
        [profile loop]
        role_arn = one
        source_profile = loop
        -- .aws/sso/cache/e274eeff768c6396088ec6eb091f4bf4d47ab1e0.json
        {"accessToken": "old", "expiresAt": "2020-01-01T00:00:00Z", "refreshToken": "r"}"#,
    );
    let sts = sts();
    let machine = Scripted::start(|request| {
        let keys = |id| format!(r#"{{"AccessKeyId":"{id}","SecretAccessKey":"s","Token":"t"}}"#);
        answer(
            200,
            &[],
            &match (request.line.as_str(), request.header("x-amz-sso_bearer_token")) {
                ("POST /token", _) => r#"{"accessToken":"new","expiresIn":3600}"#.to_owned(),
                (_, "new") => {
                    r#"{"roleCredentials":{"accessKeyId":"sso","secretAccessKey":"s","expiration":4000000000000}}"#
                        .to_owned()
                }
                ("GET /container", _) => keys("container"),
                ("GET /latest/meta-data/iam/security-credentials/name", _) => keys("instance"),
                _ => "name".to_owned(),
            },
        )
    });
    let (url, home) = (&machine.url, repo.path(""));
    let common = format!(
        "HOME={} AWS_CONFIG_FILE=config AWS_ENDPOINT_URL={url} AWS_ENDPOINT_URL_STS={} AWS_EC2_METADATA_SERVICE_ENDPOINT={url}",
        home.display(),
        sts.url
    );
    let ask = |variables: &str| repo.run(&format!("{common} {variables} eval get_aws_caller_identity_arn()"));
    for (variables, expected) in [
        ("AWS_ACCESS_KEY_ID=env AWS_SECRET_ACCESS_KEY=s AWS_PROFILE=keys", "env"),
        ("AWS_PROFILE=second", "keys.one.two"),
        ("AWS_PROFILE=keys TG_IAM_ASSUME_ROLE=flag", "keys.flag"),
        ("AWS_PROFILE=process", "process"),
        ("AWS_PROFILE=sso", "sso"),
        ("AWS_WEB_IDENTITY_TOKEN_FILE=token AWS_ROLE_ARN=web", ".web"),
        (&format!("AWS_CONTAINER_CREDENTIALS_FULL_URI={url}/container"), "container"),
        ("", "instance"),
    ] {
        ask(variables).prints(&format!("\"{expected}\""));
    }
    ask("AWS_PROFILE=loop").fails_with("its own `source_profile`");
    ask("AWS_PROFILE=absent").fails_with("no profile `absent`");
}

#[test]
fn a_role_is_assumed_once_and_may_be_made_from_the_account() {
    let unit = "locals { id = get_aws_account_id() }\niam_role = \"role${local.id}\"\n\
        terraform {\nbefore_hook \"h\" {\ncommands = [\"plan\"]\nexecute = [\"printenv\", \"AWS_ACCESS_KEY_ID\"]\n}\n}";
    let files = ["a", "b"].map(|name| format!("-- {name}/terragrunt.hcl\n{unit}\n-- {name}/main.tf\n")).concat();
    let (repo, sts) = (Repo::new(&files), sts());
    let aws = variables(&sts.url);
    repo.run(&format!("{aws} run --all --non-interactive plan")).exits(0).shows("testbed.role1");
    assert_eq!(sts.received().iter().filter(|request| request.body.contains("Action=AssumeRole")).count(), 1);

    repo.write(
        "-- c/terragrunt.hcl\n-- c/main.tf\n-- c/auth\n#!/bin/sh\necho '{\"awsRole\": {\"roleARN\": \"given\"}}'",
    );
    let line = format!("{aws} {NO_ENGINE} exec --auth-provider-cmd ./auth -- printenv AWS_ACCESS_KEY_ID");
    repo.run_in("c", &line).prints("testbed.given");
}

#[test]
fn a_setting_that_is_not_understood_goes_to_the_engine() {
    let server = Scripted::start(|_| answer(200, &[], r#"{"version":4,"outputs":{}}"#));
    let repo = Repo::new("");
    for (key, more) in [("./key", ""), ("key", "insecure = true"), ("key", "endpoints = { other = \"x\" }")] {
        pair(&repo, &s3(key, more));
        outputs(&repo, &format!("{} {NO_ENGINE}", variables(&server.url)));
    }
    assert!(server.received().is_empty());
}

#[test]
fn the_modules_backend_is_completed_as_init_completes_it() {
    let server = Scripted::start(|request| {
        answer(
            200,
            &[],
            &format!(r#"{{"version":4,"outputs":{{"x":{{"type":"string","value":"{}"}}}}}}"#, request.line),
        )
    });
    let backend = format!(
        "backend \"s3\" {{\nbucket = \"old\"\nkey = \"own\"\nmax_retries = 2\nendpoints = {{ s3 = \"{}/custom\" }}\n}}",
        server.url
    );
    let repo = Repo::new(&format!("-- a/backend.tf\nterraform {{\n{backend}\n}}"));
    let variables = format!("{} {NO_ENGINE}", variables(&server.url));
    pair(&repo, "");
    outputs(&repo, &variables).shows("GET /custom/old/own");
    let settings =
        "backend = \"s3\"\ndisable_dependency_optimization = true\nconfig = { bucket = \"new\", key = null }";
    pair(&repo, &format!("remote_state {{\n{settings}\n}}"));
    outputs(&repo, &variables).shows("GET /custom/new/own");
}

#[test]
fn a_state_with_two_names_is_not_moved_onto_itself() {
    let server = Scripted::start(|_| answer(200, &[], r#"{"version":4,"outputs":{}}"#));
    let repo = Repo::new(&format!("-- b/terragrunt.hcl\n{}", s3("key", "").replace("states", "states-s3alias")));
    pair(&repo, &s3("key", ""));
    repo.run(&format!("{} backend migrate a b --force", variables(&server.url))).fails_with("nothing was deleted");
    assert!(server.received().iter().all(|request| request.line.starts_with("GET")));
}

#[test]
fn a_state_that_the_engine_does_not_use_is_not_deleted() {
    let minio = Minio::start();
    let (repo, aws) = (Repo::new(""), variables(&minio.url));
    let arguments = "extra_arguments \"key\" {\ncommands = [\"init\"]\narguments = [\"-backend-config=key=own\"]\n}";
    pair(&repo, &format!("{}\nterraform {{\n{arguments}\n}}", s3("shared", PLAIN_BUCKET)));
    repo.run_in("a", &format!("{aws} init --backend-bootstrap --non-interactive")).exits(0);
    repo.run_in("a", &format!("{aws} backend delete --non-interactive")).fails_with("has set up s3://states/own");
}

#[test]
fn no_bucket_is_created_as_somebody_else() {
    let server = Scripted::start(|_| answer(200, &[], ""));
    let repo = Repo::new("");
    pair(&repo, &s3("./key", "assume_role_with_web_identity = { role_arn = \"deploy\" }"));
    let line = format!("{} backend bootstrap --non-interactive", variables(&server.url));
    repo.run_in("a", &line).fails_with("`assume_role_with_web_identity`");
    assert!(server.received().is_empty());
}

#[test]
fn a_dependency_is_read_as_its_own_settings_say() {
    let server = Scripted::start(|request| {
        let signer = request.header("authorization").split(['=', '/']).nth(1).unwrap_or_default();
        let seen = format!("{signer} {} {}", request.line, request.header("x-amz-server-side-encryption-customer-key"));
        answer(200, &[], &format!(r#"{{"version":4,"outputs":{{"x":{{"type":"string","value":"{seen}"}}}}}}"#))
    });
    let (repo, sts) = (Repo::new("-- config\n[profile p]\naws_access_key_id = p\naws_secret_access_key = s"), sts());
    let config = repo.path("config");
    let aws =
        format!("{} AWS_ENDPOINT_URL_STS={} AWS_CONFIG_FILE={}", variables(&server.url), sts.url, config.display());
    let key = "A".repeat(43) + "=";
    for (attributes, settings, workspace, expected) in [
        ("", "", "blue", "\"testbed GET /states/env%3A/blue/key "),
        ("", "workspace_key_prefix = \"\"", "blue", "GET /states/blue/key "),
        ("", "workspace_key_prefix = \"w\"", "default", "GET /states/key "),
        ("", "profile = \"p\"", "default", "\"p GET"),
        ("", "profile = \"p\"\nassume_role = { role_arn = \"read\" }", "default", "\"p.read GET"),
        ("iam_role = \"own\"", "role_arn = \"read\"", "default", "\"testbed.own.read GET"),
        ("", &format!("encrypt = true\nsse_customer_key = \"{key}\""), "default", &key),
    ] {
        pair(&repo, &format!("{attributes}\n{}", s3("key", settings)));
        repo.write("-- app/terragrunt.hcl\niam_role = \"caller\"\ndependency \"a\" { config_path = \"../a\" }");
        outputs(&repo, &format!("{aws} {NO_ENGINE} TF_WORKSPACE={workspace}")).shows(expected);
    }
}

#[test]
fn a_locked_state_is_not_deleted() {
    let server = Scripted::start(|request| answer(if request.line.starts_with("PUT") { 412 } else { 200 }, &[], ""));
    let repo = Repo::new("");
    pair(&repo, &s3("key", "use_lockfile = true"));
    repo.run_in("a", &format!("{} backend delete --force --non-interactive", variables(&server.url)))
        .fails_with("is locked");
    assert!(!server.received().iter().any(|request| request.line.starts_with("DELETE")));
}

#[test]
fn a_role_that_is_due_is_assumed_again() {
    let keys = "<r><AccessKeyId>k</AccessKeyId><SecretAccessKey>s</SecretAccessKey>\
        <Expiration>2000-01-01T00:00:00Z</Expiration></r>";
    let sts = Scripted::start(|_| answer(200, &[], keys));
    let units = ["a", "b"].map(|name| format!("-- {name}/terragrunt.hcl\niam_role = \"r\"\n"));
    Repo::new(&units.concat()).run(&format!("{} backend bootstrap --all", variables(&sts.url))).exits(0);
    assert_eq!(sts.received().len(), 2);
}

#[test]
fn a_state_that_differs_from_its_digest_goes_to_its_own_engine_and_no_secret_is_shown() {
    let server = Scripted::start(|request| match request.line.as_str() {
        "POST /" => answer(200, &[], &format!(r#"{{"Item":{{"Digest":{{"S":"{}"}}}}}}"#, "0".repeat(32))),
        _ => answer(200, &[], r#"{"version":4,"outputs":{"x":{"type":"string","value":"hunter2"}}}"#),
    });
    let repo = Repo::new("-- engine\n#!/bin/sh\necho its own engine >&2\nexit 1");
    let settings = s3("key", "dynamodb_table = \"locks\"\naccess_key = \"id\"\nsecret_key = \"hunter2\"");
    pair(&repo, &format!("terraform_binary = {:?}\n{settings}", repo.path("engine")));
    let ended = repo.run_in("app", &format!("{} plan --log-level debug", variables(&server.url)));
    let ended = ended.fails_with("does not have the digest").logs("its own engine");
    assert!(!ended.to_string().contains("hunter2"), "{ended}");
}
