//! Loading a stack: its files, the stacks embedded in it, and the module tree of each component.

use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use module::{Calls, Engine, Loader, Locator, Named, Request, RequiredProvider, Root, Tree};
use paths::AbsPath;
use rustc_hash::FxHashMap;
use source::ModuleSource;
use syntax::{Block, ExprKind, Reference};

use crate::declarations::{Declarations, argument};
use crate::language::{COMPONENTS, DEPLOYMENTS};

/// Terraform's own limit on embedded stacks within one another.
const MAX_DEPTH: usize = 20;

pub struct Stack {
    pub(crate) dir: AbsPath,
    pub(crate) declarations: Declarations,
    /// Only the outermost stack has any.
    pub(crate) deployments: Option<Declarations>,
    pub(crate) required_providers: Named<RequiredProvider>,
    /// What each `component`, `stack` and `removed` block leads to, by its place among the declarations. One that
    /// could not be loaded has no entry, and an error.
    pub(crate) targets: FxHashMap<usize, Target>,
    /// What was found wrong while loading.
    pub(crate) diagnostics: Diagnostics,
}

pub(crate) enum Target {
    Module(Arc<Tree>),
    Stack(Arc<Stack>),
}

impl Stack {
    /// Fails only when the stack's own files cannot be read or parsed. [`validate`](Self::validate) tells the rest.
    pub fn load(dir: &AbsPath, loader: &Loader, locator: &dyn Locator) -> Result<Self, Diagnostics> {
        let mut loading = Loading { loader, locator, trees: FxHashMap::default(), stacks: FxHashMap::default() };
        let mut stack = loading.stack(dir, None, 0)?;
        stack.deployments = Some(Declarations::read(dir, &DEPLOYMENTS, loader.sources(), &mut stack.diagnostics)?);
        Ok(stack)
    }

    /// The `component` block of this name, and its place among the declarations.
    pub(crate) fn component(&self, name: &str) -> Option<(usize, &Block)> {
        let (index, _, item) = self.declarations.items.get_full(&format!("component.{name}"))?;
        Some((index, item.block()?))
    }

    pub(crate) fn tree(&self, index: usize) -> Option<&Tree> {
        if let Target::Module(tree) = self.targets.get(&index)? { Some(tree) } else { None }
    }

    pub(crate) fn embedded(&self, index: usize) -> Option<&Stack> {
        if let Target::Stack(stack) = self.targets.get(&index)? { Some(stack) } else { None }
    }
}

/// Whatever several blocks name is loaded once.
struct Loading<'a> {
    loader: &'a Loader,
    locator: &'a dyn Locator,
    trees: FxHashMap<AbsPath, Result<Arc<Tree>, Diagnostics>>,
    stacks: FxHashMap<(AbsPath, usize), Result<Arc<Stack>, Diagnostics>>,
}

impl Loading<'_> {
    fn stack(&mut self, dir: &AbsPath, wanted_at: Option<Span>, depth: usize) -> Result<Stack, Diagnostics> {
        let mut diagnostics = Diagnostics::default();
        let declarations = Declarations::read(dir, &COMPONENTS, self.loader.sources(), &mut diagnostics)?;
        if !declarations.has_files {
            let error = Diagnostic::error(format!("There is no stack in {dir}"), wanted_at);
            return Err(error.help("A stack is a directory with `*.tfcomponent.hcl` files.").into());
        }
        let entries = declarations.blocks("required_providers").flat_map(|(_, block)| &block.body.attributes);
        let required_providers =
            entries.map(|entry| (entry.name.text.clone(), RequiredProvider::decode(entry, &mut diagnostics))).collect();
        let mut targets = FxHashMap::default();
        for (index, block) in ["component", "stack", "removed"].into_iter().flat_map(|kind| declarations.blocks(kind)) {
            targets.extend(diagnostics.absorb(self.target(block, dir, depth)).flatten().map(|target| (index, target)));
        }
        Ok(Stack { dir: dir.clone(), declarations, deployments: None, required_providers, targets, diagnostics })
    }

    /// `None` when the block has no `source`, which is reported already.
    fn target(&mut self, block: &Block, from: &AbsPath, depth: usize) -> Result<Option<Target>, Diagnostics> {
        let Some((dir, span)) = self.locate(block, from)? else { return Ok(None) };
        if !calls_stack(block) {
            let load = |dir: &AbsPath| {
                self.loader.tree(Root::new(dir.clone(), Engine::Terraform), Calls::All(self.locator)).map(Arc::new)
            };
            return self.trees.entry(dir).or_insert_with_key(load).clone().map(|tree| Some(Target::Module(tree)));
        }
        if depth == MAX_DEPTH {
            let error = Diagnostic::error(format!("Stacks are embedded more than {MAX_DEPTH} deep"), span);
            return Err(error.help("Does a stack embed itself?").into());
        }
        let key = (dir, depth + 1);
        if !self.stacks.contains_key(&key) {
            let stack = self.stack(&key.0, Some(span), depth + 1).map(Arc::new);
            self.stacks.insert(key.clone(), stack);
        }
        self.stacks[&key].clone().map(|stack| Some(Target::Stack(stack)))
    }

    fn locate(&self, block: &Block, from: &AbsPath) -> Result<Option<(AbsPath, Span)>, Diagnostics> {
        let Some((address, span)) = literal(block, "source")? else { return Ok(None) };
        let source = ModuleSource::parse(address)
            .map_err(|error| Diagnostic::error("Invalid `source`", span).help(eval::sentence(error)))?;
        let version = match (&source, literal(block, "version")?) {
            (ModuleSource::Registry(_), Some((text, span))) => Some(module::parse_constraint(text, span)?),
            (ModuleSource::Registry(_), None) => {
                return Err(Diagnostic::error("A source in a registry needs a `version`", span).into());
            }
            (_, Some((_, span))) => {
                return Err(Diagnostic::error("Only a source in a registry takes a `version`", span).into());
            }
            (_, None) => None,
        };
        let dir = match &source {
            ModuleSource::Local(path) => Some(from.join(path)).filter(|dir| dir.as_path().is_dir()),
            _ => {
                let request = Request {
                    key: "",
                    caller_dir: from,
                    source: &source,
                    version: version.as_ref(),
                    engine: Engine::Terraform,
                    span,
                };
                self.locator.locate(&request)?.map(|located| located.dir)
            }
        };
        dir.map(|dir| Some((dir, span))).ok_or_else(|| Diagnostic::error(format!("Cannot find {source}"), span).into())
    }
}

/// Whether the block's source is a stack, and not a module.
pub(crate) fn calls_stack(block: &Block) -> bool {
    match removed_address(block) {
        Some(from) => {
            !from.steps.iter().any(|step| step.name().is_some_and(|name| name == "component"))
                && from.root.text == "stack"
        }
        None => block.kind.text == "stack",
    }
}

/// The static start of a `removed` block's `from`.
pub(crate) fn removed_address(block: &Block) -> Option<&Reference> {
    let from = argument(block, "from")?;
    let base = if let ExprKind::Traversal(traversal) = &from.kind { &traversal.base } else { from };
    if let ExprKind::Reference(reference) = &base.kind { Some(reference) } else { None }
}

fn literal<'a>(block: &'a Block, name: &str) -> Result<Option<(&'a str, Span)>, Diagnostic> {
    let text = |expr: &'a syntax::Expr| match &expr.kind {
        ExprKind::String(text) => Ok((text.as_str(), expr.span)),
        _ => Err(Diagnostic::error(format!("`{name}` must be plain text in quotes"), expr.span)),
    };
    argument(block, name).map(text).transpose()
}
