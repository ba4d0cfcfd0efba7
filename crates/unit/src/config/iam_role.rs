//! `iam_role` and its companions, which the AWS functions need before anything else is evaluated.

use super::{Merge, Options, Section};
use crate::fields::Fields;

#[derive(Clone, Debug)]
pub struct IamRole {
    pub arn: Option<String>,
    pub seconds: Option<u32>,
    pub session_name: Option<String>,
    /// The token, or the path of a file that holds it.
    pub web_identity_token: Option<String>,
    pub is_known: bool,
}

impl Default for IamRole {
    fn default() -> Self {
        Self { arn: None, seconds: None, session_name: None, web_identity_token: None, is_known: true }
    }
}

impl IamRole {
    /// Each setting of this, or else of `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            arn: self.arn.or(other.arn),
            seconds: self.seconds.or(other.seconds),
            session_name: self.session_name.or(other.session_name),
            web_identity_token: self.web_identity_token.or(other.web_identity_token),
            is_known: self.is_known && other.is_known,
        }
    }
}

impl Section for IamRole {
    fn decode(file: &mut Fields) -> Option<Self> {
        Some(Self {
            arn: file.filled("iam_role"),
            seconds: file.optional("iam_assume_role_duration"),
            session_name: file.filled("iam_assume_role_session_name"),
            web_identity_token: file.filled("iam_web_identity_token"),
            is_known: file.origin().unknown.is_none(),
        })
    }

    fn over(self, parent: Self, _: &mut Merge) -> Self {
        self.or(parent)
    }
}

impl Options {
    pub fn role(&self) -> IamRole {
        IamRole {
            arn: self.iam_role.clone(),
            seconds: self.iam_assume_role_duration,
            session_name: self.iam_assume_role_session_name.clone(),
            web_identity_token: self.iam_web_identity_token.clone(),
            ..IamRole::default()
        }
    }
}
