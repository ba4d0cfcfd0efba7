//! Functions that need credentials.

use eval::Files;
use eval::function::{Error, Result};
use value::{Marks, Value};

use super::Caller;
use crate::{AwsFact, IamRole, Purpose, Read, Request};

eval::functions! {
    pub(super) static FUNCTIONS for Caller<'_>;

    /// The number of the AWS account, under the unit's `iam_role`.
    #[effect(Volatile)]
    fn get_aws_account_id(&caller) -> Result<Value> {
        caller.ask_aws(AwsFact::AccountId)
    }

    /// The alias of the AWS account, or `""` if it has none.
    #[effect(Volatile)]
    fn get_aws_account_alias(&caller) -> Result<Value> {
        caller.ask_aws(AwsFact::AccountAlias)
    }

    /// The ARN of the AWS identity, under the unit's `iam_role`.
    #[effect(Volatile)]
    fn get_aws_caller_identity_arn(&caller) -> Result<Value> {
        caller.ask_aws(AwsFact::Arn)
    }

    /// The user ID of the AWS identity, under the unit's `iam_role`.
    #[effect(Volatile)]
    fn get_aws_caller_identity_user_id(&caller) -> Result<Value> {
        caller.ask_aws(AwsFact::UserId)
    }

    /// The text of a file that sops has encrypted, as a sensitive value. The `sops` program decrypts each file once,
    /// in the format that its extension names.
    #[effect(Volatile)]
    fn sops_decrypt_file(&caller, path: &str) -> Result<Value> {
        let (unit, path) = (caller.unit, caller.unit.dir.join(path));
        let bytes = caller.scope.read(&path).map_err(|error| Error::argument(0, format!("cannot read {path}: {error}")))?;
        unit.record(Read::Program);
        let text = unit.request.programs.decrypt(&path, &bytes, unit.request.environment).map_err(Error::new)?;
        Ok(text.with_marks(Marks::SENSITIVE))
    }
}

impl Caller<'_> {
    fn ask_aws(&self, fact: AwsFact) -> Result<Value> {
        let (unit, request) = (self.unit, self.unit.request);
        unit.record(Read::Request);
        // The role may itself be made from such a fact, so it is found in an evaluation of its own that has none.
        let role = if request.precedes_role {
            IamRole::default()
        } else {
            let request = Request { purpose: Purpose::Survey, precedes_role: true, ..request };
            unit.repository.unit(&unit.root().path, request).iam_role()?
        };
        if !role.is_known {
            return Err(Error::new("it runs under `iam_role`, which therefore cannot use a dependency's outputs"));
        }
        request.programs.ask_aws(fact, &role, request.environment).map_err(Error::new)
    }
}
