use std::fs;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use diag::{Diagnostics, Sources};
use paths::AbsPath;
use rsa::pkcs1::DecodeRsaPrivateKey;
use tempfile::TempDir;
use terrane_eval::functions::{Context, Dialect};
use terrane_eval::{Disk, Variables, evaluate};
use value::Value;

use crate::support::{check, check_with, outcome, parse};

/// A directory whose own name would be a glob.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let dir = TempDir::with_prefix("[a]{").expect("a temporary directory");
        for (name, bytes) in files {
            let path = dir.path().join(name);
            fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, bytes)).expect("a new file");
        }
        Self(dir)
    }

    fn run(&self, dialect: Dialect, source: &str) -> Result<Value, Diagnostics> {
        let base_dir = AbsPath::new(self.0.path()).expect("an absolute path");
        let disk = Disk { base_dir, sources: &Sources::default(), regexes: Default::default() };
        evaluate(&parse(source), &Variables { values: &Value::empty_object(), context: Context::new(dialect, &disk) })
    }

    #[track_caller]
    fn check(&self, dialect: Dialect, cases: &str) {
        check_with(cases, |source| outcome(source, self.run(dialect, source)));
    }
}

#[test]
fn paths_are_taken_apart() {
    check(
        r#"
        [for path in ["a/b.c", "a/b/", "/", ""] : basename(path)] ==> ["b.c", "b", "/", "."]
        [for path in ["a/./b/c", "a/b/", "/a", "a"] : dirname(path)] ==> ["a/b", "a/b", "/", "."]
        abspath("a/../b") == "${abspath(".")}/b" ==> true
        pathexpand("~//a") == "${pathexpand("~")}/a" ==> true
        pathexpand("a/~/") ==> "a/~/"
        pathexpand("~root") ==> error at `"~root"`
        "#,
    );
}

#[test]
fn files_are_read_and_found() {
    let folder = Folder::with(&[("a.txt", b"abc"), (".b.txt", b""), ("d/e/c.txt", b""), ("d/bin", b"\xff")]);
    folder.check(
        Dialect::OpenTofu,
        r#"
        file("absent/../a.txt") ==> "abc"
        file("d/bin") ==> error at `"d/bin"`
        file("absent") ==> error at `"absent"`
        filebase64("d/bin") ==> "/w=="
        [fileexists("a.txt"), fileexists("absent")] ==> [true, false]
        fileexists("d") ==> error at `"d"`
        [filemd5("a.txt"), filesha1("a.txt"), filesha256("a.txt")] == [md5("abc"), sha1("abc"), sha256("abc")] ==> true
        [filesha512("a.txt"), filebase64sha256("a.txt")] == [sha512("abc"), base64sha256("abc")] ==> true
        filebase64sha512("a.txt") == base64sha512("abc") ==> true
        fileset(".", "**/*.txt") ==> set(string)[".b.txt", "a.txt", "d/e/c.txt"]
        fileset("d", "*") ==> set(string)["bin"]
        fileset("d/", "../a.txt") ==> set(string)["../a.txt"]
        fileset("", "[!a]*") ==> set(string)[".b.txt"]
        fileset("absent", "**") ==> set(string)[]
        fileset(".", "[a") ==> error at `"[a"`
        "#,
    );
    folder.check(Dialect::Terragrunt, r#"fileset("", "[!a]*") ==> set(string)["a.txt"]"#);
}

#[cfg(unix)]
#[test]
fn fileset_follows_links() {
    let folder = Folder::with(&[("d/a.txt", b"")]);
    for (target, link) in [("d", "link"), ("absent", "broken")] {
        std::os::unix::fs::symlink(target, folder.0.path().join(link)).unwrap();
    }
    folder.check(Dialect::Terragrunt, r#"fileset(".", "**") ==> set(string)["d/a.txt", "link/a.txt"]"#);
    folder.check(Dialect::OpenTofu, r#"fileset(".", "**") ==> error at `fileset(".", "**")`"#);
}

#[test]
fn templates_see_their_variables_and_nothing_else() {
    let folder = Folder::with(&[
        ("t/list", b"%{ for x in items ~}\r\n${upper(x)};%{ endfor }"),
        ("t/value", b"${x}"),
        ("t/outer", b"<${templatefile(\"t/value\", {x = y})}>"),
        ("t/guarded", b"${try(absent, 1)}"),
        ("t/countdown", b"${n}%{ for _ in range(signum(n)) }${templatefile(\"t/countdown\", {n = n - 1})}%{ endfor }"),
        ("t/endless", b"${templatefile(\"t/endless\", {})}${templatefile(\"t/endless\", {})}"),
    ]);
    folder.check(
        Dialect::Terragrunt,
        r#"
        templatefile("t/list", {items = ["a", "b"]}) ==> "A;B;"
        templatefile("t/value", {x = [1]}) ==> [1]
        templatefile("t/outer", {y = 1}) ==> "<1>"
        templatefile("t/value", {x = 1, unused = sensitive(2)}) ==> (sensitive)
        templatefile("t/value", {x = 1, "a b" = 2}) ==> error at `{x = 1, "a b" = 2}`
        templatefile("t/value", [1]) ==> error at `[1]`
        can(templatefile("t/guarded", {})) ==> false
        endswith(templatefile("t/countdown", {n = 1024}), "3210") ==> true
        templatestring("$${a}!", {a = 1, unused = sensitive(2)}) ==> "1!"
        templatestring("$${a}!", {a = sensitive(1)}) ==> (sensitive)
        templatestring("$${b}", {a = 1}) ==> error at `"$${b}"`
        "#,
    );
    for source in [
        r#"templatefile("t/endless", {})"#,
        r#"[for t in ["$${templatestring(t, {t = t})}"] : templatestring(t, {t = t})]"#,
    ] {
        let errors = folder.run(Dialect::OpenTofu, source).unwrap_err();
        assert_eq!(
            errors.iter().map(|error| &error.summary).collect::<Vec<_>>(),
            ["Templates render each other without end"]
        );
    }
}

#[test]
fn a_secret_template_is_not_quoted() {
    let errors =
        Folder::with(&[]).run(Dialect::OpenTofu, r#"templatestring(sensitive("$${hunter2}"), {})"#).unwrap_err();
    assert!(!format!("{errors:?}").contains("hunter2"));
}

#[test]
fn rsadecrypt_takes_the_usual_forms_of_key() {
    let folder = Folder::with(&[]);
    let keygen = |args: &[&str]| {
        let mut command = Command::new("ssh-keygen");
        let output = command.args(["-N", "", "-f", "key"]).args(args).current_dir(&folder.0).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        fs::read_to_string(folder.0.path().join("key")).unwrap()
    };
    let key = rsa::PrivateKey::from_pkcs1_pem(&keygen(&["-t", "rsa", "-b", "1024", "-m", "PEM"])).unwrap();
    let ciphertext = BASE64_STANDARD.encode(key.to_public_key().pkcs1v15_encrypt(b"secret").unwrap());
    for (form, label) in [("PEM", "RSA PRIVATE"), ("PKCS8", "PRIVATE"), ("RFC4716", "OPENSSH PRIVATE")] {
        assert!(keygen(&["-p", "-m", form]).starts_with(&format!("-----BEGIN {label}")));
        folder.check(Dialect::OpenTofu, &format!(r#"rsadecrypt("{ciphertext}", file("key")) ==> "secret""#));
    }
    folder.check(
        Dialect::OpenTofu,
        r#"
        can(rsadecrypt("aGk=", file("key"))) ==> false
        rsadecrypt("aGk=", file("key.pub")) ==> error at `file("key.pub")`
        "#,
    );
}
