use crate::harness::{World, component};

#[track_caller]
fn check(components: &str, others: &[(&str, &str)], expected: &[&str]) {
    let world = World::new(components, others);
    assert_eq!(world.lines(&world.stack().validate(&world.loader)), expected);
}

#[test]
fn references_and_outputs() {
    let keyed = component("a", "each.key", "for_each = toset([\"x\"])");
    check(&(keyed.clone() + &component("b", "component.a[\"x\"].id", "")), &[], &[]);
    check(&(keyed + &component("b", "component.a[\"x\"].idd", "")), &[], &["11: No attribute named `idd`"]);
    check(&component("a", "try(var.size, \"\")", ""), &[], &["5: `var.size` is not declared"]);
    check(&component("a", "each.key", ""), &[], &["5: `each` is not available here"]);
    check(
        &(component("a", "local.l", "") + "locals { l = component.a.id }"),
        &[],
        &["3: `component.a` depends on itself"],
    );
}

#[test]
fn inputs() {
    check(&component("a", "\"x\", nmae = 1", ""), &[], &["5: No variable takes the input `nmae`"]);
    check(&component("a", "[]", ""), &[], &["5: The input `name` has the wrong type"]);
    let bare = "component \"a\" {\nsource = \"./box\"\n}";
    check(bare, &[], &["3: The module is given no provider `cloud`", "3: The input `name` is missing"]);
}

