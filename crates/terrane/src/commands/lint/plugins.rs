//! `lint --version` and `lint --init`.

use std::process::ExitCode;

use lint::{Format, Installed, Linter, TFLINT_VERSION};
use paths::AbsPath;
use serde_json::json;

use crate::failure::Outcome;
use crate::session::Session;

/// Scripts ask before they install plugins, so one that is missing is no failure.
pub(super) fn print_versions(linter: &Linter, dir: &AbsPath, format: Option<Format>, session: &Session) -> Outcome {
    let rulesets = linter.ruleset_versions(dir).map_err(|errors| session.warn_of(errors)).unwrap_or_default();
    let rulesets = rulesets.into_iter().map(|(name, version)| (format!("ruleset.{name}"), version));
    if format == Some(Format::Json) {
        let plugins: Vec<_> = rulesets.map(|(name, version)| json!({ "name": name, "version": version })).collect();
        let document = json!({
            "version": TFLINT_VERSION, "plugins": plugins, "update_check_enabled": false, "update_available": false,
        });
        session.print(format!("{document:#}\n"));
    } else {
        let lines: String = rulesets.map(|(name, version)| format!("+ {name} ({version})\n")).collect();
        session.print(format!("TFLint version {TFLINT_VERSION}\n{lines}"));
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) fn install(linter: &Linter, dirs: &[AbsPath], session: &Session) -> Outcome {
    let mut was_complete = true;
    for dir in dirs {
        linter.install_plugins(dir, |Installed { name, source, version, is_signed }| {
            was_complete = false;
            if !is_signed {
                session.log.warn(&format!("No signature vouches for the plugin `{name}`, only its checksum"));
            }
            session.print(format!("Installed `{name}` {version} from {source}\n"));
        })?;
    }
    if was_complete {
        session.print("No plugin is missing\n");
    }
    Ok(ExitCode::SUCCESS)
}
