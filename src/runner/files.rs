//! Reading and writing files.

use std::{
    fs::File,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use crate::{
    finding::{Finding, Rule},
    input::{Decoded, decode},
    spec::MAX_SPEC_SIZE,
    text::{Source, nearest},
};

const MAX_INPUT_SIZE: u64 = 1 << 30;

/// A fixture or stream; `-` is stdin. What is wrong with its content is a conformance result, not an error.
pub(crate) fn read_input(path: &Path) -> Result<Decoded, Box<Finding>> {
    let name = name_of(path);
    Ok(read_at_most(path, MAX_INPUT_SIZE)?
        .map_or_else(|| too_large(&name), |bytes| decode(&name, bytes)))
}

/// A spec, or another file of settings.
pub(crate) fn read_text(path: &Path) -> Result<Arc<Source>, Box<Finding>> {
    let name = name_of(path);
    // UTF-16 may take twice the bytes.
    let bytes = read_at_most(path, 2 * MAX_SPEC_SIZE as u64 + 2)?.ok_or_else(|| {
        Finding::error(
            Rule::SpecLimit,
            format!("`{name}` is larger than the limit of 1 MiB"),
        )
    })?;
    let Decoded { source, problem } = decode(&name, bytes);
    let Some(problem) = problem else {
        return Ok(source);
    };
    let offset = problem
        .labels
        .first()
        .and_then(|label| source.range_of(label.span))
        .map_or(0, |range| range.start);
    let message = format!(
        "cannot read `{name}`: {} (line {})",
        problem.message,
        source.position(offset).0
    );
    Err(Box::new(
        Finding::error(Rule::UnreadableFile, message).help("Save it as UTF-8.".to_owned()),
    ))
}

pub(crate) fn name_of(path: &Path) -> String {
    if path == "-" {
        "stdin".into()
    } else {
        path.to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// `specs/../fixtures/a.json` as `fixtures/a.json`, if that is the same file.
pub(crate) fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && !tidy.is_symlink() => {
                tidy.pop();
            }
            other => tidy.push(other),
        }
    }
    // A file named `-` is not stdin.
    if tidy == *"-" { path.into() } else { tidy }
}

/// How a file in `folder` would name `path`. What is not on disk keeps its name.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let base =
        std::path::absolute(folder).map(|base| base.canonicalize().unwrap_or(tidy_path(&base)));
    let both = std::path::absolute(path)
        .ok()
        .filter(|_| path.exists())
        .zip(base.ok());
    let real = |path: PathBuf| {
        folder_of(&path)
            .canonicalize()
            .map_or(path.clone(), |folder| {
                folder.join(path.file_name().unwrap_or_default())
            })
    };
    name_of(
        &both
            .and_then(|(path, base)| pathdiff::diff_paths(real(path), base))
            .unwrap_or(path.into()),
    )
}

/// The one name that a file has, by whatever path it is reached. The file need not exist.
pub(crate) fn real(path: &Path) -> PathBuf {
    let in_real_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    let absolute = || std::path::absolute(path).ok().map(|path| tidy_path(&path));
    path.canonicalize()
        .ok()
        .or_else(in_real_folder)
        .or_else(absolute)
        .unwrap_or(path.into())
}

/// The folder that holds a path, in a form that can be opened.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| *parent != "")
        .unwrap_or(Path::new("."))
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Box<Finding> {
    if error.kind() != io::ErrorKind::NotFound {
        return Box::new(Finding::error(
            Rule::UnreadableFile,
            format!("cannot read `{}`: {error}", name_of(path)),
        ));
    }
    let siblings = std::fs::read_dir(folder_of(path))
        .into_iter()
        .flatten()
        .flatten();
    let siblings: Vec<_> = siblings
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let meant = nearest(
        &path.file_name().unwrap_or_default().to_string_lossy(),
        siblings.iter().map(String::as_str),
    );
    let finding = Finding::error(
        Rule::UnreadableFile,
        format!("`{}` does not exist", name_of(path)),
    );
    let meant =
        meant.map(|name| format!("Did you mean `{}`?", name_of(&path.with_file_name(name))));
    let start = path
        .ends_with("specs")
        .then(|| "Name what to check, or run `auic init` to get a suite.".to_owned());
    Box::new(finding.help(meant.or(start)))
}

/// `None` if there is more than the limit.
fn read_at_most(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, Box<Finding>> {
    let read = || {
        let (reader, size): (Box<dyn Read>, _) = if path == "-" {
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        if size > limit {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        reader.take(limit + 1).read_to_end(&mut bytes)?;
        Ok((bytes.len() as u64 <= limit).then_some(bytes))
    };
    read().map_err(|error| unreadable(path, &error))
}

fn too_large(name: &str) -> Decoded {
    let source = Source::new(name, String::new());
    let problem = Finding::error(
        Rule::InputLimit,
        "the file is larger than the limit of 1 GiB",
    )
    .at(source.span(0..0), "");
    Decoded {
        source,
        problem: Some(problem),
    }
}

/// Writes beside the target and then renames, so that no reader ever sees half a file.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Box<Finding>> {
    let write = || {
        let existing = std::fs::metadata(path).ok();
        // A device or pipe must not be replaced, nor the log that `/dev/stdout` leads to.
        let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
            .iter()
            .any(|name| path.starts_with(name));
        if is_stream
            || existing
                .as_ref()
                .is_some_and(|existing| !existing.is_file())
        {
            return io::Write::write_all(
                &mut File::options().append(true).open(path)?,
                text.as_bytes(),
            );
        }
        let real = path.canonicalize().unwrap_or(path.into());
        std::fs::create_dir_all(folder_of(&real))?;
        let mut file = tempfile::Builder::new()
            .prefix(".auic-")
            .make_in(folder_of(&real), |path| File::create_new(path))?;
        io::Write::write_all(&mut file, text.as_bytes())?;
        existing.map_or(Ok(()), |existing| {
            file.as_file().set_permissions(existing.permissions())
        })?;
        file.persist(real).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| unwritable(path, &error))
}

/// Finds out early what `write` would find out late.
pub(crate) fn check_writable(path: &Path) -> Result<(), Box<Finding>> {
    let probe = || match std::fs::metadata(path) {
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => std::fs::create_dir_all(folder_of(path))
            .and_then(|()| tempfile::tempfile_in(folder_of(path)))
            .map(drop),
    };
    probe().map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Box<Finding> {
    Box::new(Finding::error(
        Rule::UnwritableFile,
        format!("cannot write `{}`: {error}", name_of(path)),
    ))
}
