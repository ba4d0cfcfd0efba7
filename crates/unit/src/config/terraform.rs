//! The `terraform` block: where the module comes from, and what runs around the engine.

use std::collections::BTreeMap;

use value::Value;

use super::{Merge, Origin, Section, by_name, merge_by_name, named, render};
use crate::fields::{Field, Fields};
use crate::scope::Stage;

#[derive(Clone, Debug, Default)]
pub struct Terraform {
    pub source: Option<ModuleSource>,
    pub include_in_copy: Option<Vec<String>>,
    pub exclude_from_copy: Option<Vec<String>>,
    pub copy_terraform_lock_file: Option<bool>,
    pub update_source_with_cas: Option<bool>,
    pub mutable: Option<bool>,
    pub extra_arguments: Vec<ExtraArguments>,
    pub before_hooks: Vec<Hook>,
    pub after_hooks: Vec<Hook>,
    pub error_hooks: Vec<Hook>,
    pub origin: Origin,
}

/// `terraform.source`, as written.
#[derive(Clone, Debug)]
pub struct ModuleSource {
    pub address: String,
    /// Its span is the attribute's expression.
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct ExtraArguments {
    pub name: String,
    pub commands: Vec<String>,
    pub arguments: Option<Vec<String>>,
    pub required_var_files: Option<Vec<String>>,
    pub optional_var_files: Option<Vec<String>>,
    pub env_vars: Option<BTreeMap<String, String>>,
    pub origin: Origin,
}

/// A `before_hook`, `after_hook` or `error_hook`.
#[derive(Clone, Debug, Default)]
pub struct Hook {
    pub name: String,
    pub commands: Vec<String>,
    /// The program and its arguments. Never empty.
    pub execute: Vec<String>,
    pub working_dir: Option<String>,
    pub suppress_stdout: Option<bool>,
    /// `if`. An error hook has none.
    pub condition: Option<bool>,
    /// An error hook has none.
    pub run_on_error: Option<bool>,
    /// Only an error hook has any.
    pub on_errors: Vec<String>,
    pub origin: Origin,
}

named!(ExtraArguments, Hook);

impl Section for Terraform {
    const STAGE: Stage = Stage::Payload;

    fn decode(file: &mut Fields) -> Option<Self> {
        file.block("terraform", |block| Self {
            source: ModuleSource::within(block),
            include_in_copy: block.optional("include_in_copy"),
            exclude_from_copy: block.optional("exclude_from_copy"),
            copy_terraform_lock_file: block.optional("copy_terraform_lock_file"),
            update_source_with_cas: block.optional("update_source_with_cas"),
            mutable: block.optional("mutable"),
            extra_arguments: block.blocks("extra_arguments", ExtraArguments::decode),
            before_hooks: block.blocks("before_hook", Hook::decode),
            after_hooks: block.blocks("after_hook", Hook::decode),
            error_hooks: block.blocks("error_hook", Hook::decode_for_errors),
            origin: block.finish(),
        })
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        // In a shallow merge Terragrunt drops the child's patterns, and repositories have come to rely on that.
        let patterns = |child: Option<Vec<String>>, parent: Option<Vec<String>>| match child {
            Some(child) if merge.deep => Some([child, parent.unwrap_or_default()].concat()),
            _ => parent,
        };
        Self {
            source: self.source.or(parent.source),
            include_in_copy: patterns(self.include_in_copy, parent.include_in_copy),
            exclude_from_copy: patterns(self.exclude_from_copy, parent.exclude_from_copy),
            copy_terraform_lock_file: self.copy_terraform_lock_file.or(parent.copy_terraform_lock_file),
            extra_arguments: merge_by_name(self.extra_arguments, parent.extra_arguments, |child, _| child),
            before_hooks: merge_by_name(self.before_hooks, parent.before_hooks, |child, _| child),
            after_hooks: merge_by_name(self.after_hooks, parent.after_hooks, |child, _| child),
            error_hooks: merge_by_name(self.error_hooks, parent.error_hooks, |child, _| child),
            origin: self.origin,
            ..parent
        }
    }
}

impl Terraform {
    pub(crate) fn render(&self) -> Value {
        let always = [
            ("source", self.source.as_ref().map_or_else(|| None::<String>.render(), ModuleSource::render)),
            ("include_in_copy", self.include_in_copy.render()),
            ("exclude_from_copy", self.exclude_from_copy.render()),
            ("copy_terraform_lock_file", self.copy_terraform_lock_file.render()),
            ("extra_arguments", by_name(&self.extra_arguments, ExtraArguments::render)),
            ("before_hook", by_name(&self.before_hooks, Hook::render)),
            ("after_hook", by_name(&self.after_hooks, Hook::render)),
            ("error_hook", by_name(&self.error_hooks, Hook::render_for_errors)),
        ];
        let when_set = [("update_source_with_cas", self.update_source_with_cas), ("mutable", self.mutable)];
        Value::object(
            always.into_iter().chain(when_set.into_iter().filter_map(|(name, set)| Some((name, set?.into())))),
        )
    }
}

impl ModuleSource {
    /// Must be read first, so that the origin holds nothing of the other attributes.
    fn within(terraform: &mut Fields) -> Option<Self> {
        let address = terraform.optional("source");
        let origin = Origin { span: terraform.span("source"), ..terraform.origin() };
        address.or(origin.unknown.map(|_| String::new())).map(|address| Self { address, origin })
    }

