//! Writing a file, so that no reader ever sees half of it.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    path::Path,
};

use super::{folder_of, name_of};
use crate::{
    finding::{Finding, Rule},
    target::process::without_interrupt,
};

/// These lead to what a process has open. That may be a plain file, such as a log, which must not be replaced.
const OPEN_STREAMS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

/// Makes or replaces a file, and the folders above it. A device or pipe is appended to.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Box<Finding>> {
    let written = match fs::metadata(path) {
        _ if is_open_stream(path) => append(path, text),
        Ok(existing) if !existing.is_file() => append(path, text),
        Ok(existing) => check_not_read_only(path, &existing)
            .and_then(|()| without_interrupt(|| replace(path, text, Some(&existing)))),
        Err(_) => without_interrupt(|| replace(path, text, None)),
    };
    written.map_err(|error| unwritable(path, &error))
}

/// As [`write`], but it is an error if the file exists.
pub(crate) fn write_new(path: &Path, text: &str) -> Result<(), Box<Finding>> {
    let create = || {
        fs::create_dir_all(folder_of(path))?;
        File::create_new(path)?.write_all(text.as_bytes())
    };
    without_interrupt(create).map_err(|error| unwritable(path, &error))
}

/// Finds out early what `write` would find out late.
pub(crate) fn check_writable(path: &Path) -> Result<(), Box<Finding>> {
    let checked = match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        Ok(existing) => {
            check_not_read_only(path, &existing).and_then(|()| try_writing_in(folder_of(path)))
        }
        Err(_) => try_writing_in(folder_of(path)),
    };
    checked.map_err(|error| unwritable(path, &error))
}

/// Refuses a path at which `write` would replace a file that has content.
pub(crate) fn refuse_to_replace(path: &Path) -> Result<(), Box<Finding>> {
    let has_content = fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0);
    if !has_content || is_open_stream(path) {
        return Ok(());
    }
    let message = format!("`{}` exists already, and is not overwritten", name_of(path));
    let help = "Name another file with `--output`, or add `--force`.";
    let finding = Finding::error(Rule::UnwritableFile, message).help(help.to_owned());
    Err(Box::new(finding))
}

fn is_open_stream(path: &Path) -> bool {
    OPEN_STREAMS.iter().any(|name| path.starts_with(name))
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::options().append(true).open(path)?;
    file.write_all(text.as_bytes())
}

/// Writes beside the file, or beside the one that it links to, and then renames.
fn replace(path: &Path, text: &str, existing: Option<&Metadata>) -> io::Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = folder_of(&real);
    fs::create_dir_all(folder)?;
    // Made in the usual way, since `tempfile`'s own files can be read by their owner alone.
    let mut file = tempfile::Builder::new()
        .prefix(".auic-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        // Only root can give a file away. Anyone else keeps its owner by writing into it.
        if keep_owner(file.as_file(), existing).is_err() {
            return fs::write(&real, text);
        }
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.persist(&real)?;
    Ok(())
}

#[cfg(unix)]
fn keep_owner(file: &File, existing: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let new = file.metadata()?;
    if (new.uid(), new.gid()) == (existing.uid(), existing.gid()) {
        return Ok(());
    }
    fchown(file, Some(existing.uid()), Some(existing.gid()))
}

#[cfg(not(unix))]
fn keep_owner(_file: &File, _existing: &Metadata) -> io::Result<()> {
    Ok(())
}

/// A rename asks only the folder for permission, and root is refused nothing.
fn check_not_read_only(path: &Path, existing: &Metadata) -> io::Result<()> {
    if existing.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    File::options().append(true).open(path).map(drop)
}

fn try_writing_in(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    tempfile::tempfile_in(folder)?;
    Ok(())
}

fn unwritable(path: &Path, error: &io::Error) -> Box<Finding> {
    let message = format!("cannot write `{}`: {error}", name_of(path));
    Box::new(Finding::error(Rule::UnwritableFile, message))
}

#[cfg(test)]
mod tests {
    use super::{super::folder_with, *};

    #[test]
    fn the_early_check_agrees_with_the_write() {
        let folder = folder_with(&["a/old.txt"]);
        let cases = [
            ("a/old.txt", true),
            ("b/c/new.txt", true),
            ("a", false),
            ("a/old.txt/new.txt", false),
        ];
        for (name, is_writable) in cases {
            let path = folder.path().join(name);
            assert_eq!(check_writable(&path).is_ok(), is_writable, "{name}");
            assert_eq!(write(&path, "text").is_ok(), is_writable, "{name}");
        }
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let folder = folder_with(&["file"]);
        let file = folder.path().join("file");
        let mut permissions = file.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&file, permissions).unwrap();
        assert!(check_writable(&file).is_err());
        let refusal = write(&file, "new").unwrap_err();
        assert!(refusal.message.ends_with("it is read-only"));
        assert_ne!(fs::read_to_string(&file).unwrap(), "new");
    }

    #[test]
    #[cfg(unix)]
    #[ignore = "needs root"]
    fn the_owner_outlasts_a_write() {
        use std::os::unix::fs::{MetadataExt, chown};

        let folder = folder_with(&["file"]);
        let file = folder.path().join("file");
        chown(&file, Some(4471), Some(4472)).unwrap();
        write(&file, "new").unwrap();
        let after = file.metadata().unwrap();
        assert_eq!((after.uid(), after.gid(), after.len()), (4471, 4472, 3));
    }

    #[test]
    #[cfg(unix)]
    fn a_link_and_the_permissions_outlast_a_write() {
        use std::{
            fs::Permissions,
            os::unix::fs::{PermissionsExt, symlink},
        };

        let folder = folder_with(&["file"]);
        let file = folder.path().join("file");
        let link = folder.path().join("link");
        fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        write(&link, "new").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
