//! Notes which outputs a run refers to, so that its plan can be judged by what becomes of them.

use value::{Marks, SmolStr, Value};

use super::Target;
use crate::{Dependency, Purpose, Read, Unit, UsedOutput};

impl Unit<'_> {
    /// `steps` lead into `outputs`, which are those of `block`. Without any, all outputs are used.
    pub(super) fn note_use(&self, block: &Dependency, outputs: Option<&Value>, steps: &[&SmolStr]) {
        let (Purpose::Run(_), Some(outputs)) = (self.request.purpose, outputs) else { return };
        let is_unread = !block.is_enabled() || block.skip_outputs == Some(true);
        let units = match (!is_unread).then(|| self.target(&block.config_path)) {
            Some(Ok(Target::Stack(units))) => units.into_iter().map(|(names, file)| (names, file.dir())).collect(),
            Some(Ok(Target::Unit(file))) => vec![(Vec::new(), file.dir())],
            _ => vec![(Vec::new(), self.dir.join(&block.config_path.text))],
        };
        for (names, unit) in units {
            if names.iter().zip(steps).all(|(name, step)| name == step.as_str()) {
                let rest = steps.get(names.len()..).unwrap_or_default();
                let path = names.iter().map(String::as_str).chain(rest.iter().map(|step| step.as_str()));
                let is_mock = is_unread || holds_mock(outputs, path);
                self.record(Read::Output(UsedOutput { unit, name: rest.first().copied().cloned(), is_mock }));
            }
        }
    }
}

fn holds_mock<'p>(mut value: &Value, path: impl Iterator<Item = &'p str>) -> bool {
    for step in path {
        match value.get(step) {
            Some(inner) if !value.marks().contains(Marks::MOCK) => value = inner,
            _ => return value.marks().contains(Marks::MOCK),
        }
    }
    value.deep_marks().contains(Marks::MOCK)
}
