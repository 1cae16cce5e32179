//! Finding specs, and the fixtures that they run on.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Job,
    files::{self, folder_of, name_of, tidy_path},
    job::Spec,
};
use crate::{
    finding::{Finding, Rule},
    spec::{self, Fixtures},
    text::{Span, code_list},
};

const USUAL_EXTENSIONS: [&str; 4] = ["json", "jsonl", "ndjson", "sse"];
/// What may lie beside a spec under its name, and is no stream.
const OTHER_EXTENSIONS: [&str; 7] = ["aui", "md", "html", "png", "snap", "bak", "orig"];

pub(crate) fn is_spec(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("aui"))
}

/// The files that the paths name, and the specs in the folders among them, in path order.
pub(super) fn spec_files(paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<Finding>) {
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    for path in paths {
        if path.is_dir() {
            walk(path, &mut Vec::new(), &mut found, &mut problems);
        } else {
            found.push(tidy_path(path));
        }
    }
    found.sort();
    found.dedup();
    (found, problems)
}

fn walk(
    folder: &Path,
    parents: &mut Vec<PathBuf>,
    found: &mut Vec<PathBuf>,
    problems: &mut Vec<Finding>,
) {
    let (real, entries) = match folder
        .canonicalize()
        .and_then(|real| Ok((real, std::fs::read_dir(folder)?)))
    {
        Ok(opened) => opened,
        Err(error) => return problems.push(*files::unreadable(folder, &error)),
    };
    // A link may lead back to a folder above it.
    if parents.contains(&real) {
        return;
    }
    parents.push(real);
    for entry in entries.flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let is_folder = entry
            .file_type()
            .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && path.is_dir()));
        match is_folder {
            _ if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" => {}
            true => walk(&path, parents, found, problems),
            false => found.extend(is_spec(&path).then(|| tidy_path(&path))),
        }
    }
    parents.pop();
}

pub(crate) fn compile_file(path: &Path) -> Result<Spec, Box<Finding>> {
    Ok(Spec {
        path: path.into(),
        compiled: spec::compile(path, files::read_text(path)?, &files::read_text, tidy_path),
    })
}

impl Spec {
    /// One job, or with `fixture each` one for each match.
    pub(crate) fn jobs(self: &Arc<Self>) -> Result<Vec<Job>, Box<Finding>> {
        let job = |parts| Job {
            spec: Some(self.clone()),
            parts,
            text: None,
        };
        Ok(match &self.compiled.plan.fixtures {
            Some(Fixtures::Parts(parts)) => {
                vec![job(parts
                    .iter()
                    .map(|(path, span)| (path.clone(), Some(*span)))
                    .collect())]
            }
            Some(Fixtures::Each(folder, pattern, span)) => {
                let matches = matching(folder, pattern).map_err(|why| {
                    Finding::error(Rule::UnreadableFile, why).at(*span, "this pattern")
                })?;
                matches
                    .into_iter()
                    .map(|path| job(vec![(path, Some(*span))]))
                    .collect()
            }
            None => {
                let start = Span::of(&self.compiled.sources[0].text[..0]);
                vec![job(vec![(
                    default_fixture(&self.path)
                        .map_err(|finding| finding.at(start, "no `fixture` statement"))?,
                    None,
                )])]
            }
        })
    }
}

fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    let whole = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    let paths = glob::glob_with(&tidy_path(&whole).to_string_lossy(), options)
        .map_err(|error| format!("invalid pattern: {}", error.msg))?;
    let mut paths = paths
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| error.to_string())?;
    paths.retain(|path| !path.is_dir() && !is_spec(path));
    paths.sort();
    if paths.is_empty() {
        Err(format!(
            "no file matches `{}`",
            name_of(&tidy_path(&folder.join(pattern)))
        ))
    } else {
        Ok(paths)
    }
}

fn default_fixture(spec: &Path) -> Result<PathBuf, Box<Finding>> {
    let folders = [
        folder_of(spec).to_owned(),
        folder_of(spec).join("../fixtures"),
    ];
    let name = spec.file_name().unwrap_or_default();
    let usual = |folder: &PathBuf| -> Vec<_> {
        USUAL_EXTENSIONS
            .iter()
            .map(|extension| folder.join(name).with_extension(extension))
            .filter(|path| path.is_file())
            .collect()
    };
    let any = |folder: &PathBuf| -> Vec<_> {
        let paths = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let is_other = |path: &Path| {
            OTHER_EXTENSIONS.iter().any(|other| {
                path.extension()
                    .is_some_and(|it| it.eq_ignore_ascii_case(other))
            })
        };
        paths
            .filter(|path| {
                path.file_stem() == spec.file_stem() && !is_other(path) && path.is_file()
            })
            .collect()
    };
    let filled = |paths: Vec<PathBuf>| Some(paths).filter(|paths| !paths.is_empty());
    let found = folders
        .iter()
        .find_map(|folder| filled(usual(folder)).or_else(|| filled(any(folder))))
        .unwrap_or_default();
    let mut found: Vec<_> = found.iter().map(|path| tidy_path(path)).collect();
    found.sort();
    let message = match &found[..] {
        [only] => return Ok(only.clone()),
        [] => {
            let stem = spec.file_stem().unwrap_or_default().to_string_lossy();
            format!(
                "there is no fixture named `{stem}` beside the spec or in `{}/`",
                name_of(&tidy_path(&folders[1]))
            )
        }
        several => format!(
            "the fixture could be {}",
            code_list(several.iter().map(|path| name_of(path)), "or")
        ),
    };
    Err(Box::new(
        Finding::error(Rule::UnreadableFile, message)
            .help("Name the file: `fixture \"path/to/stream.json\"`.".to_owned()),
    ))
}
