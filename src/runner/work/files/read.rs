//! Reading a file, within a limit on its size.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{built_in::built_in, folder_of, name_of};
use crate::{
    finding::{Finding, Rule},
    protocol::{Decoded, decode},
    spec::MAX_SPEC_SIZE,
    text::{Source, nearest},
};

const MAX_INPUT_SIZE: u64 = 1 << 30;
/// UTF-16 may take twice the bytes, after its byte order mark.
const MAX_TEXT_SIZE: u64 = 2 * MAX_SPEC_SIZE as u64 + 2;

/// A fixture or stream; `-` is stdin. What is wrong with its content is a conformance result, not an error.
pub(crate) fn read_input(path: &Path) -> Result<Decoded, Box<Finding>> {
    let name = name_of(path);
    match read_at_most(path, MAX_INPUT_SIZE) {
        Ok(Some(bytes)) => Ok(Decoded {
            read_other: Some(read_plain_file),
            ..decode(&name, bytes)
        }),
        Ok(None) => Ok(too_large(&name)),
        Err(error) => Err(unreadable(path, &error)),
    }
}

/// For a file that an input names. A link or a pipe could lead anywhere, or never end.
fn read_plain_file(path: &Path) -> io::Result<Vec<u8>> {
    if !path.symlink_metadata()?.is_file() {
        return Err(io::Error::other("it is no plain file"));
    }
    read_at_most(path, MAX_INPUT_SIZE)?.ok_or_else(|| io::ErrorKind::FileTooLarge.into())
}

/// A spec, or another file of settings.
pub(crate) fn read_text(path: &Path) -> Result<Arc<Source>, Box<Finding>> {
    let name = name_of(path);
    let bytes = read_at_most(path, MAX_TEXT_SIZE).map_err(|error| unreadable(path, &error))?;
    let Some(bytes) = bytes else {
        let message = format!("`{name}` is larger than the limit of 1 MiB");
        return Err(Box::new(Finding::error(Rule::SpecLimit, message)));
    };
    let Decoded {
        source, problem, ..
    } = decode(&name, bytes);
    match problem {
        Some(problem) => Err(undecodable(&source, &problem)),
        None => Ok(source),
    }
}

/// The finding for a file or folder that cannot be opened.
pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Box<Finding> {
    let name = name_of(path);
    if error.kind() != io::ErrorKind::NotFound {
        let message = format!("cannot read `{name}`: {error}");
        return Box::new(Finding::error(Rule::UnreadableFile, message));
    }
    let finding = Finding::error(Rule::UnreadableFile, format!("`{name}` does not exist"));
    Box::new(if let Some(meant) = similar_sibling(path) {
        finding.help(format!("Did you mean `{}`?", name_of(&meant)))
    } else if name.starts_with("localhost:") || name.starts_with("127.0.0.1:") {
        finding.help("If that is a live agent, start its URL with `http://`.".to_owned())
    } else if path.ends_with("specs") {
        finding.help("Name what to check, or run `auic init` to get a suite.".to_owned())
    } else {
        finding
    })
}

/// `None` if there is more than the limit.
fn read_at_most(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    if path == "-" {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else if let Some(content) = built_in(path) {
        bytes.extend(content);
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > limit {
            return Ok(None);
        }
        // The size is only a hint: a pipe has none, and a file may grow.
        bytes.reserve_exact(size as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

fn too_large(name: &str) -> Decoded {
    let source = Source::new(name, String::new());
    let message = "the file is larger than the limit of 1 GiB";
    let problem = Finding::error(Rule::InputLimit, message).at(source.span(0..0), "");
    Decoded::new(source, Some(problem))
}

/// The caller gets no source to show, so the message names the line.
fn undecodable(source: &Source, problem: &Finding) -> Box<Finding> {
    let place = problem
        .labels
        .first()
        .and_then(|label| source.range_of(label.span));
    let (line, _) = source.position(place.map_or(0, |range| range.start));
    let message = format!(
        "cannot read `{}`: {} (line {line})",
        source.name, problem.message
    );
    Box::new(Finding::error(Rule::UnreadableFile, message).help("Save it as UTF-8.".to_owned()))
}

/// The file in the same folder whose name was most likely meant.
fn similar_sibling(path: &Path) -> Option<PathBuf> {
    let entries = std::fs::read_dir(folder_of(path)).ok()?;
    let siblings: Vec<_> = entries
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let meant = nearest(&name, siblings.iter().map(String::as_str))?;
    Some(path.with_file_name(meant))
}

#[cfg(test)]
mod tests {
    use super::{super::folder_with, *};

    #[test]
    fn a_file_is_read_up_to_the_limit_and_no_further() {
        let folder = folder_with(&[]);
        let path = folder.path().join("a");
        std::fs::write(&path, "1234").unwrap();
        assert_eq!(read_at_most(&path, 4).unwrap(), Some(b"1234".into()));
        assert_eq!(read_at_most(&path, 3).unwrap(), None);
    }

    #[test]
    fn a_missing_file_gets_the_best_advice_there_is() {
        let folder = folder_with(&["hitl.json"]);
        let help =
            |name| unreadable(&folder.path().join(name), &io::ErrorKind::NotFound.into()).help;
        assert!(help("hitl.jsn").unwrap().ends_with("/hitl.json`?"));
        assert!(help("specs").unwrap().contains("auic init"));
        assert_eq!(help("unlike.sse"), None);
        let url = unreadable(
            Path::new("localhost:3000/chat"),
            &io::ErrorKind::NotFound.into(),
        );
        assert!(url.help.unwrap().contains("http://"));
    }
}
