//! The identity that a unit's programs run with.

use diag::Diagnostic;
use paths::AbsPath;
use serde::Deserialize;
use serde::de::IgnoredAny;
use unit::Environment;

use crate::job::Job;
use crate::process::{Judged, Process, Wiring};
use crate::{Error, Origin, Role, Runner};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    envs: Option<Environment>,
    aws_credentials: Option<AwsCredentials>,
    aws_role: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct AwsCredentials {
    access_key_id: String,
    secret_access_key: String,
    #[serde(default)]
    session_token: String,
}

impl Runner<'_> {
    /// The variables that `--auth-provider-cmd` gives the unit, for its evaluation and for all of its programs.
    pub fn credentials(&self, unit: &AbsPath) -> Result<Environment, Error> {
        let Some(command) = self.settings.auth_provider_cmd.as_deref().filter(|command| !command.is_empty()) else {
            return Ok(Environment::new());
        };
        let refusal = |fault: &str| Diagnostic::error(format!("The auth provider command {fault}"), None);
        let words = shlex::split(&command.replace(std::path::MAIN_SEPARATOR, "/")).unwrap_or_default();
        let (program, arguments) = words.split_first().ok_or_else(|| refusal("is empty or has an open quote"))?;
        let dir = unit.dir();
        let origin = Origin { unit: &dir, program, arguments, role: Role::Other };
        let process = Process { origin, dir: &dir, environment: &Environment::new(), wiring: Wiring::Captured };
        let ended = process.run(self)?.success(|| format!("the auth provider `{program}`"))?;
        // The parser's own message could quote a secret.
        let answer: Answer = serde_json::from_slice(&ended.stdout).map_err(|_| {
            refusal("did not print what is expected")
                .help("It must print a JSON object with `envs` or `awsCredentials`.")
        })?;
        let mut environment = answer.envs.unwrap_or_default();
        match answer.aws_credentials {
            Some(aws) if aws.access_key_id.is_empty() || aws.secret_access_key.is_empty() => {
                return Err(refusal("gave empty AWS credentials").into());
            }
            Some(aws) => {
                let variables = [
                    ("AWS_ACCESS_KEY_ID", aws.access_key_id),
                    ("AWS_SECRET_ACCESS_KEY", aws.secret_access_key),
                    ("AWS_SECURITY_TOKEN", aws.session_token.clone()),
                    ("AWS_SESSION_TOKEN", aws.session_token),
                ];
                environment.extend(variables.map(|(name, value)| (name.to_owned(), value)));
            }
            None if answer.aws_role.is_some() => return Err(cannot_assume("the auth provider's `awsRole`", unit)),
            None => {}
        }
        Ok(environment)
    }
}

impl Job<'_> {
    pub(crate) fn iam_role(&self) -> Option<&str> {
        let roles = [&self.runner.settings.iam_role, &self.config.options.iam_role];
        roles.into_iter().flatten().map(String::as_str).find(|role| !role.is_empty())
    }

    /// Running without the unit's role could change the wrong account.
    pub(crate) fn check_identity(&self) -> Result<(), Error> {
        self.iam_role().map_or(Ok(()), |role| Err(cannot_assume(role, &self.config.path)))
    }
}

fn cannot_assume(role: &str, unit: &AbsPath) -> Error {
    Diagnostic::error(format!("Terrane cannot assume {role} for {unit} yet"), None)
        .help("Assume the role before the run, or in the provider's and the backend's own `assume_role`.")
        .into()
}
