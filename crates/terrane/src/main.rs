//! The `terrane` program: flags, commands and everything that reaches the terminal.

mod cli;
mod commands;
mod failure;
mod flags;
mod log;
mod machine_diagnostics;
mod rewrite;
mod session;
mod workspace;

use std::io::Write;
use std::process::ExitCode;

use crate::cli::Invocation;
use crate::session::Session;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if run::serve_as_keeper() {
        return ExitCode::SUCCESS;
    }
    // The size of the main thread's stack is not ours to choose.
    match std::thread::Builder::new().stack_size(threads::STACK_SIZE).spawn(run) {
        Ok(thread) => thread.join().unwrap_or(ExitCode::FAILURE),
        Err(_) => run(),
    }
}

fn run() -> ExitCode {
    match start() {
        Ok((session, command)) => session.finish(command.run(&session)),
        // There is nowhere left to report a closed stream.
        Err(mistake) if mistake.use_stderr() => {
            let _ = anstream::stderr().write_all(diag::redact(&mistake.render().ansi().to_string()).as_bytes());
            // Never clap's 2, which `-detailed-exitcode` gives to a plan with changes.
            ExitCode::FAILURE
        }
        Err(answer) => {
            let _ = answer.print();
            ExitCode::SUCCESS
        }
    }
}

/// Fails with what to print instead of running a command: a mistake in the command line, help, or the version.
fn start() -> Result<(Session, commands::Command), clap::Error> {
    let Invocation { global, command, old_spellings } = Invocation::from_process()?;
    let session = Session::new(global).map_err(cli::usage_error)?;
    for spelling in old_spellings {
        session.log.debug(&spelling.to_string());
    }
    Ok((session, command))
}
