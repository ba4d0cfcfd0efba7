use paths::AbsPath;

use crate::Error;

/// How one command ended in one unit.
#[derive(Debug)]
pub enum Outcome {
    Succeeded {
        /// `-detailed-exitcode` reported changes.
        has_changes: bool,
        /// The `retry` block that allowed a further attempt, if one was needed.
        retried: Option<String>,
    },
    /// The command failed, and the `ignore` block of this name matched.
    Ignored {
        block: String,
    },
    /// An `exclude` block with `no_run` kept the engine from running.
    Excluded,
    Failed(Error),
}

impl Outcome {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Succeeded { has_changes: true, .. } => 2,
            Self::Succeeded { .. } | Self::Ignored { .. } | Self::Excluded => 0,
            Self::Failed(error) => error.exit_code(),
        }
    }
}

/// What `info print` shows.
#[derive(Clone, Debug)]
pub struct Info {
    pub download_dir: AbsPath,
    pub iam_role: Option<String>,
    pub engine: String,
    pub working_dir: AbsPath,
}
