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

use clap::Parser;

use commands::{check, convert, generate, info, preview};
use flags::{Bob, Cmf, Subcommand};

/// Runs `cmf` with the process's arguments.
pub fn cmf() -> ExitCode {
    let Cmf { subcommand, convert } = Cmf::parse();
    failure::exit_code(match subcommand {
        None => convert::run(&convert),
        Some(Subcommand::Check(flags)) => check::run(&flags),
        Some(Subcommand::Info(flags)) => info::run(&flags),
        Some(Subcommand::Preview(flags)) => preview::run(&flags),
        Some(Subcommand::Generate { folder }) => generate::run(&folder),
    })
}

/// Runs `bob` with the process's arguments.
pub fn bob() -> ExitCode {
    failure::exit_code(commands::bob::run(&Bob::parse_from(Bob::arguments())))
}
