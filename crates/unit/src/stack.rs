//! Stack files: the units and stacks that one declares.

mod files;
mod partial;
mod provenance;
mod scope;

use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use paths::AbsPath;
use syntax::{Attribute, Block};
use value::Value;

pub use self::files::GeneratedFile;
pub(crate) use self::provenance::Provenance;
use self::scope::StackScope;
use crate::fields::{Field, Fields, Mapping};
use crate::file::{ConfigFile, FileRole};
use crate::nested::Reason;
use crate::{STACK_AUTOINCLUDE_FILE, STACK_DIR, STACK_FILE, UNIT_FILE, Unit};

#[derive(Clone)]
pub struct Stack {
    /// An object.
    pub locals: Value,
    pub components: Vec<Component>,
}

/// A `unit` or `stack` block.
#[derive(Clone)]
pub struct Component {
    pub kind: ComponentKind,
    pub name: String,
    pub source: String,
    /// As written.
    pub path: String,
    /// Where it is generated.
    pub dir: AbsPath,
    /// An object or a map.
    pub values: Option<Value>,
    pub no_dot_terragrunt_stack: Option<bool>,
    pub no_validation: Option<bool>,
    pub span: Span,
    declaration: Declaration,
}

/// A file, and the place of a block in it.
#[derive(Clone)]
struct Declaration(Arc<ConfigFile>, usize);

const ATTRIBUTES: [&str; 7] =
    ["source", "path", "values", "no_dot_terragrunt_stack", "no_validation", "update_source_with_cas", "mutable"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComponentKind {
    Unit,
    Stack,
}

impl ComponentKind {
    pub fn block_name(self) -> &'static str {
        match self {
            Self::Unit => "unit",
            Self::Stack => "stack",
        }
    }

    /// The file that a component of this kind must have.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Unit => UNIT_FILE,
            Self::Stack => STACK_FILE,
        }
    }
}

impl Unit<'_> {
    /// What this file declares, when it is a stack file.
    pub fn stack(&self) -> Result<Stack, Diagnostics> {
        let own = self.own()?;
        own.file.syntax_errors.clone().or(())?;
        let mut errors = own.file.shape_errors.clone();
        self.evaluate_locals_in_order();
        let locals = errors.absorb(self.scope(own).all_locals()).into();

        let mut fields = Fields::of_file(self.scope(own), &mut errors);
        let included = fields.blocks("include", |block| {
            let (path, span) = (block.required::<String>("path"), block.span("path"));
            block.finish();
            block
                .is_sound()
                .then(|| block.errors.absorb(self.open(&self.dir.join(&path), FileRole::Stack, Some(span))))?
        });
        let written: Vec<_> = std::iter::once(own.file.clone()).chain(included.into_iter().flatten()).collect();
        let mut components = self.components_in(&written, &mut fields);
        let injected = self.dir.join(STACK_AUTOINCLUDE_FILE);
        if self.probe(&injected).is_some() {
            let file = fields.errors.absorb(self.open(&injected, FileRole::Stack, None));
            let injected = self.components_in(file.as_slice(), &mut fields);
            components.retain(|old| injected.iter().all(|new| (new.kind, &new.name) != (old.kind, &old.name)));
            components.extend(injected);
        }
        let scope = StackScope::new(self.scope(own), &components);
        let values: Vec<_> =
            components.iter().map(|component| component.evaluate_values(&scope, &mut fields)).collect();
        components.iter_mut().zip(values).for_each(|(component, values)| component.values = values);
        errors.extend(clashes(&components));
        if components.is_empty() && !errors.has_errors() {
            errors.push(Diagnostic::error(format!("{} declares no unit and no stack", self.path), None));
        }
        self.conclude(errors, Stack { locals, components })
    }

    /// The `unit` and `stack` blocks of `files`, as yet without their values.
    fn components_in(&self, files: &[Arc<ConfigFile>], fields: &mut Fields) -> Vec<Component> {
        let mut components = Vec::new();
        for file in files {
            fields.errors.extend(file.errors().iter().cloned());
            for (index, block) in file.body.blocks.iter().enumerate() {
                let kind = match block.kind.text.as_str() {
                    "unit" => ComponentKind::Unit,
                    "stack" => ComponentKind::Stack,
                    other @ ("locals" | "include") if file.path != self.path => {
                        let summary = format!("An included stack file cannot have `{other}`");
                        fields.errors.push(Diagnostic::error(summary, block.header_span()));
                        continue;
                    }
                    _ => continue,
                };
                // Terragrunt passes over these in silence, so repositories have them.
                for Attribute { name, .. } in &block.body.attributes {
                    if !ATTRIBUTES.contains(&name.text.as_str()) {
                        let summary = format!("`{}` has no attribute `{}`", kind.block_name(), name.text);
                        self.warn(Diagnostic::warning(summary, name.span).suggest(&name.text, ATTRIBUTES));
                    }
                }
                let decode = |block: &mut Fields| Component::decode(block, kind, Declaration(file.clone(), index));
                components.push(fields.decode_block(block, decode));
            }
        }
        components
    }

    /// The generated units of the stack file at `path` and of the stacks within it, each under its names.
    pub(crate) fn units_of_stack(
        &self,
        path: &AbsPath,
        span: Span,
    ) -> Result<Vec<(Vec<String>, AbsPath)>, Diagnostics> {
        let list = |file: &Unit| {
            let mut units = Vec::new();
            for component in file.stack()?.components {
                let config = component.dir.join(component.kind.file_name());
                let found = match component.kind {
                    _ if file.probe(&config).is_none() => continue,
                    ComponentKind::Unit => vec![(Vec::new(), config)],
                    ComponentKind::Stack => file.units_of_stack(&config, component.span)?,
                };
                units.extend(
                    found.into_iter().map(|(names, unit)| ([vec![component.name.clone()], names].concat(), unit)),
                );
            }
            Ok(units)
        };
        self.nest(path, Reason::Dependency, span, list)?.0
    }
}

