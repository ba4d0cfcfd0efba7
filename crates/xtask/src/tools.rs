//! The programs that the commands drive, and where each comes from.

mod release;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod toolbox;

pub(crate) use self::toolbox::{Toolbox, executable};

pub(crate) const FOR_TESTS: &[Tool<'_>] = &[
    ACTIONLINT,
    GITLAB_CI_LOCAL,
    GIT,
    GNUPG,
    MERCURIAL,
    MINIO,
    OPENSSL,
    TOFU,
    TERRAFORM,
    TERRAGRUNT,
    TFLINT,
    LOCAL_PROVIDER,
    RANDOM_PROVIDER,
    MOTO,
    GCS,
    AZURITE,
    SOPS,
    AGE,
    NODE,
    RSYNC,
    OPENSSH,
    TMUX,
    CHROMIUM,
];

pub(crate) const FOR_LINTS: &[Tool<'_>] = &[ACTIONLINT, BIOME, MACHETE, NODE, SHELLCHECK, TYPESCRIPT];

pub(crate) const GIT: Tool<'_> = Tool { program: "git", version: "2", sources: &[Source::CondaForge("git")] };

const ACTIONLINT: Tool<'_> =
    Tool { program: "actionlint", version: "1.7.12", sources: &[Source::CondaForge("actionlint")] };

/// The newest versions need Node.js 22.
const GITLAB_CI_LOCAL: Tool<'_> =
    Tool { program: "gitlab-ci-local", version: "4.63.0", sources: &[Source::Npm("gitlab-ci-local")] };

const GNUPG: Tool<'_> = Tool { program: "gpg", version: "2", sources: &[Source::CondaForge("gnupg")] };

const MERCURIAL: Tool<'_> = Tool { program: "hg", version: "7.1.2", sources: &[Source::CondaForge("mercurial")] };

const MINIO: Tool<'_> =
    Tool { program: "minio", version: "2025.01.20.14.49.07", sources: &[Source::CondaForge("minio-server")] };

const OPENSSL: Tool<'_> = Tool { program: "openssl", version: "3", sources: &[Source::CondaForge("openssl")] };

pub(crate) const TOFU: Tool<'_> = Tool {
    program: "tofu",
    version: "1.11.5",
    sources: &[
        Source::CondaForge("opentofu"),
        Source::Release("https://github.com/opentofu/opentofu/releases/download/v{version}"),
    ],
};

const TERRAFORM: Tool<'_> = Tool {
    program: "terraform",
    version: "1.15.5",
    sources: &[Source::CondaForge("terraform"), Source::Release("https://releases.hashicorp.com/terraform/{version}")],
};

/// A provider is not on PATH itself: the tests look beside the `bin` of its prefix.
const LOCAL_PROVIDER: Tool<'_> = Tool {
    program: "terraform-provider-local",
    version: "2.9.0",
    sources: &[Source::CondaForge("terraform-provider-local")],
};

const RANDOM_PROVIDER: Tool<'_> = Tool {
    program: "terraform-provider-random",
    version: "3.9.0",
    sources: &[Source::CondaForge("terraform-provider-random")],
};

pub(crate) const TERRAGRUNT: Tool<'_> =
    Tool { program: "terragrunt", version: "1.0.6", sources: &[Source::CondaForge("terragrunt")] };

pub(crate) const TFLINT: Tool<'_> =
    Tool { program: "tflint", version: "0.62.1", sources: &[Source::CondaForge("tflint")] };

const MOTO: Tool<'_> = Tool { program: "moto_server", version: "5.2.7", sources: &[Source::PyPi("moto[server]")] };

const GCS: Tool<'_> =
    Tool { program: "gcp-storage-emulator", version: "2026.7.19", sources: &[Source::PyPi("gcp-storage-emulator")] };

const AZURITE: Tool<'_> = Tool { program: "azurite-blob", version: "3.35.0", sources: &[Source::Npm("azurite")] };

const SOPS: Tool<'_> = Tool { program: "sops", version: "3.13.1", sources: &[Source::CondaForge("go-sops")] };

const AGE: Tool<'_> = Tool { program: "age-keygen", version: "1.3.1", sources: &[Source::CondaForge("age")] };

const NODE: Tool<'_> = Tool { program: "node", version: "22", sources: &[Source::CondaForge("nodejs")] };

/// For gitlab-ci-local.
const RSYNC: Tool<'_> = Tool { program: "rsync", version: "3", sources: &[Source::CondaForge("rsync")] };

const OPENSSH: Tool<'_> = Tool { program: "ssh-keygen", version: "10", sources: &[Source::CondaForge("openssh")] };

const TMUX: Tool<'_> = Tool { program: "tmux", version: "3", sources: &[Source::CondaForge("tmux")] };

/// conda-forge has no build of it.
const CHROMIUM: Tool<'_> = Tool {
    program: "chromium",
    version: "any",
    sources: &[
        Source::OtherName("chromium-browser"),
        Source::OtherName("google-chrome"),
        Source::OtherName("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        Source::Apt("chromium"),
    ],
};

const BIOME: Tool<'_> = Tool { program: "biome", version: "2.2.4", sources: &[Source::Npm("@biomejs/biome")] };

const TYPESCRIPT: Tool<'_> = Tool { program: "tsc", version: "5.9.2", sources: &[Source::Npm("typescript")] };

const MACHETE: Tool<'_> =
    Tool { program: "cargo-machete", version: "0.9.1", sources: &[Source::CondaForge("cargo-machete")] };

const SHELLCHECK: Tool<'_> =
    Tool { program: "shellcheck", version: "0.11.0", sources: &[Source::CondaForge("shellcheck")] };

/// With the source of the standard library, which can be built for any target.
pub(crate) const RUST: Tool<'_> =
    Tool { program: "rustc", version: env!("CARGO_PKG_RUST_VERSION"), sources: &[Source::CondaForge("rust rust-src")] };

/// A C compiler that has the headers of every target.
pub(crate) const ZIG: Tool<'_> = Tool { program: "zig", version: "0.15.2", sources: &[Source::CondaForge("zig")] };

const MICROMAMBA: Tool<'_> = Tool {
    program: "micromamba",
    version: "2.9.0",
    sources: &[Source::Binary("https://github.com/mamba-org/micromamba-releases/releases/download/{version}-0")],
};

pub(crate) struct Tool<'a> {
    pub(crate) program: &'a str,
    /// The one to install. A program that is already on PATH is used whatever its version.
    pub(crate) version: &'a str,
    /// Tried in order.
    pub(crate) sources: &'a [Source<'a>],
}

pub(crate) enum Source<'a> {
    /// The names of packages, separated by spaces.
    CondaForge(&'a str),
    PyPi(&'a str),
    Npm(&'a str),
    /// A Debian package, which takes root.
    Apt(&'a str),
    /// A program that the system already has: its name on PATH, or its absolute path.
    OtherName(&'a str),
    /// The address of the folder that holds the maker's archives and their checksums.
    Release(&'a str),
    /// The address of the folder that holds the program itself for each system, and a checksum beside each.
    Binary(&'a str),
}
