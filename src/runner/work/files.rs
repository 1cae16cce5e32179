//! Files: their names, and reading and writing them.

mod built_in;
mod paths;
mod read;
mod write;

pub(crate) use built_in::{BUILT_IN, BuiltInSuite, built_in};
pub(crate) use paths::{folder_of, name_of, real, relative, tidy_path};
pub(crate) use read::{read_input, read_text, unreadable};
pub(crate) use write::{check_writable, refuse_to_replace, write, write_new};

/// For tests: a temporary folder that holds an empty file at each of these paths.
#[cfg(test)]
pub(super) fn folder_with(names: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        write(&folder.path().join(name), "").unwrap();
    }
    folder
}
