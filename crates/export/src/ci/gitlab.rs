//! GitLab CI: for each wave, a stage that plans and one that applies.

use super::{Job, PLANS, Pipeline, string, word};

const MAX_NEEDS: usize = 50;

pub fn pipeline(pipeline: &Pipeline) -> String {
    let commands: &[&str] = if pipeline.settings.applies { &["plan", "apply"] } else { &["plan"] };
    let stages =
        (1..=pipeline.waves.len().max(1)).flat_map(|wave| commands.iter().map(move |it| format!("{it}-{wave}")));
    // Without a rule, the child of a merge request's pipeline has no jobs.
    let mut text = format!(
        "# Written by `terrane ci gitlab`.\nworkflow:\n  rules:\n    - when: always\nstages: [{}]\n",
        Vec::from_iter(stages).join(", ")
    );
    text.extend(pipeline.settings.setup.map(|file| format!("include:\n  - local: {}\n", string(file))));
    for (jobs, wave) in pipeline.waves.iter().zip(1..) {
        for command in commands {
            text.extend(jobs.iter().map(|it| job(pipeline, command, wave, it)));
        }
    }
    if pipeline.waves.is_empty() {
        text += "\nnothing:\n  stage: plan-1\n  script: [echo No unit is selected]\n";
    }
    text
}

fn job(pipeline: &Pipeline, command: &str, wave: usize, job: &Job) -> String {
    let (name, settings) = (&job.name, &pipeline.settings);
    let mut text = format!("\n{command}-{name}:\n  stage: {command}-{wave}\n");
    text.extend(settings.setup.map(|_| "  extends: .terrane\n"));
    if command == "apply" {
        text += &format!("  needs: [plan-{name}]\n  interruptible: false\n");
        text.extend(settings.environment.map(|name| format!("  environment: {}\n", string(name))));
    } else if job.needs.len() <= MAX_NEEDS {
        let needs = job.needs.iter().map(|name| format!("{{job: apply-{name}, artifacts: false}}"));
        text += &format!("  needs: [{}]\n", Vec::from_iter(needs).join(", "));
    } else {
        // It waits for all earlier stages instead.
        text += "  dependencies: []\n";
    }
    let (list, summary) = (format!("\"$PWD/terrane-units-{name}\""), format!("terrane-{command}-{name}.md"));
    let filters = Vec::from_iter(pipeline.filters(job).iter().map(|filter| word(filter))).join(" ");
    let script = [
        format!("printf '%s\\n' {filters} > {list}"),
        pipeline.command(command, &list, &format!("\"$PWD/{summary}\"")),
    ];
    text += &format!("  script:\n    - {}\n    - {}\n  artifacts:\n", string(&script[0]), string(&script[1]));
    text + &match command == "plan" && settings.applies {
        // Plans hold secrets, so only later jobs may download them.
        true => format!("    paths: [{PLANS}]\n    access: none\n    expire_in: 1 day\n"),
        false => format!("    paths: [{summary}]\n    when: always\n"),
    }
}
