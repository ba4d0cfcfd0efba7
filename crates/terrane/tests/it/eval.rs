use crate::harness::Repo;

#[test]
fn an_expression_is_printed_as_hcl() {
    let repo = Repo::new("-- name.txt\nvpc");
    repo.run(r#"eval '{name = trimspace(file("name.txt")), id = 1 + 1}'"#).prints("{\n  id   = 2\n  name = \"vpc\"\n}");
    repo.run("eval -- '-1 + 3'").prints("2");
    repo.run("eval --unknown 'x:object({a = string, b = bool})' '[keys(x), x.a]'").prints(r#"[["a", "b"], (unknown)]"#);
    repo.run("eval '[1, sensitive(2)]'").prints("[1, (sensitive)]");
    repo.run("eval '[1, sensitive(2)]' --show-sensitive").prints("[1, 2]");
}

#[test]
fn mistakes_are_explained() {
    let repo = Repo::new("");
    repo.run("eval 'uper(1)'").fails_with("Did you mean `upper`?");
    repo.run("eval '1 +'").fails_with("<expression>:1:");
    repo.run("eval --unknown x:strng x").fails_with("Did you mean `string`?");
    repo.run("eval --unknown a.b 1").fails_with("needs a plain name");
    repo.run("eval").fails_with("<EXPRESSION>");
}

#[test]
fn each_line_of_json_gets_one_answer() {
    let questions = r#"
        {"expr": "toset([2, 1])"}
        {"expr": "[x]"}
        {"expr": "{key = sensitive(1)}"}
        {"expr": "[][0]"}
        ["expr"]
        {"expr": "null"}
    "#;
    Repo::new("").run_with_input("eval --jsonl --unknown x", questions).prints(
        r#"
        {"type":["set","number"],"value":[1,2]}
        {"unknown":true}
        {"sensitive":true}
        {"error":"Invalid index. There are no elements."}
        {"error":"Expected {\"expr\": \"...\"}"}
        {"type":"dynamic","value":null}
        "#,
    );
}