impl Component {
    fn decode(block: &mut Fields, kind: ComponentKind, declaration: Declaration) -> Self {
        let stack_dir = &block.scope.unit.dir;
        let mut text = |name| {
            let text: String = block.required(name);
            if text.trim().is_empty() && block.is_sound() {
                block.reject(name, "It cannot be empty.");
            }
            text
        };
        let (source, path) = (text("source"), text("path"));
        let no_dot_terragrunt_stack = block.optional("no_dot_terragrunt_stack");
        let base = if no_dot_terragrunt_stack == Some(true) { stack_dir.clone() } else { stack_dir.join(STACK_DIR) };
        let dir = base.join(&path);
        if std::path::Path::new(&path).is_absolute() || !dir.is_within(&base) {
            block.reject("path", "It must be relative, and may not lead out of the stack's directory.");
        }
        // These steer Terragrunt's own store.
        block.optional::<bool>("update_source_with_cas");
        block.optional::<bool>("mutable");
        Self {
            kind,
            name: block.label(),
            source,
            path,
            dir,
            values: None,
            no_dot_terragrunt_stack,
            no_validation: block.optional("no_validation"),
            span: block.origin().span,
            declaration,
        }
    }

    fn block(&self) -> &Block {
        &self.declaration.0.body.blocks[self.declaration.1]
    }

    fn evaluate_values(&self, scope: &StackScope, file: &mut Fields) -> Option<Value> {
        let attribute = self.block().body.attribute("values")?;
        let marks = scope.file.restored_marks(&self.declaration.0.provenance, attribute);
        let values = file.errors.absorb(eval::evaluate(&attribute.value, scope))?.with_marks(marks);
        let convert = |block: &mut Fields| block.convert("values", &values).map(|Mapping(values)| values);
        if values.is_null() { None } else { file.decode_block(self.block(), convert) }
    }

    fn render(&self) -> Value {
        let always = [("name", &self.name), ("source", &self.source), ("path", &self.path)];
        let when_set = [
            ("values", self.values.clone()),
            ("no_dot_terragrunt_stack", self.no_dot_terragrunt_stack.map(Value::from)),
            ("no_validation", self.no_validation.map(Value::from)),
        ];
        let when_set = when_set.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Value::object(always.map(|(name, text)| (name, text.render())).into_iter().chain(when_set))
    }
}

impl Stack {
    /// As `read_terragrunt_config` gives it.
    pub(crate) fn render(&self) -> Value {
        let blocks = [ComponentKind::Unit, ComponentKind::Stack].into_iter().filter_map(|kind| {
            let mut of_kind = self.components.iter().filter(|component| component.kind == kind).peekable();
            of_kind.peek()?;
            Some((
                kind.block_name(),
                Value::object(of_kind.map(|component| (component.name.as_str(), component.render()))),
            ))
        });
        Value::object(blocks.chain([("local", self.locals.plain())]))
    }
}

/// Two components of one kind can share neither a name nor a directory.
fn clashes(components: &[Component]) -> impl Iterator<Item = Diagnostic> {
    let mut seen = rustc_hash::FxHashMap::default();
    let keys = components.iter().flat_map(|it| [(it, "name", it.name.as_str()), (it, "path", it.dir.as_str())]);
    keys.filter(|(component, ..)| !component.path.is_empty()).filter_map(move |(component, what, key)| {
        let kind = component.kind.block_name();
        let first = seen.insert((kind, what, key), component.span)?;
        let error = Diagnostic::error(format!("Two `{kind}` blocks have the same {what}"), component.span);
        Some(error.related(first, "the other one"))
    })
}
