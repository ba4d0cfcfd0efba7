use source::Version;

/// Whose files and language a module is read by. TFLint reads the files that Terraform does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Engine {
    #[default]
    OpenTofu,
    Terraform,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenTofu => "OpenTofu",
            Self::Terraform => "Terraform",
        }
    }

    /// The release whose language Terrane knows.
    pub fn version(self) -> Version {
        match self {
            Self::OpenTofu => Version::new(1, 11, 5),
            Self::Terraform => Version::new(1, 15, 5),
        }
    }

    /// The host of a module or provider whose address names none.
    pub fn registry(self) -> &'static str {
        source::default_registry(self == Self::OpenTofu)
    }

    /// Whether a file of this name is part of the module, given a way to tell which other files are there.
    pub fn reads(self, name: &str, exists: impl Fn(&str) -> bool) -> bool {
        let (native, json) = name.strip_suffix(".json").map_or((name, ""), |native| (native, ".json"));
        match (native.rsplit_once('.'), self) {
            _ if name.starts_with('.') => false,
            (Some((stem, "tf")), Self::OpenTofu) => !exists(&format!("{stem}.tofu{json}")),
            (Some((_, "tf")), Self::Terraform) | (Some((_, "tofu")), Self::OpenTofu) => true,
            _ => false,
        }
    }
}
