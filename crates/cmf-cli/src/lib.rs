//! The `cmf` and `bob` commands: arguments in, library calls, text out.

mod batch;
mod commands;
mod depfile;
mod failure;
mod flags;
mod input;
mod interrupt;
mod messages;
mod words;

use std::process::ExitCode;

use commands::{check, convert, generate, info, preview};
use flags::{Bob, Cmf, Subcommand};

#[global_allocator]
static ALLOCATOR: cmf::WithReserve = cmf::WithReserve;

/// Runs `cmf` with the process's arguments.
pub fn cmf() -> ExitCode {
    let arguments = Vec::from_iter(wild::args_os());
    // It is for installers. Unknown to clap, it stays out of the completions.
    if let [_, word, folder] = &arguments[..]
        && word == "generate"
    {
        return failure::exit_code(generate::run(folder.as_ref()));
    }
    let Cmf { subcommand, convert } = flags::parse(&arguments);
    failure::exit_code(match subcommand {
        None => convert::run(&convert),
        Some(Subcommand::Check(flags)) => check::run(&flags),
        Some(Subcommand::Info(flags)) => info::run(&flags),
        Some(Subcommand::Preview(flags)) => preview::run(&flags),
    })
}

/// Runs `bob` with the process's arguments.
pub fn bob() -> ExitCode {
    failure::exit_code(commands::bob::run(&flags::parse(&Bob::arguments())))
}