#[test]
fn the_shape_of_blocks() {
    check(&component("a", "1", "count = 2"), &[], &["7: Unknown argument `count`"]);
    check(&component("a", "1", "for_each = [1]"), &[], &["7: Invalid `for_each`"]);
    check(&component("a", "1", "version = \"1\""), &[], &["7: Only a source in a registry takes a `version`"]);
    check(&component("a", "1", "depends_on = [provider.cloud.main]"), &[], &["7: Invalid `depends_on`"]);
    check("provider \"other\" \"main\" {}", &[], &["3: The provider `other` is not declared"]);
    check(
        "variable \"v\" {\ntype = number\ndefault = \"x\"\n}",
        &[],
        &["5: `default` does not have the declared type"],
    );
    check(
        "",
        &[("more.tfcomponent.json", r#"{"required_providers": {}}"#)],
        &["more.tfcomponent.json:1: Duplicate `required_providers`"],
    );
    let removed = "removed {\nfrom = component.a\nsource = \"./box\"\nproviders = { cloud = provider.cloud.main }\n}\n";
    check(removed, &[], &[]);
    check(&(removed.to_owned() + &component("a", "1", "")), &[], &["4: What is removed is still declared"]);
}

#[test]
fn what_terraform_refuses_in_a_block() {
    check("output \"o\" { type = string }", &[], &["3: The `output` block lacks `value`"]);
    let variable = "variable \"v\" {\ntype = string\ndefault = local.a\n}\nlocals { a = 1 }";
    check(variable, &[], &["5: A `default` cannot refer to anything"]);
    let token = "variable \"t\" {\ntype = string\nephemeral = true\n}";
    check(&(component("a", "upper(var.t)", "") + token), &[], &["5: The input `name` cannot be ephemeral"]);
    check(&(component("a", "ephemeralasnull(var.t)", "") + token), &[], &[]);
    let removed =
        |rest| format!("removed {{\nsource = \"./box\"\nproviders = {{ cloud = provider.cloud.main }}\n{rest}\n}}");
    check(&removed("from = component.a\ninputs = {}"), &[], &["7: A removed component takes no `inputs`"]);
    check(&removed("from = component.a\nfor_each = {}"), &[], &["6: `from` does not use `each`"]);
    check(&removed("from = component.a[each.key]\nfor_each = {}"), &[], &[]);
}

#[test]
fn a_slot_takes_one_provider_and_a_surplus_one_anything() {
    let given = |entries| {
        component("a", "1", "").replace("provider.cloud.main", entries)
            + "provider \"cloud\" \"many\" { for_each = {} }"
    };
    check(&given("provider.cloud.main, other = provider.cloud.main"), &[], &[]);
    check(&given("true ? provider.cloud.main : provider.cloud.many[\"x\"]"), &[], &[]);
    for wrong in ["provider.cloud.many", "\"provider.cloud.main\""] {
        check(&given(wrong), &[], &["6: `cloud` is not given one provider configuration"]);
    }
}

#[test]
fn an_inherited_slot_has_the_roots_name_for_the_provider_or_else_its_type() {
    let wrapper = "module \"box\" {\nsource = \"../box\"\nname = \"\"\n}\n";
    let component =
        |slot| format!("component \"a\" {{\nsource = \"./own\"\nproviders = {{ {slot} = provider.cloud.main }}\n}}");
    let outer = "module \"wrapper\" { source = \"../wrapper\" }\n";
    check(&component("cloud"), &[("own/main.tf", outer), ("wrapper/main.tf", wrapper)], &[]);
    let renaming = format!("{outer}terraform {{\nrequired_providers {{ sky = {{ source = \"acme/cloud\" }} }}\n}}");
    check(&component("sky"), &[("own/main.tf", &renaming), ("wrapper/main.tf", wrapper)], &[]);
}

#[test]
fn json_has_literal_text_and_dynamic_blocks() {
    let json = r#"{
        "variable": {"v": {"type": "list(string)", "default": ["${a}"], "description": "Not ${b}"}},
        "provider": {"cloud": {"json": {"config": {"dynamic": {"tag": {
            "for_each": "${var.v}", "iterator": "it", "content": {"description": "${it.value}${var.none}"}}}}}}}}"#;
    check("", &[("a.tfcomponent.json", json)], &["a.tfcomponent.json:4: `var.none` is not declared"]);
}

#[test]
fn what_a_module_in_a_stack_may_not_do() {
    let module =
        "provider \"cloud\" {}\nresource \"cloud_box\" \"x\" {\nprovisioner \"local-exec\" { command = \"\" }\n}";
    check(
        "component \"a\" {\nsource = \"./own\"\nproviders = { cloud = provider.cloud.main }\n}",
        &[("own/main.tf", module)],
        &[
            "own/main.tf:1: A module in a stack cannot have a `provider` block",
            "own/main.tf:3: A module in a stack cannot run `local-exec`",
            "5: The wrong provider for `cloud`",
        ],
    );
}

#[test]
fn deployments_and_a_stack_that_embeds_itself() {
    let deployments = "identity_token \"aws\" { audience = [] }\n\
        deployment \"good\" { inputs = { size = 1, token = identity_token.aws.jwt } }\n\
        deployment \"bad\" { inputs = { token = \"\" } }";
    let variables = "variable \"size\" { type = number }\nvariable \"token\" { type = string }";
    check(variables, &[("all.tfdeploy.hcl", deployments)], &["all.tfdeploy.hcl:3: The input `size` is missing"]);
    check("stack \"again\" { source = \"./\" }", &[], &["3: Stacks are embedded more than 20 deep"]);
}

#[test]
fn dependencies_pass_through_locals_providers_and_stacks_and_stop_at_a_component() {
    let outer = [
        component("base", "1", ""),
        component("by_local", "local.b", ""),
        component("by_provider", "1", "").replace("cloud.main", "cloud.late"),
        component("by_stack", "stack.s.out", ""),
        "locals {\na = component.base.id\nb = local.a\n}\n".to_owned(),
        "provider \"cloud\" \"late\" {\nconfig {\nauth { key = component.by_local.id }\n}\n}\n".to_owned(),
        "stack \"s\" {\nsource = \"./s\"\ninputs = { v = component.base.id }\n}".to_owned(),
    ];
    let inner = "variable \"v\" { type = string }\noutput \"out\" {\ntype = string\nvalue = \"\"\n}\n\
        component \"c\" {\nsource = \"../empty\"\ninputs = { v = var.v }\n}";
    let world =
        World::new(&outer.concat(), &[("s/main.tfcomponent.hcl", inner), ("empty/main.tf", "variable \"v\" {}")]);
    let stack = world.stack();
    assert!(stack.validate(&world.loader).is_empty());
    let all = stack.dependencies().unwrap().0;
    let needs = |address: &str| all[address].dependencies.keys().cloned().collect::<Vec<_>>();
    assert_eq!(needs("component.by_local"), ["component.base"]);
    assert_eq!(needs("component.by_provider"), ["component.by_local"]);
    assert_eq!(needs("component.by_stack"), ["component.base", "stack.s.component.c"]);
    assert_eq!(needs("stack.s.component.c"), ["component.base"]);
    assert_eq!(all["component.base"].dependents.len(), 3);
}
