//! The faults in a unit's module tree.

use diag::{Diagnostic, Severity};
use module::{Origin, Root, Target};
use source::ModuleSource;

use crate::Modules;
use crate::finding::Notes;
use crate::modules::Assembly;
use crate::rules::INVALID_MODULE;

impl Modules<'_> {
    /// Unless the assembly `is_whole`, a name that it lacks may be in a file that is not known.
    pub(crate) fn check_tree(&self, assembly: &Assembly, is_whole: bool) -> Notes {
        let mut notes = Notes::default();
        let is_remote = |source: &Option<ModuleSource>| !matches!(source, None | Some(ModuleSource::Local(_)));
        let has_gaps = assembly.tree.nodes().iter().flat_map(|node| node.calls()).any(|(_, it)| it.node().is_none());
        let fetched = (has_gaps && is_whole).then(|| self.packages.tree(for_any_unit(assembly)).ok()).flatten();
        let tree = fetched.as_ref().unwrap_or(&assembly.tree);
        let faults = if is_whole {
            module::validate(self.loader, tree).diagnostics
        } else {
            assembly.module().syntax_errors.clone()
        };

        let mut excused: Vec<&Diagnostic> = Vec::new();
        for (call, child) in tree.nodes().into_iter().flat_map(|node| node.calls()).filter(|_| is_whole) {
            let file = call.block.header_span().file;
            // The directory that such a call names may be copied from the unit's.
            let is_laid_over = tree.root.extra_files.iter().any(|extra| extra.source.id == file);
            let reason = match &child.target {
                Target::Loaded(_) => continue,
                Target::Undecided(_) => "its source depends on a variable",
                Target::Failed(errors) if is_remote(&child.source) || is_laid_over && child.source.is_some() => {
                    excused.extend(errors.iter());
                    "it cannot be fetched"
                }
                Target::Failed(_) => continue,
                Target::NotLoaded => "it is not installed",
            };
            notes.unchecked.push(format!("A module that its module calls, because {reason}"));
        }
        for mut fault in faults.into_iter().filter(|fault| !excused.contains(&fault)) {
            if let Some((span, generated)) = fault.span.and_then(|span| Some((span, assembly.generated_at(span)?))) {
                if generated.is_sketch {
                    continue;
                }
                let (name, line) = (generated.file.path.name(), generated.file.source.position(span.start).line);
                let help = fault.help.take().unwrap_or_default();
                fault.help = Some(format!("In line {line} of the text for `{name}`. {help}").trim_end().to_owned());
            }
            // The unit's directory, a hook or the machine that runs it may have the file.
            if fault.help.as_ref().is_some_and(|help| help.contains("There is no file")) {
                fault.severity = Severity::Warning;
            }
            assembly.relocate(&mut fault);
            notes.findings.push(INVALID_MODULE.adopt(fault));
        }
        notes
    }
}

/// The root with each variable unknown, since the units that share the tree may each set it otherwise.
fn for_any_unit(assembly: &Assembly) -> Root {
    let mut root = assembly.tree.root.clone();
    for variable in assembly.module().variables.values() {
        root.values.set(variable.name.clone(), variable.unknown(), Origin::Written(variable.block.header_span()));
    }
    root
}
