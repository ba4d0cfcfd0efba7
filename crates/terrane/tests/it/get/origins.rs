//! Everything that a module can come from, on loopback: a git repository, and one server that is a module registry,
//! a web server and an OCI registry. It serves the files in `origins/www`.

use std::fs;
use std::path::Path;
use std::process::Command;

use testbed::{Received, Scripted, binary_answer};

use crate::harness::{Output, Repo};

/// The module `net` at three tags. Each has an output that tells its tag, and calls one local module.
const BUILD: &str = r#"
    git() { command git -c user.name=t -c user.email=t@example.com "$@"; }
    git init -qb main origins/git; cd origins/git
    api=../www/v1/acme/net/aws; oci=../www/v2/acme/net
    mkdir -p modules/sub $api $oci/manifests $oci/blobs ../www/.well-known
    echo 'module "sub" { source = "./modules/sub" }' >main.tf
    for version in 1.0.0 1.1.0 2.0.0-rc1; do
        echo "output \"tag\" { value = \"$version\" }" | tee modules/sub/tag.tf >tag.tf
        git add .; git commit -qm $version; git tag v$version
        git archive -o ../www/net-$version.zip HEAD
        git archive -o ../www/net-$version.tar.gz --prefix=net-$version/ HEAD
        mkdir $api/$version
        echo "/net-$version.tar.gz//net-$version" >$api/$version/download.get
    done
    echo "git::file://$PWD?ref=v1.0.0" >$api/1.0.0/download.get
    echo '{"modules":[{"versions":[{"version":"1.1.0"},{"version":"2.0.0-rc1"},{"version":"1.0.0"}]}]}' >$api/versions
    echo '{"modules.v1":"/v1/"}' >../www/.well-known/terraform.json
    echo '{"token":"granted"}' >../www/token
    echo "https://$1/net-1.0.0.tar.gz//net-1.0.0" >../www/vanity.get

    (cd ../www; sha256sum net-*.zip >SHA256SUMS; md5sum --tag net-*.gz >MD5)

    digest() { echo sha256:$(sha256sum <$1 | cut -d' ' -f1); }
    layer=../www/net-1.1.0.zip; cp $layer $oci/blobs/$(digest $layer)
    cat >$oci/manifests/v1 <<END
{"schemaVersion":2,"mediaType":"application/vnd.oci.image.manifest.v1+json","artifactType":"application/vnd.opentofu.modulepkg",
"layers":[{"mediaType":"archive/zip","digest":"$(digest $layer)","size":$(wc -c <$layer)}]}
END
    cp $oci/manifests/v1 $oci/manifests/$(digest $oci/manifests/v1)
    printf '%s %s' $(digest $layer) $(digest $oci/manifests/v1) >../digests

    cat >../cli.tfrc <<END
credentials "$1" { token = "registry-token" }
oci_credentials "$1" {
  username = "me"
  password = "pw"
}
host "registry.opentofu.org" { services = { "modules.v1" = "https://$1/public/v1/" } }
host "registry.terraform.io" { services = { "modules.v1" = "https://$1/public/v1/" } }
END
"#;

pub(crate) struct Origins {
    pub(crate) repo: Repo,
    pub(crate) server: Scripted,
}

impl Origins {
    pub(crate) fn new() -> Self {
        let repo = Repo::new("-- origins/README");
        let www = repo.path("origins/www");
        let server = Scripted::start_tls(&repo.path("origins/server.pem"), move |request| respond(request, &www));
        let origins = Self { repo, server };
        origins.shell(BUILD);
        origins
    }

    pub(crate) fn shell(&self, script: &str) -> String {
        let mut shell = self.repo.command_of(Path::new("sh"), "", "");
        shell.args(["-ec", script, "sh", self.host()]);
        self.repo.finish(shell, "").exits(0).stdout.trim().to_owned()
    }

    /// As [`Repo::write`], with `HOST`, `GIT`, `ROOT`, `ZIP_DIGEST` and `OCI_DIGEST` filled in.
    pub(crate) fn write(&self, files: &str) {
        let digests = self.repo.read("origins/digests");
        let (zip, oci) = digests.split_once(' ').unwrap();
        let files = files.replace("HOST", self.host()).replace("GIT", "git::file://ROOT/origins/git");
        let files = files.replace("ROOT/", self.repo.path("").to_str().unwrap());
        self.repo.write(&files.replace("ZIP_DIGEST", zip).replace("OCI_DIGEST", oci));
    }

    pub(crate) fn terrane(&self, dir: &str, line: &str) -> Output {
        self.finish(self.repo.command(dir, line))
    }

    pub(crate) fn engine(&self, program: &str, dir: &str, line: &str) -> Output {
        self.finish(self.repo.command_of(Path::new(program), dir, line))
    }

    /// From now on the server refuses everything, and the repository is gone.
    pub(crate) fn switch_off(&self) {
        self.shell("rm -rf origins/git origins/www");
    }

    fn finish(&self, mut command: Command) -> Output {
        command.env("SSL_CERT_FILE", self.repo.path("origins/server.pem"));
        command.env("TF_CLI_CONFIG_FILE", self.repo.path("origins/cli.tfrc"));
        let Output { status, stdout, stderr } = self.repo.finish(command, "");
        Output { status, stdout: stdout.replace(self.host(), "HOST"), stderr: stderr.replace(self.host(), "HOST") }
    }

    fn host(&self) -> &str {
        self.server.url.trim_start_matches("https://")
    }
}

/// A file `PATH.get` holds the `X-Terraform-Get` of `PATH`. Each kind of path takes only its own credentials.
fn respond(request: &Received, www: &Path) -> Vec<u8> {
    let path = request.line.split([' ', '?']).nth(1).unwrap().trim_start_matches('/');
    let expected = match path.split('/').next().unwrap() {
        ".well-known" | "v1" => "Bearer registry-token",
        "token" => "Basic bWU6cHc=",
        "v2" => "Bearer granted",
        _ => "",
    };
    if request.header("authorization") != expected {
        let challenge =
            format!(r#"WWW-Authenticate: Bearer realm="https://{}/token",service="oci""#, request.header("host"));
        return binary_answer(401, &[&challenge], b"");
    }
    if path == "v2/" {
        return binary_answer(200, &[], b"");
    }
    let file = www.join(path.trim_start_matches("public/"));
    if let Ok(location) = fs::read_to_string(file.with_added_extension("get")) {
        return binary_answer(204, &[&format!("X-Terraform-Get: {}", location.trim())], b"");
    }
    let Ok(mut body) = fs::read(file) else { return binary_answer(404, &[], b"") };
    if !path.contains("/manifests/") {
        return binary_answer(200, &["Content-Type: application/json"], &body);
    }
    let digests = fs::read_to_string(www.join("../digests")).unwrap();
    let digest = format!("Docker-Content-Digest: {}", digests.split_once(' ').unwrap().1);
    let unsent = if request.line.starts_with("HEAD") { body.len() } else { 0 };
    body = binary_answer(200, &["Content-Type: application/vnd.oci.image.manifest.v1+json", &digest], &body);
    body.truncate(body.len() - unsent);
    body
}
