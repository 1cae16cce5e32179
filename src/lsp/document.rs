//! A buffer, compiled as the command line would compile its file.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use line_index::{LineIndex, WideEncoding, WideLineCol};
use serde_json::{Value, json};
use url::Url;

use super::Buffers;
use crate::{
    diagnostic::Excerpt,
    runner::{Job, Spec, Stream, files, with_stream},
    spec,
    text::Source,
};

pub(super) struct Document {
    pub uri: String,
    pub spec: Arc<Spec>,
    lines: LineIndex,
}

impl Document {
    pub(super) fn open(uri: &str, buffers: &Buffers) -> Option<Self> {
        let source = |path: &Path, text: &String| Source::new(files::name_of(path), text.clone());
        let load = |path: &Path| match buffers.iter().find(|(uri, _)| path_of(uri) == path) {
            Some((_, text)) => Ok(source(path, text)),
            None if path.exists() && !path.is_file() => Err(files::unreadable(
                path,
                &std::io::ErrorKind::InvalidInput.into(),
            )),
            None => files::read_text(path),
        };
        let (path, text) = (path_of(uri), buffers.get(uri)?);
        let compiled = spec::compile(&path, source(&path, text), &load, files::tidy_path);
        Some(Self {
            uri: uri.into(),
            spec: Arc::new(Spec { path, compiled }),
            lines: LineIndex::new(text),
        })
    }

    pub(super) fn text(&self) -> &str {
        &self.spec.compiled.sources[0].text
    }

    pub(super) fn holds(&self, excerpt: &Excerpt) -> bool {
        excerpt.file == self.spec.compiled.sources[0].name
    }

    /// The spec's first fixture.
    pub(super) fn with_stream<T>(&self, look: impl FnOnce(&Stream) -> Option<T>) -> Option<T> {
        let job = self.spec.jobs().ok()?.into_iter().find(can_be_read)?;
        with_stream(job.read().ok()?, None, |stream, _| look(stream))
    }

    /// The protocol counts columns in UTF-16 units. A position past the end of its line is at the end.
    pub(super) fn offset(&self, position: &Value) -> Option<usize> {
        let number = |key: &str| u32::try_from(position[key].as_u64()?).ok();
        let (line, col) = (number("line")?, number("character")?.min(u32::MAX / 8));
        let Some(whole) = self.lines.line(line).map(Range::<usize>::from) else {
            return Some(self.text().len());
        };
        let column = self
            .lines
            .to_utf8(WideEncoding::Utf16, WideLineCol { line, col })?
            .col as usize;
        Some(self.text().floor_char_boundary(
            whole.start + column.min(self.text()[whole].trim_end_matches(['\r', '\n']).len()),
        ))
    }

    pub(super) fn range(&self, offsets: &Range<usize>) -> Value {
        let position = |offset: usize| {
            let wide = self
                .lines
                .try_line_col((offset as u32).into())
                .and_then(|place| self.lines.to_wide(WideEncoding::Utf16, place));
            wide.map_or(
                json!({"line": 0, "character": 0}),
                |wide| json!({"line": wide.line, "character": wide.col}),
            )
        };
        json!({"start": position(offsets.start), "end": position(offsets.end)})
    }
}

/// Reading a pipe or a device would stall the server.
pub(super) fn can_be_read(job: &Job) -> bool {
    job.parts
        .iter()
        .all(|(path, _)| path.is_file() || (!path.exists() && path != "-"))
}

/// A place in any file. `column` is in UTF-16 units, from 0.
pub(super) fn location(file: &str, line: usize, column: usize) -> Option<Value> {
    let position = json!({"line": line - 1, "character": column});
    Some(
        json!({"uri": Url::from_file_path(std::path::absolute(file).ok()?).ok()?.as_str(), "range": {"start": position, "end": position}}),
    )
}

/// A buffer that has never been saved is compiled as a shared file, which needs no fixture.
fn path_of(uri: &str) -> PathBuf {
    Url::parse(uri)
        .ok()
        .filter(|url| url.scheme() == "file")
        .and_then(|url| url.to_file_path().ok())
        .unwrap_or("_unsaved.aui".into())
}
