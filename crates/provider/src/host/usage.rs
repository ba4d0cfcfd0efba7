//! Which types the engine may ask about. Any word in the modules or in a saved plan counts, whatever it is there, so
//! that no kind of block can be overlooked.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::OnceLock;

use paths::AbsPath;

use crate::Doubt;
use crate::requirements::Requirements;

/// Reads the resource types in a state, or gives `None` where it cannot. It is called when the engine first asks for a
/// large schema. By then the engine holds the state's lock, so that both see the same state.
pub type StateTypes = Box<dyn Fn() -> Option<Vec<String>> + Send + Sync>;

pub(super) struct Usage {
    pub requirements: Requirements,
    plan: Option<SavedPlan>,
    state_types: Option<StateTypes>,
    words: OnceLock<Option<Words>>,
}

type Words = HashSet<String>;

/// The words in a plan file, which holds the states and the modules that it was made from.
pub(super) struct SavedPlan(Words);

impl Usage {
    pub(super) fn new(requirements: Requirements, plan: Option<SavedPlan>, state_types: Option<StateTypes>) -> Self {
        Self { requirements, plan, state_types, words: OnceLock::new() }
    }

    /// `None` when any type might be used.
    pub(super) fn words(&self) -> Option<&Words> {
        let read = || {
            let mut words = Words::from_iter(self.state_types.as_ref()?()?);
            words.extend(self.plan.iter().flat_map(|plan| plan.0.iter().cloned()));
            for module in &self.requirements.modules {
                // A label may spell its type with escapes.
                words.extend(module.resources.keys().map(|resource| resource.ty.to_string()));
                module.files.iter().for_each(|file| add_words(file.source.text.as_bytes(), &mut words));
            }
            Some(words)
        };
        self.words.get_or_init(read).as_ref()
    }
}

impl SavedPlan {
    pub(super) fn read(path: &AbsPath) -> Result<Self, Doubt> {
        let read = || -> Result<Self, Doubt> {
            let (mut archive, mut words) = (zip::ZipArchive::new(BufReader::new(File::open(path)?))?, Words::new());
            for index in 0..archive.len() {
                for line in BufReader::new(archive.by_index(index)?).split(b'\n') {
                    add_words(&line?, &mut words);
                }
            }
            Ok(Self(words))
        };
        read().map_err(|cause| format!("{path} is encrypted, or no plan: {cause}").into())
    }

    pub(super) fn has_local_exec(&self) -> bool {
        self.0.contains("local-exec")
    }
}

fn add_words(text: &[u8], words: &mut Words) {
    let all = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_' && byte != b'-');
    for word in all.filter(|word| word.first().is_some_and(u8::is_ascii_alphabetic)).flat_map(str::from_utf8) {
        if !words.contains(word) {
            words.insert(word.to_owned());
        }
    }
}
