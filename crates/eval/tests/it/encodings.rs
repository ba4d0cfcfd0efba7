use terrane_eval::functions::Dialect;

use crate::support::{check, run};

#[test]
fn bytes_are_encoded_and_decoded() {
    check(
        r#"
        base64encode("é") ==> "w6k="
        base64decode("w6\r\nl=") ==> "é"
        base64decode("w6k") ==> error at `"w6k"`
        base64decode("/w==") ==> error at `base64decode("/w==")`
        base64gunzip(base64gzip("héllo")) ==> "héllo"
        base64gunzip("aGk=") ==> error at `"aGk="`
        urlencode("a b/~*é") ==> "a+b%2F~%2A%C3%A9"
        urldecode("a+b%2b%C3%A9") ==> "a b+é"
        urldecode("100%") ==> error at `"100%"`
        [for name in ["utf-16", "UTF-16LE", "latin1", "cp850"] : textencodebase64("é", name)] ==> ["/v8A6Q==", "6QA=", "6Q==", "gg=="]
        textdecodebase64("//7pAA==", "UTF-16") ==> "é"
        textdecodebase64("gQ==", "windows-1252") ==> error at `"gQ=="`
        textencodebase64("€", "latin1") ==> error at `"€"`
        textencodebase64("¥", "Shift_JIS") ==> error at `"¥"`
        textencodebase64("a", "utf8") ==> error at `"utf8"`
        "#,
    );
}

/// The expected values are OpenTofu's. The inputs reach the fixed code, codes of their own, several blocks, and
/// matches across the whole window.
#[test]
fn gzip_gives_the_bytes_that_go_gives() {
    check(
        r#"
        base64gzip("") ==> "H4sIAAAAAAAA/wAAAP//AQAA//8AAAAAAAAAAA=="
        base64gzip("abcabcabc") ==> "H4sIAAAAAAAA/0pMSoYgAAAAAP//AQAA//8YSC1GCQAAAA=="
        md5(base64gzip(join(" ", range(1000)))) ==> "d4f138a57e2b89b23b4b1062843a8629"
        md5(base64gzip(format("%200000s", ""))) ==> "4c0af20e33f853eb5b230b57f2f26b54"
        md5(base64gzip(join("", [for i in range(1000) : "${base64sha512(i)}${sha256(i % 170)}"]))) ==> "54eaf8f89fff702b822b896eda611bb3"
        "#,
    );
}

#[test]
fn hashes_have_their_published_values() {
    check(
        r#"
        md5("abc") ==> "900150983cd24fb0d6963f7d28e17f72"
        sha1("abc") ==> "a9993e364706816aba3e25717850c26c9cd0d89d"
        sha256("abc") ==> "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        substr(sha512("abc"), 0, 16) ==> "ddaf35a193617aba"
        base64sha256("abc") ==> "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="
        substr(base64sha512("abc"), 0, 12) ==> "3a81oZNherrM"
        uuidv5("dns", "www.example.com") ==> "2ed6657d-e927-568b-95e1-2665a8aea6a2"
        uuidv5("6BA7B8109DAD11D180B400C04FD430C8", "a") == uuidv5("dns", "a") ==> true
        uuidv5("DNS", "a") ==> error at `"DNS"`
        [length(uuid()), uuid() == uuid()] ==> [36, false]
        bcrypt("a", 32) ==> error at `32`
        bcrypt(format("%73s", ""), 4) ==> error at `format("%73s", "")`
        "#,
    );
    let hash = run(Dialect::OpenTofu, r#"bcrypt("secret", 4)"#).unwrap();
    assert!(hash.as_str().is_some_and(|hash| hash.starts_with("$2a$04$") && bcrypt::verify("secret", hash).unwrap()));
}

#[test]
fn json_and_csv_are_read_strictly() {
    check(
        r#"
        jsondecode("{\"a\": [1.50, null]}") ==> {"a": [1.5, null]}
        jsondecode("{\"a\": 1}}") ==> {"a": 1}
        jsondecode("1 2") ==> error at `"1 2"`
        jsondecode("\"a-${unknown}") ==> unknown(string)
        jsonencode({b = "&", a = toset([2, 1])}) ==> "{\"a\":[1,2],\"b\":\"\\u0026\"}"
        startswith(jsonencode([unknown]), "[") ==> true
        csvdecode("\uFEFFa,b\r\n\r\n\"x,\"\"\r\ny\", 2\r\n")[0] ==> {"a": "x,\"\ny", "b": " 2"}
        csvdecode("a") ==> list(object({a = string}))[]
        [for text in ["", "a,a", "a\n1,2", "a\nb\"c", "a\n\"b\"c", "a\n\"b"] : text if can(csvdecode(text))] ==> []
        "#,
    );
    let errors = run(Dialect::OpenTofu, r#"jsondecode("\uFEFF1")"#).unwrap_err();
    assert!(errors.iter().any(|error| error.help.as_ref().is_some_and(|help| help.contains("byte order mark"))));
}
