use crate::harness::Repo;

#[test]
fn outputs_are_nested_by_the_names_of_blocks() {
    let repo = Repo::new(
        r#"
        -- catalog/unit/terragrunt.hcl
        -- catalog/unit/main.tf
        output "id" { value = "a \"b\": {}," }
        output "big" { value = [12345678901234567890123, {}] }
        -- catalog/pair/terragrunt.stack.hcl
        unit "db" {
          source = "${get_terragrunt_dir()}/../../../catalog/unit"
          path   = "database"
        }
        -- live/terragrunt.stack.hcl
        unit "vpc" {
          source = "../catalog/unit"
          path   = "network"
        }
        stack "data" {
          source = "../catalog/pair"
          path   = "storage"
        }
        "#,
    );
    repo.run_in("live", "stack output --no-stack-generate").fails_with("has not been generated");
    repo.run_in("live", "stack run apply --non-interactive").exits(0);
    repo.run_in("live", "stack output --raw data.db.id").prints("a \"b\": {},");
    repo.run_in("live", "stack output vpc.id").prints("vpc = {\n  id = \"a \\\"b\\\": {},\"\n}");
    repo.run_in("live", "stack output --json vpc").prints(
        r#"
        {
          "vpc": {
            "big": [
              12345678901234567890123,
              {}
            ],
            "id": "a \"b\": {},"
          }
        }"#,
    );
    repo.run_in("live", "stack output").exits(0).shows("data = {\n  db = {\n");
    repo.run_in("live", "stack output vpc.nothing").fails_with("no output `vpc.nothing`");
    repo.run_in("live", "stack output --raw vpc").fails_with("--raw prints one string");
}
