//! What the files of one language in one directory declare, by the address that a reference would use.

use diag::{Diagnostic, Diagnostics, Sources, Span};
use eval::FileKind;
use graph::Graph;
use module::Named;
use paths::AbsPath;
use syntax::{Attribute, Block, Body, Expr, ExprKind, Reference, StepKind};

use crate::language::Language;

pub(crate) struct Declarations {
    language: &'static Language,
    /// Under addresses such as `component.web`, `var.region` and `provider.aws.main`.
    pub(crate) items: Named<Item, String>,
    pub(crate) has_files: bool,
}

pub(crate) enum Item {
    Block(Block),
    Local(Attribute),
}

impl Declarations {
    /// Fails when a file cannot be read or parsed. Other mistakes go to `errors`.
    pub(crate) fn read(
        dir: &AbsPath,
        language: &'static Language,
        sources: &Sources,
        errors: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let is_ours = |name: &str| {
            let stem = name.strip_suffix(".hcl").or(name.strip_suffix(".json"));
            stem.is_some_and(|stem| stem.ends_with(language.suffix)) && !name.starts_with('.')
        };
        let listed = FileKind::within(dir).map_err(|error| module::unreadable(dir, &error))?;
        let mut names: Vec<_> = listed
            .into_iter()
            .filter(|(name, kind)| *kind == FileKind::File && is_ours(name))
            .map(|(name, _)| name)
            .collect();
        names.sort();

        let mut declarations = Self { language, items: Named::default(), has_files: !names.is_empty() };
        let mut unparsed = Diagnostics::default();
        for path in names.iter().map(|name| dir.join(name)) {
            let Some(text) = unparsed.absorb(module::read_text(&path)) else { continue };
            let (body, syntax_errors) = module::parse_by_name(&sources.add(path.as_str(), text), &language.blocks);
            unparsed.extend(syntax_errors);
            language.check(&body, errors);
            body.blocks
                .into_iter()
                .filter(|block| language.is_well_formed(block))
                .for_each(|block| declarations.add(block, errors));
        }
        unparsed.or(declarations)
    }

    fn add(&mut self, block: Block, errors: &mut Diagnostics) {
        let address = match block.kind.text.as_str() {
            "locals" => {
                let locals = block.body.attributes.into_iter();
                return locals
                    .for_each(|local| self.insert(format!("local.{}", local.name.text), Item::Local(local), errors));
            }
            "variable" => format!("var.{}", name(&block)),
            "removed" => format!("removed.{}", self.items.len()),
            kind => block.labels.iter().fold(kind.to_owned(), |address, label| format!("{address}.{}", label.text)),
        };
        self.insert(address, Item::Block(block), errors);
    }

    fn insert(&mut self, address: String, item: Item, errors: &mut Diagnostics) {
        match self.items.get(&address) {
            Some(first) => errors.push(module::duplicate(&format!("`{address}`"), item.span(), first.span())),
            None => drop(self.items.insert(address, item)),
        }
    }

    /// Each with its place in [`items`](Self::items).
    pub(crate) fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (usize, &'a Block)> {
        let blocks = self.items.values().enumerate().filter_map(|(index, item)| Some((index, item.block()?)));
        blocks.filter(move |(_, block)| block.kind.text == kind)
    }

    /// The item that `reference` names, and how many of its steps do that. `None` when its root is of no item.
    pub(crate) fn resolve(&self, reference: &Reference) -> Option<Result<(usize, usize), Diagnostic>> {
        let &(root, length) = self.language.roots.iter().find(|(root, _)| *root == reference.root.text)?;
        let names = reference.steps.iter().take(length).map_while(|step| match &step.kind {
            StepKind::Attribute(name) => Some(name.as_str()),
            _ => None,
        });
        let parts: Vec<&str> = std::iter::once(root).chain(names).collect();
        let address = parts.join(".");
        Some(self.items.get_index_of(&address).map(|index| (index, length)).ok_or_else(|| {
            if parts.len() <= length {
                let form = if length == 1 { "NAME" } else { "TYPE.NAME" };
                return Diagnostic::error(format!("Incomplete reference `{address}`"), reference.span())
                    .help(format!("Write `{root}.{form}`."));
            }
            Diagnostic::error(format!("`{address}` is not declared"), reference.span())
                .suggest(&address, self.items.keys().map(String::as_str))
        }))
    }

    /// The items that `references` name, each with the reference.
    pub(crate) fn named_by<'a>(
        &'a self,
        references: Vec<&'a Reference>,
    ) -> impl Iterator<Item = (usize, &'a Reference)> {
        references.into_iter().filter_map(|reference| Some((self.resolve(reference)?.ok()?.0, reference)))
    }

    /// Which item refers to which. A variable's validations may refer to the variable, so they give no edges.
    pub(crate) fn graph(&self) -> Graph {
        let edges = |(address, item): (&String, &Item)| match address.starts_with("var.") {
            true => Vec::new(),
            false => self.named_by(item.references()).map(|(index, _)| index).collect(),
        };
        Graph::new(self.items.iter().map(edges).collect())
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = &'static str> {
        self.language.roots.iter().map(|&(root, _)| root)
    }
}

impl Item {
    pub(crate) fn block(&self) -> Option<&Block> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }

    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Block(block) => block.header_span(),
            Self::Local(local) => local.name.span,
        }
    }

    /// Those that are evaluated, in nested blocks too.
    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        let block = match self {
            Self::Local(local) => return vec![&local.value],
            Self::Block(block) if block.kind.text == "required_providers" => return Vec::new(),
            Self::Block(block) => block,
        };
        let mut expressions = Vec::new();
        for Attribute { name, value } in &block.body.attributes {
            match (name.text.as_str(), &value.kind) {
                ("type" | "from", _) => {}
                // The keys name the module's slots.
                ("providers", ExprKind::Object(slots)) => expressions.extend(slots.iter().map(|slot| &slot.value)),
                _ => expressions.push(value),
            }
        }
        block.body.blocks.iter().for_each(|nested| nested_expressions(&nested.body, &mut expressions));
        expressions
    }

    pub(crate) fn references(&self) -> Vec<&Reference> {
        self.expressions().into_iter().flat_map(eval::references).collect()
    }
}

fn nested_expressions<'a>(body: &'a Body, expressions: &mut Vec<&'a Expr>) {
    expressions.extend(body.attributes.iter().map(|attribute| &attribute.value));
    body.blocks.iter().for_each(|block| nested_expressions(&block.body, expressions));
}

/// The last label.
pub(crate) fn name(block: &Block) -> &str {
    block.labels.last().map_or("", |label| &label.text)
}

pub(crate) fn argument<'a>(block: &'a Block, name: &str) -> Option<&'a Expr> {
    block.body.attribute(name).map(|attribute| &attribute.value)
}
