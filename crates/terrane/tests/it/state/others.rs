use std::path::Path;

use cloud::http::Request;
use testbed::{Emulator, Scripted, answer};

use super::{NO_ENGINE, PRODUCER, check_agreement, outputs, pair, remote_state};
use crate::harness::Repo;

#[test]
fn gcs() {
    let repo = Repo::new("");
    let gcs = Emulator::gcs(&repo.path(""));
    let unit = |prefix| {
        remote_state("gcs", &format!("bucket = \"states\"\nprefix = \"{prefix}\"\nproject = \"p\"\nlocation = \"eu\""))
    };
    pair(&repo, &unit("/old/"));
    repo.write(&format!("-- b/terragrunt.hcl\n{}\n-- b/main.tf{PRODUCER}", unit("new")));
    let google = format!("STORAGE_EMULATOR_HOST={0} GCE_METADATA_HOST={0}", gcs.address);
    check_agreement(&repo, &google);
    repo.run(&format!("{google} backend migrate a b --force")).logs("to gs://states/new/default.tfstate");
    repo.run_in("b", &format!("{google} output -json")).shows("9007199254740993");
    repo.run_in("a", &format!("{google} backend delete --force --non-interactive")).logs("There is no state");
}

#[test]
fn google_credentials_become_a_token() {
    let server = Scripted::start(|request| {
        answer(
            200,
            &[],
            match (request.line.as_str(), request.header("authorization")) {
                ("POST /impersonate", "Bearer own") => r#"{"accessToken":"own","expireTime":"2100-01-01T00:00:00Z"}"#,
                (_, "Bearer own") => r#"{"version":4,"outputs":{"x":{"type":"string","value":"read"}}}"#,
                _ => r#"{"access_token":"own","expires_in":3600}"#,
            },
        )
    });
    let (repo, url) = (Repo::new("-- token\noidc"), &server.url);
    let key = repo.finish(repo.command_of(Path::new("openssl"), "", "genrsa 2048"), "").stdout;
    let token = repo.path("token");
    for (fields, sent) in [
        (format!(r#""type":"service_account","client_email":"a@b","private_key":{key:?}"#), "&assertion=ey"),
        (
            r#""type":"authorized_user","client_id":"i","client_secret":"s","refresh_token":"r""#.to_owned(),
            "refresh_token=r",
        ),
        (
            format!(
                r#""type":"external_account","audience":"a","subject_token_type":"t","credential_source":{{"file":{token:?}}},
                "service_account_impersonation_url":"{url}/impersonate""#
            ),
            "subject_token=oidc",
        ),
    ] {
        repo.write(&format!("-- key.json\n{{{fields},\"token_uri\":\"{url}/token\"}}"));
        pair(&repo, &remote_state("gcs", &format!("bucket = \"b\"\nstorage_custom_endpoint = \"{url}/storage/v1/\"")));
        let file = repo.path("key.json");
        outputs(&repo, &format!("{NO_ENGINE} GOOGLE_APPLICATION_CREDENTIALS={}", file.display())).shows("\"read\"");
        assert!(server.received().iter().any(|request| request.body.contains(sent)), "{sent}");
    }
    outputs(&repo, &format!("{NO_ENGINE} GCE_METADATA_HOST={}", url.trim_start_matches("http://"))).shows("\"read\"");
}

#[test]
fn azure_from_a_generate_block() {
    const HOST: &str = "devstoreaccount1.blob.core.windows.net";
    /// Azurite's documented key.
    const KEY: &str = "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";
    /// Unsigned. Azurite checks only its issuer, audience and times.
    const TOKEN: &str = "eyJhbGciOiJub25lIn0.eyJpc3MiOiJodHRwczovL3N0cy53aW5kb3dzLm5ldC90IiwiYXVkIjoiaHR0cHM6Ly9zdG9yYWdlLmF6dXJlLmNvbSIsImlhdCI6MSwibmJmIjoxLCJleHAiOjk5OTk5OTk5OTl9.";
    let repo = Repo::new(&format!("-- bin/az\n#!/bin/sh\necho '{{\"accessToken\": \"{TOKEN}\"}}'"));
    let azurite = Emulator::azurite(&repo.path(""), HOST);
    let route =
        [("HTTPS_PROXY", azurite.tunnel()), ("SSL_CERT_FILE", repo.path("certificate.pem").display().to_string())];
    let client = cloud::Client::new(route.clone().map(|(name, value)| (name.to_owned(), value)).into());
    let create = Request::new("PUT", format!("https://{HOST}/states?restype=container"));
    client.fetch(&create.bearer(TOKEN).header("x-ms-version", "2023-11-03")).unwrap();

    let block = "terraform {\nbackend \"azurerm\" {\nstorage_account_name = \"devstoreaccount1\"\n\
        container_name = \"states\"\nkey = \"a b/state\"\n}\n}";
    pair(
        &repo,
        &format!("generate \"b\" {{\npath = \"backend.tf\"\nif_exists = \"overwrite\"\ncontents = <<E\n{block}\nE\n}}"),
    );
    let route = route.map(|(name, value)| format!("{name}={value}")).join(" ");
    check_agreement(&repo, &format!("{route} ARM_ACCESS_KEY={KEY}"));
    let with_cli = format!("{route} {NO_ENGINE} ARM_USE_AZUREAD=true PATH={}", repo.path("bin").display());
    outputs(&repo, &with_cli).shows("9007199254740993");
}

#[test]
fn http_from_the_module_and_migration_through_the_engine() {
    let mut state = String::new();
    let server = Scripted::start(move |request| {
        if request.header("authorization") != "Basic bWU6cHc=" {
            return answer(401, &[], "");
        }
        if request.line.starts_with("POST") {
            state.clone_from(&request.body);
        }
        answer(if state.is_empty() { 404 } else { 200 }, &[], &state)
    });
    let repo =
        Repo::new(&format!("-- a/backend.tf\nterraform {{\nbackend \"http\" {{\naddress = \"{}\"\n}}\n}}", server.url));
    pair(&repo, "");
    let login = "TF_HTTP_USERNAME=me TF_HTTP_PASSWORD=pw";
    check_agreement(&repo, login);
    repo.write(&format!("-- b/terragrunt.hcl\n-- b/main.tf{PRODUCER}"));
    repo.run(&format!("{login} backend migrate a b")).logs("Copied the state");
    repo.run_in("b", "output -json").shows("9007199254740993");
    repo.run(&format!("{login} backend migrate a b")).fails_with("already has one");
}

#[test]
fn a_state_that_only_the_engine_can_find_is_not_absent() {
    let elsewhere = Scripted::start(|_| answer(404, &[], ""));
    let location = format!("Location: {}", elsewhere.url);
    let server = Scripted::start(move |_| answer(307, &[&location], ""));
    let redirected = format!("backend \"http\" {{\naddress = \"{}\"\nusername = \"me\"\n}}", server.url);
    for block in [&redirected, "state_store \"other\" {}", "backend \"local\" { path = var.path }"] {
        let repo = Repo::new(&format!(
            r#"
-- a/backend.tf
terraform {{
{block}
}}
-- engine
#!/bin/sh
echo '{{"x": {{"type": "string", "value": "asked"}}}}'"#
        ));
        pair(&repo, "");
        outputs(&repo, &format!("TG_TF_PATH={}", repo.path("engine").display())).shows("asked");
    }
}

#[test]
fn sops_decrypts_a_file_once_and_errors_never_show_it() {
    let repo = Repo::new(
        r#"
        -- secrets.yaml
        password: hunter2
        -- terragrunt.hcl
        inputs = {
          once  = yamldecode(sops_decrypt_file("secrets.yaml")).password
          again = sops_decrypt_file("./secrets.yaml")
        }
        -- main.tf
        -- bin/sops
        #!/bin/sh
        echo run >> "${0%/*}/runs"
        PATH=${PATH#*:} exec sops "$@""#,
    );
    let tool = |program, line: &str| repo.finish(repo.command_of(Path::new(program), "", line), "").exits(0).stdout;
    tool("age-keygen", "-o key");
    tool(
        "sops",
        &format!("--disable-version-check --encrypt --in-place --age {} secrets.yaml", tool("age-keygen", "-y key")),
    );
    let path = format!("'PATH={}:{}'", repo.path("bin").display(), std::env::var("PATH").unwrap());
    let run = |line: &str| repo.run(&format!("SOPS_AGE_KEY_FILE=key {line}"));
    run(&format!("{path} exec -- printenv TF_VAR_once")).prints("hunter2");
    assert_eq!(repo.read("bin/runs"), "run\n");
    run("render --json").shows("hunter2");
    for function in ["tonumber", "jsondecode", "file", "base64decode"] {
        let ended = run(&format!("eval {function}(sops_decrypt_file(\"secrets.yaml\"))")).exits(1);
        assert!(!ended.stderr.contains("hunter2"), "{ended}");
    }
    run("PATH=/nowhere render --json").fails_with("github.com/getsops/sops");
}
