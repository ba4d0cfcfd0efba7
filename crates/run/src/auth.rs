//! The identity that a unit's programs run with.

use cloud::aws::{self, Aws, Credentials, WebIdentity};
use diag::Diagnostic;
use paths::AbsPath;
use serde::Deserialize;
use unit::{AwsFact, Environment, IamRole};

use crate::job::Job;
use crate::process::{Judged, Process, Wiring};
use crate::{Error, Origin, Role, Runner};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    envs: Option<Environment>,
    aws_credentials: Option<AwsCredentials>,
    aws_role: Option<AwsRole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AwsRole {
    #[serde(rename = "roleARN")]
    arn: String,
    role_session_name: Option<String>,
    duration: Option<u32>,
    web_identity_token: Option<String>,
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
                .help("It must print a JSON object with `envs`, `awsCredentials` or `awsRole`.")
        })?;
        let mut environment = answer.envs.unwrap_or_default();
        match (answer.aws_credentials, answer.aws_role) {
            (Some(aws), _) if aws.access_key_id.is_empty() || aws.secret_access_key.is_empty() => {
                return Err(refusal("gave empty AWS credentials").into());
            }
            (Some(AwsCredentials { access_key_id, secret_access_key, session_token }), _) => {
                let session_token = Some(session_token);
                environment.extend(variables(Credentials { access_key_id, secret_access_key, session_token }));
            }
            (None, Some(AwsRole { arn, role_session_name: session_name, duration: seconds, web_identity_token })) => {
                let role = IamRole { arn: Some(arn), seconds, session_name, web_identity_token, ..IamRole::default() };
                self.assume(role, unit, &mut environment)?;
            }
            (None, None) => {}
        }
        Ok(environment)
    }

    /// A unit's own settings, under the flags.
    pub(crate) fn role_for(&self, own: IamRole) -> IamRole {
        self.settings.iam_role.clone().or(own)
    }

    pub(crate) fn aws_fact(
        &self,
        fact: AwsFact,
        own: &IamRole,
        environment: &Environment,
    ) -> Result<String, cloud::Error> {
        let aws = self.aws(self.role_for(own.clone()), environment)?;
        Ok(match fact {
            AwsFact::AccountAlias => aws.account_alias()?,
            AwsFact::AccountId => aws.caller_identity()?.account,
            AwsFact::Arn => aws.caller_identity()?.arn,
            AwsFact::UserId => aws.caller_identity()?.user_id,
        })
    }

    /// Puts the role's credentials in the place of those that `environment` has.
    fn assume(&self, role: IamRole, unit: &AbsPath, environment: &mut Environment) -> Result<(), Error> {
        let credentials = self.aws(role, environment).and_then(|aws| aws.credentials());
        let failure = |error| Diagnostic::error(format!("Cannot get the credentials of {}: {error}", unit.dir()), None);
        environment.extend(variables(credentials.map_err(failure)?));
        Ok(())
    }

    fn aws(&self, role: IamRole, environment: &Environment) -> Result<Aws, cloud::Error> {
        let client = self.client_with(environment);
        let proof = |text: String| {
            if client.path(&text).is_file() { WebIdentity::File(text) } else { WebIdentity::Token(text) }
        };
        let role = role.arn.map(|arn| aws::Role {
            arn,
            seconds: role.seconds.filter(|&seconds| seconds > 0),
            session_name: role.session_name.filter(|name| !name.is_empty()),
            web_identity: role.web_identity_token.filter(|token| !token.is_empty()).map(proof),
            ..aws::Role::default()
        });
        Aws::new(&client, aws::Config { roles: role.into_iter().collect(), ..aws::Config::default() })
    }
}

impl Job<'_> {
    /// From here on the unit's programs run under its `iam_role`. Called once.
    pub(crate) fn assume_role(&mut self) -> Result<(), Error> {
        let role = self.runner.role_for(self.config.options.role());
        if role.arn.is_none() {
            return Ok(());
        }
        self.runner.assume(role, &self.config.path, &mut self.environment)
    }
}

fn variables(credentials: Credentials) -> [(String, String); 4] {
    let token = credentials.session_token.unwrap_or_default();
    let variables = [
        ("AWS_ACCESS_KEY_ID", credentials.access_key_id),
        ("AWS_SECRET_ACCESS_KEY", credentials.secret_access_key),
        ("AWS_SECURITY_TOKEN", token.clone()),
        ("AWS_SESSION_TOKEN", token),
    ];
    variables.map(|(name, value)| (name.to_owned(), value))
}
