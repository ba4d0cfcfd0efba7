//! One module for each command, holding its flags and a `run` method. To add one, add a variant and an arm below.

mod backend;
mod cache;
mod check;
mod ci;
mod completions;
mod dag_graph;
mod eval;
mod exec;
mod explain;
mod find;
mod get;
mod hcl_fmt;
mod hcl_validate;
mod info_print;
mod info_strict;
mod lint;
mod list;
mod listing;
mod outline;
mod render;
mod roots;
mod run;
mod scaffold;
mod stack_clean;
mod stack_generate;
mod stack_output;
mod tfstack;
mod tree;

use clap::Subcommand;

pub(crate) use self::run::confirm::ask;
use crate::failure::Outcome;
use crate::session::Session;

// `defer` leaves a command's flags unbuilt until it is the one chosen.
#[allow(clippy::large_enum_variant, reason = "a process has one")]
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Run a command of the engine in this unit, or in many
    Run(run::Run),
    /// Run another program with the unit's inputs in its environment
    Exec(exec::Exec),
    /// Work with the units that stack files generate
    #[command(subcommand)]
    Stack(Stack),
    /// Create the backend, or move or delete a state
    #[command(subcommand)]
    Backend(backend::Backend),
    /// Print the paths of units and stacks, for scripts
    #[command(visible_alias = "fd")]
    Find(find::Find),
    /// Show units and stacks as columns, a table, a tree or a graph
    #[command(visible_alias = "ls")]
    List(list::List),
    /// Show the graph of dependencies
    #[command(subcommand)]
    Dag(Dag),
    /// Spread a run over the machines of a CI system
    #[command(subcommand)]
    Ci(ci::Ci),
    /// Install the modules that a root module or a unit calls
    Get(get::Get),
    /// Show the modules that a root module or a unit calls, with their sources and versions
    Tree(tree::ShowTree),
    /// Write a unit for a module
    Scaffold(scaffold::Scaffold),
    /// Show or prune the store of downloaded modules
    #[command(subcommand)]
    Cache(cache::Cache),
    /// Print a unit's configuration, evaluated and merged
    Render(render::Render),
    /// Format or validate configuration files
    #[command(subcommand)]
    Hcl(Hcl),
    /// Find mistakes in and between units, or in a module, without credentials
    Check(check::Check),
    /// Validate a Terraform Stack, and migrate state into it
    #[command(subcommand)]
    Tfstack(tfstack::Tfstack),
    /// Lint modules, with TFLint's flags, config and plugins
    Lint(lint::Lint),
    /// Print the value of an expression
    Eval(eval::Eval),
    /// Show the value of an input or a local, and each line that it comes from
    Explain(explain::Explain),
    /// Show how a unit would run, or the strict controls
    #[command(subcommand)]
    Info(Info),
    /// Print a script that completes commands and flags in your shell
    Completions(completions::Completions),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Stack {
    /// Write the units that stack files declare, and remove those that they no longer do
    Generate(stack_generate::StackGenerate),
    /// Generate the stacks, and run a command of the engine in all units
    Run(run::Run),
    /// Print the outputs of the generated units
    Output(stack_output::StackOutput),
    /// Delete every .terragrunt-stack, but for the local state in it
    Clean(stack_clean::StackClean),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Dag {
    /// Print the graph in the DOT language, as a Mermaid diagram or as a page
    Graph(dag_graph::DagGraph),
}

#[allow(clippy::large_enum_variant, reason = "a process has one")]
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Hcl {
    /// Give every .hcl file under the working directory the canonical layout
    #[command(visible_alias = "format")]
    Fmt(hcl_fmt::HclFmt),
    /// Find the mistakes in every unit and stack file, without reading any state
    Validate(hcl_validate::HclValidate),
}

#[allow(clippy::large_enum_variant, reason = "a process has one")]
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Info {
    /// Print the unit's working directory, engine and role as JSON
    Print(info_print::InfoPrint),
    /// List the names that --strict-control takes
    Strict(info_strict::InfoStrict),
}

impl Command {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Run(command) => command.run(session),
            Self::Exec(command) => command.run(session),
            Self::Stack(Stack::Generate(command)) => command.run(session),
            Self::Stack(Stack::Clean(command)) => command.run(session),
            Self::Stack(Stack::Run(command)) => command.for_all().run(session),
            Self::Stack(Stack::Output(command)) => command.run(session),
            Self::Backend(command) => command.run(session),
            Self::Find(command) => command.run(session),
            Self::List(command) => command.run(session),
            Self::Dag(Dag::Graph(command)) => command.run(session),
            Self::Info(Info::Print(command)) => command.run(session),
            Self::Hcl(Hcl::Fmt(command)) => command.run(session),
            Self::Hcl(Hcl::Validate(command)) => command.run(session),
            Self::Ci(command) => command.run(session),
            Self::Render(command) => command.run(session),
            Self::Check(command) => command.run(session),
            Self::Tfstack(command) => command.run(session),
            Self::Lint(command) => command.run(session),
            Self::Eval(command) => command.run(session),
            Self::Explain(command) => command.run(session),
            Self::Info(Info::Strict(command)) => command.run(session),
            Self::Get(command) => command.run(session),
            Self::Tree(command) => command.run(session),
            Self::Scaffold(command) => command.run(session),
            Self::Cache(command) => command.run(session),
            Self::Completions(command) => command.run(session),
        }
    }
}
