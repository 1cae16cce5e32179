//! From a command line to a program, as the user's system would have it. No shell is involved.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

/// Windows looks for no ending but `.exe` by itself, and npm installs its commands as `.cmd`.
const WINDOWS_ENDINGS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// What a backslash is in a command line.
#[derive(Clone, Copy)]
enum Backslash {
    Escape,
    /// As on Windows, where it is part of a path.
    Plain,
}

/// The words of a command line. `None` if a quote is not closed.
pub(crate) fn split_command(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) {
        split(line, Backslash::Plain)
    } else {
        split(line, Backslash::Escape)
    }
}

fn split(line: &str, backslash: Backslash) -> Option<Vec<String>> {
    match backslash {
        Backslash::Escape => shlex::split(line),
        // No command line can hold a NUL, so it can take the backslash's place meanwhile.
        Backslash::Plain => {
            let words = shlex::split(&line.replace('\\', "\0"))?;
            Some(words.iter().map(|it| it.replace('\0', "\\")).collect())
        }
    }
}

/// A program and its arguments, to be run in `folder`. `None` if there are no words.
pub(crate) fn command_of(words: &[String], folder: &Path) -> Option<Command> {
    let (name, arguments) = words.split_first()?;
    // Systems differ on whether a relative path starts at our working folder or at the child's.
    let mut program = if name.contains(std::path::is_separator) {
        std::path::absolute(folder.join(name)).ok()?
    } else {
        name.into()
    };
    if cfg!(windows) {
        let search_path = env::var_os("PATH").unwrap_or_default();
        program = with_windows_ending(&program, &search_path).unwrap_or(program);
    }
    let mut command = Command::new(program);
    command.args(arguments);
    Some(command)
}

/// Beside `npx.cmd` lies an `npx` for other shells, which Windows cannot run.
fn with_windows_ending(program: &Path, search_path: &OsStr) -> Option<PathBuf> {
    let places: Vec<_> = if program.is_absolute() {
        vec![program.into()]
    } else {
        let folders = env::split_paths(search_path);
        folders.map(|folder| folder.join(program)).collect()
    };
    for place in places {
        for ending in WINDOWS_ENDINGS {
            let mut file = place.clone().into_os_string();
            file.push(ending);
            if Path::new(&file).is_file() {
                return Some(file.into());
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_a_backslash_is_part_of_a_path() {
        let line = r#"python .\adapter.py "C:\My Files\" '\\host\a b'"#;
        assert_eq!(
            split(line, Backslash::Plain).unwrap(),
            ["python", r".\adapter.py", r"C:\My Files\", r"\\host\a b"]
        );
        assert_eq!(split(r"sh a\ b", Backslash::Escape).unwrap(), ["sh", "a b"]);
    }

    #[test]
    fn on_windows_a_shim_is_found_in_the_first_folder_that_has_one() {
        let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (first, second) = (first.path(), second.path());
        for file in [
            first.join("npx"),
            first.join("npx.cmd"),
            second.join("npx.exe"),
        ] {
            std::fs::write(file, "").unwrap();
        }
        let search_path = env::join_paths([first, second]).unwrap();
        let find = |program: &Path| with_windows_ending(program, &search_path);
        assert_eq!(find("npx".as_ref()), Some(first.join("npx.cmd")));
        assert_eq!(find(&second.join("npx")), Some(second.join("npx.exe")));
        assert_eq!(find("npx.cmd".as_ref()), None);
    }
}
