//! The binary to measure, and the folder that holds its inputs.

use std::{
    env,
    fs::{self, File},
    io::{BufWriter, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use tempfile::TempDir;

use crate::conversation::{self, Protocol};

/// The project that has Lime's packages, React and jsdom.
pub(crate) const NODE_PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/node");

pub(crate) struct Bench {
    binary: PathBuf,
    folder: TempDir,
}

impl Bench {
    pub(crate) fn new() -> Self {
        let binary = match env::var_os("AUIC_BINARY") {
            Some(path) => fs::canonicalize(path).expect("a file at AUIC_BINARY"),
            None => env!("CARGO_BIN_EXE_auic").into(),
        };
        let folder = tempfile::tempdir().expect("a temporary folder");
        Self { binary, folder }
    }

    /// A command that runs in the folder. The arguments are split at spaces.
    pub(crate) fn auic(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .stdout(Stdio::null());
        command
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).expect("a writable temporary folder");
    }

    pub(crate) fn write_conversation(&self, name: &str, protocol: Protocol, events: usize) {
        let mut file = BufWriter::new(File::create(self.path(name)).expect("a new file"));
        conversation::write(&mut file, protocol, events)
            .and_then(|()| file.flush())
            .expect("room for the stream");
    }
}

/// A command that runs the script as a module of [`NODE_PROJECT`].
pub(crate) fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command
        .args(["--input-type=module", "--eval", script])
        .current_dir(NODE_PROJECT);
    command
}
