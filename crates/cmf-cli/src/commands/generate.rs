//! `cmf generate DIR`: the files that are installed with the commands.

use std::path::Path;
use std::{fs, io};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::{Failure, Result};
use crate::flags::{Bob, Cmf};

pub fn run(folder: &Path) -> Result {
    write(&folder.join("man"), &folder.join("completions")).map_err(|error| Failure::in_file(folder, error))
}

fn write(man: &Path, completions: &Path) -> io::Result<()> {
    fs::create_dir_all(man)?;
    fs::create_dir_all(completions)?;
    for (name, mut command) in [("cmf", Cmf::command()), ("bob", Bob::command())] {
        // A man page's title takes one line, so the examples move to its description.
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let title = about.lines().next().unwrap_or_default().to_owned();
        clap_mangen::generate_to(command.clone().about(title).long_about(about), man)?;
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            clap_complete::generate_to(shell, &mut command, name, completions)?;
        }
    }
    Ok(())
}
