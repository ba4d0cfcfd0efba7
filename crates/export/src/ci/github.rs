//! GitHub Actions: for each wave, a matrix that plans and one that applies.

use serde_json::{Value, json};

use super::{Error, Job, PLANS, Pipeline, string};

const MAX_MATRIX: usize = 256;

const HEADER: &str = "\
# Written by `terrane ci github`.
name: Terrane
on:
  workflow_call:
  workflow_dispatch:
permissions:
  contents: read
  id-token: write
concurrency: terrane-${{ github.workflow }}-${{ github.ref }}
jobs:
";

const NOTHING: &str = "  nothing:\n    runs-on: ubuntu-latest\n    steps:\n      - run: echo No unit is selected\n";

pub fn workflow(pipeline: &Pipeline) -> Result<String, Error> {
    let mut text = HEADER.to_owned();
    for (wave, number) in pipeline.waves.iter().zip(1..) {
        let entries: String = entries(pipeline, wave)?.iter().map(|entry| format!("          - {entry}\n")).collect();
        let needs = if number > 1 { format!("    needs: apply-{}\n", number - 1) } else { String::new() };
        text += &job(pipeline, "plan", number, &needs, &entries);
        if pipeline.settings.applies {
            let environment = pipeline.settings.environment.map(|name| format!("    environment: {}\n", string(name)));
            let keys = format!("    needs: plan-{number}\n{}", environment.unwrap_or_default());
            text += &job(pipeline, "apply", number, &keys, &entries);
        }
    }
    Ok(if pipeline.waves.is_empty() { text + NOTHING } else { text })
}

/// The first wave as one line of JSON, for the `include` of a matrix.
pub fn matrix(pipeline: &Pipeline) -> Result<String, Error> {
    Ok(format!("{}\n", Value::from(entries(pipeline, pipeline.waves.first().map_or(&[], Vec::as_slice))?)))
}

fn entries(pipeline: &Pipeline, wave: &[Job]) -> Result<Vec<Value>, Error> {
    if wave.len() > MAX_MATRIX {
        return Err(Error::TooManyJobs(wave.len()));
    }
    Ok(wave.iter().map(|job| json!({ "job": job.name, "units": pipeline.filters(job).join("\n") })).collect())
}

/// The units reach the shell in a variable, and never as part of its script.
fn job(pipeline: &Pipeline, command: &str, wave: usize, keys: &str, entries: &str) -> String {
    let setup = string(pipeline.settings.setup.unwrap_or("./.github/actions/setup-terrane"));
    let run = pipeline.command(command, "\"$RUNNER_TEMP/units\"", "\"$GITHUB_STEP_SUMMARY\"");
    let artifact = format!("        with:\n          name: plans-${{{{ matrix.job }}}}\n          path: {PLANS}\n");
    let (download, upload) = match command {
        "apply" => (format!("      - uses: actions/download-artifact@v4\n{artifact}"), String::new()),
        _ if pipeline.settings.applies => {
            // Units that a stack generates lie in a hidden directory.
            let options =
                "          include-hidden-files: true\n          overwrite: true\n          retention-days: 1\n";
            (String::new(), format!("      - uses: actions/upload-artifact@v4\n{artifact}{options}"))
        }
        _ => Default::default(),
    };
    format!(
        r#"  {command}-{wave}:
    name: {command} ${{{{ matrix.job }}}}
{keys}    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
{entries}    steps:
      - uses: actions/checkout@v4
      - uses: {setup}
{download}      - env:
          UNITS: ${{{{ matrix.units }}}}
        run: |
          printf '%s\n' "$UNITS" > "$RUNNER_TEMP/units"
          {run}
{upload}"#
    )
}
