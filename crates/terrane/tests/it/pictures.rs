//! `dag graph` as Mermaid, and as a page in headless Chromium.

#![cfg(unix)]

use std::path::Path;

use crate::harness::Repo;

const ODD: &str = "\"><img src=x onerror=alert(1)>&amp;";

fn repo() -> Repo {
    Repo::new(&format!(
        r#"
        -- net/vpc/terragrunt.hcl
        -- prod/db/terragrunt.hcl
        dependencies {{ paths = ["../../net/vpc"] }}
        -- prod/app/terragrunt.hcl
        dependencies {{ paths = ["../db"] }}
        -- {ODD}/terragrunt.hcl
        -- report.json
        [{{"Name": "prod/db", "Result": "failed"}}, {{"Name": "prod/app", "Result": "early exit"}}]
        "#
    ))
}

const HELPERS: &str = r#"
    const all = (selector) => [...document.querySelectorAll(selector)];
    const names = (selector) => all(".unit" + selector).map((unit) => unit.dataset.name).join();
    const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    const unit = (name) => all(".unit").find((unit) => unit.dataset.name === name);
    const width = (name) => unit(name).getBoundingClientRect().width;
    const type = (text) => Object.assign(all("input")[0], { value: text }).dispatchEvent(new Event("input"));
    const say = (...words) => document.body.dataset.said = encodeURIComponent(words.join(" | "));
"#;

/// What `script` says in the page that `flags` give.
#[track_caller]
fn check(repo: &Repo, flags: &str, script: &str, expected: &str) {
    let page = repo.run(&format!("dag graph --format html {flags}")).exits(0).stdout;
    std::fs::write(repo.path("page.html"), format!("{page}<script type=module>{HELPERS}{script}</script>")).unwrap();
    let line = format!(
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
         --disable-component-update --disable-sync --user-data-dir=../browser --window-size=1400,900 {} --dump-dom page.html",
        if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" },
    );
    let output = repo.finish(repo.command_of(Path::new("chromium"), "", &line), "").exits(0);
    let said = output.stdout.split("data-said=\"").nth(1).and_then(|rest| rest.split('"').next());
    assert_eq!(said.map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy()).as_deref(), Some(expected));
}

#[test]
fn the_page_answers_clicks_and_searches() {
    let script = r#"
        click(unit("prod/db"));
        const around = [names(".upstream"), names(".downstream")];
        const before = width("prod/db");
        click(all("button#in")[0]);
        const zoomed = (width("prod/db") / before).toFixed(1);
        type("IMG src");
        const fill = getComputedStyle(unit("prod/db").querySelector("rect")).fill;
        say(...around, zoomed, all("aside button").map((it) => it.textContent), all("img").length, fill, all(".folder").length);
    "#;
    check(
        &repo(),
        "--results report.json",
        script,
        &format!("net/vpc | prod/app | 1.5 | {ODD} | 0 | rgb(255, 155, 155) | 3"),
    );
}

#[test]
fn a_thousand_units_do_not_overlap() {
    // Half are in one folder and half in many, and a cycle is among them.
    let name = |number: usize| format!("f{}/u{number}", if number < 500 { 0 } else { number / 10 });
    let file = |number: usize| {
        let paths = [number / 2, number.saturating_sub(1) / 5 * 5].map(|other| format!("../../{}", name(other)));
        let paths = if number == 0 { &[] } else { &paths[..] };
        format!("-- {}/terragrunt.hcl\ndependencies {{ paths = {paths:?} }}\n", name(number))
    };
    let repo = Repo::new(&(0..1000).map(file).collect::<String>());
    repo.write("-- f99/u995/terragrunt.hcl\ndependencies { paths = [\"../u996\"] }");
    let script = r#"
        const boxes = all(".unit").map((unit) => unit.getBBox());
        const meet = (a, b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
        click(unit("f99/u996"));
        say(boxes.length, boxes.filter((a) => boxes.some((b) => meet(a, b))).length, names(".downstream"));
    "#;
    check(&repo, "", script, "1000 | 0 | f99/u995,f99/u997,f99/u998,f99/u999");
}

#[test]
fn mermaid_groups_and_colours() {
    repo().run("dag graph --format mermaid --highlight ...db").prints(
        r##"
        flowchart RL
          subgraph f0["."]
            u0["#34;#62;#60;img src#61;x onerror#61;alert#40;1#41;#62;#38;amp#59;"]
          end
          subgraph f1["net"]
            u1["vpc"]
          end
          subgraph f2["prod"]
            u2["app"]:::highlighted
            u3["db"]:::highlighted
          end
          u2 --> u3
          u3 --> u1
          classDef highlighted fill:#a5d8ff,color:#000
        "##,
    );
    repo().run("dag graph --format html --results net").fails_with("as a report in JSON");
}
