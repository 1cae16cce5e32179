//! `auic man`.

use std::path::Path;

use clap::CommandFactory;
use clap_mangen::Man;

use super::{Cli, Outcome, output};
use crate::runner::{Status, files};

/// Prints the main page, or writes it and a page for each command into `folder`.
pub(super) fn run(folder: Option<&Path>) -> Outcome {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let Some(folder) = folder else {
        output::print(&render(&Man::new(root)))?;
        return Ok(Status::Passed);
    };
    for command in std::iter::once(&root).chain(root.get_subcommands()) {
        let page = Man::new(command.clone());
        files::write(&folder.join(page.get_filename()), &render(&page))?;
    }
    Ok(Status::Passed)
}

fn render(page: &Man) -> String {
    let mut roff = Vec::new();
    page.render(&mut roff)
        .expect("writing to memory cannot fail");
    String::from_utf8_lossy(&roff).into_owned()
}
