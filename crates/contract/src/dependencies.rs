//! A unit's dependencies, held against the units and modules that they lead to.

use syntax::ExprKind;
use unit::{Config, Dependency, DependencyPath, STACK_DIR, Target, Unit};
use value::{Type, Value};

use crate::Finding;
use crate::delivery::Delivery;
use crate::finding::Notes;
use crate::outputs::Declared;
use crate::rules::{MISSING_DEPENDENCY, MOCK_SHAPE, UNKNOWN_MOCK, UNUSED_DEPENDENCY};

pub(crate) fn check(unit: &Unit<'_>, config: &Config, declared: &Declared<'_>, notes: &mut Notes) {
    for path in config.ordering.iter().flatten().filter(|path| !path.text.is_empty()) {
        if !config.dir().join(&path.text).as_path().is_dir() {
            missing(config, path, notes);
        }
    }
    let mentioned = (!config.dependencies.is_empty()).then(|| unit.mentioned_dependencies()).flatten();
    let own_file = unit.syntax().map(|body| body.span.file);
    for block in config.dependencies.iter().filter(|block| block.is_enabled()) {
        let (name, span) = (block.name.as_str(), block.origin.span);
        let report = |span: diag::Span, name: &str, finding: Option<Finding>, notes: &mut Notes| {
            if Some(span.file) == own_file {
                notes.findings.extend(finding)
            } else {
                notes.suspect(span, name, finding)
            }
        };
        let is_read = mentioned.as_ref().is_none_or(|names| names.contains(name));
        let unused = (!is_read && block.skip_outputs != Some(true)).then(|| {
            let finding = UNUSED_DEPENDENCY.at(span, format!("Nothing reads the outputs of `{name}`"));
            finding.help("If it is only to run first, set `skip_outputs = true`.")
        });
        report(span, name, unused, notes);

        let outputs = match unit.target(&block.config_path) {
            _ if block.config_path.text.is_empty() => Value::unknown(Type::Dynamic),
            Ok(Target::Unit(producer)) => declared.modules.outputs_of(&producer, declared.request),
            // What is not known may be `enabled`.
            Ok(Target::Missing(_)) if block.origin.unknown.is_none() => {
                missing(config, &block.config_path, notes);
                continue;
            }
            Ok(Target::Stack(_)) => continue,
            _ => Value::unknown(Type::Dynamic),
        };
        if is_read && !outputs.is_known() {
            notes.unchecked.push("The outputs of a dependency, because its module is not known".to_owned());
        }
        for (output, mock) in block.mock_outputs.iter().filter_map(Value::entries).flatten() {
            report(block.mock_span(output), output, judge_mock(block, output, mock, &outputs), notes);
        }
    }
}

fn missing(config: &Config, path: &DependencyPath, notes: &mut Notes) {
    let dir = config.dir().join(&path.text);
    if dir.ancestors().any(|dir| dir.name() == STACK_DIR && !dir.as_path().exists()) {
        return notes.unchecked.push("A dependency, because its stack has not been generated".to_owned());
    }
    let siblings = eval::FileKind::within(&dir.dir()).unwrap_or_default();
    let finding = MISSING_DEPENDENCY.at(path.span, format!("There is no unit at `{}`", path.text));
    let finding = finding.help(format!("From the unit in {}, that is {dir}.", config.dir()));
    notes.findings.push(finding.suggest(dir.name(), siblings.iter().map(|(name, _)| name.as_str())));
}

fn judge_mock(block: &Dependency, name: &str, mock: &Value, outputs: &Value) -> Option<Finding> {
    let (declared, span) = (outputs.entries().filter(|_| block.skip_outputs != Some(true))?, block.mock_span(name));
    let Some(output) = outputs.get(name) else {
        let finding = UNKNOWN_MOCK.at(span, format!("The dependency `{}` has no output `{name}`", block.name));
        let finding = finding.help("Its module declares none of that name, so the mock stands for nothing.");
        return Some(finding.suggest(name, declared.iter().map(|(name, _)| name.as_str())));
    };
    let kind = |ty: &Type| (*ty != Type::Dynamic).then(|| (ty.is_sequence(), ty.is_mapping()));
    let (real, mocked) = (output.shape(), mock.shape());
    (kind(&real)? != kind(&mocked)?).then(|| {
        let finding = MOCK_SHAPE.at(span, format!("The mock of `{name}` has the wrong shape"));
        finding.help(format!("The output is {}, and this is {}.", real.describe(), mocked.describe()))
    })
}

/// Where an input is just an output, its mock must fit the variable too.
pub(crate) fn unfit_mock(config: &Config, delivery: &Delivery<'_>) -> Option<Finding> {
    let ExprKind::Reference(reference) = &delivery.expr?.kind else { return None };
    let ("dependency", [dependency, _, output]) = (reference.root.text.as_str(), &*reference.steps) else {
        return None;
    };
    let (dependency, output) = (dependency.name()?, output.name()?);
    let block =
        config.dependencies.iter().find(|block| block.name == *dependency && block.skip_outputs != Some(true))?;
    let refusal = delivery.of(block.mock_outputs.as_ref()?.get(output)?).err()?.diagnostic;
    let finding = MOCK_SHAPE.at(block.mock_span(output), format!("The mock of `{output}` has the wrong shape"));
    let help = format!("It does not fit the variable `{}`. {}", delivery.variable.name, refusal.help?);
    (refusal.severity == diag::Severity::Error && block.is_enabled()).then(|| finding.help(help))
}