    fn render(&self) -> Value {
        self.origin.trace(self.address.render())
    }
}

impl Section for ModuleSource {
    fn decode(file: &mut Fields) -> Option<Self> {
        file.block("terraform", Self::within)?
    }

    fn over(self, _: Self, _: &mut Merge) -> Self {
        self
    }
}

impl ExtraArguments {
    fn decode(block: &mut Fields) -> Self {
        Self {
            name: block.label(),
            commands: block.required("commands"),
            arguments: block.optional("arguments"),
            required_var_files: block.optional("required_var_files"),
            optional_var_files: block.optional("optional_var_files"),
            env_vars: block.optional("env_vars"),
            origin: block.finish(),
        }
    }

    fn render(&self) -> Value {
        self.origin.trace(render! {
            "name": self.name,
            "commands": self.commands,
            "arguments": self.arguments,
            "required_var_files": self.required_var_files,
            "optional_var_files": self.optional_var_files,
            "env_vars": self.env_vars,
        })
    }
}

impl Hook {
    fn decode(block: &mut Fields) -> Self {
        let (condition, run_on_error) = (block.optional("if"), block.optional("run_on_error"));
        Self { condition, run_on_error, ..Self::decode_shared(block) }
    }

    fn decode_for_errors(block: &mut Fields) -> Self {
        let on_errors = block.required("on_errors");
        Self { on_errors, ..Self::decode_shared(block) }
    }

    fn decode_shared(block: &mut Fields) -> Self {
        let execute: Vec<String> = block.required("execute");
        if execute.first().is_none_or(String::is_empty) && block.is_sound() {
            block.reject("execute", "Its first element must name a program.");
        }
        Self {
            name: block.label(),
            commands: block.required("commands"),
            execute,
            working_dir: block.optional("working_dir"),
            suppress_stdout: block.optional("suppress_stdout"),
            origin: block.finish(),
            ..Self::default()
        }
    }

    fn render(&self) -> Value {
        self.render_with([("if", self.condition.render()), ("run_on_error", self.run_on_error.render())])
    }

    fn render_for_errors(&self) -> Value {
        self.render_with([("on_errors", self.on_errors.render())])
    }

    fn render_with(&self, own: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
        let shared = [
            ("name", self.name.render()),
            ("commands", self.commands.render()),
            ("execute", self.execute.render()),
            ("working_dir", self.working_dir.render()),
            ("suppress_stdout", self.suppress_stdout.render()),
        ];
        self.origin.trace(Value::object(shared.into_iter().chain(own)))
    }
}
