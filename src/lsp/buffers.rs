//! The texts that the editor has open, which stand in for their files.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use lsp_types::Url;

use crate::{finding::Finding, runner::files, text::Source};

/// The open buffers, by URI. A copy shares their texts.
#[derive(Clone, Default)]
pub(super) struct Buffers(BTreeMap<Url, Arc<str>>);

impl Buffers {
    pub(super) fn set(&mut self, uri: Url, text: &str) {
        // A space takes the same one column as a byte order mark.
        let text = match text.strip_prefix('\u{feff}') {
            Some(rest) => format!(" {rest}"),
            None => text.into(),
        };
        self.0.insert(uri, with_line_feeds(&text).into());
    }

    /// Gives whether the buffer was open.
    pub(super) fn close(&mut self, uri: &Url) -> bool {
        self.0.remove(uri).is_some()
    }

    pub(super) fn uris(&self) -> impl Iterator<Item = &Url> {
        self.0.keys()
    }

    pub(super) fn text(&self, uri: &Url) -> Option<&str> {
        self.0.get(uri).map(|text| &**text)
    }

    /// A file's buffer if it has one, or else what is on disk.
    pub(super) fn load(&self, path: &Path) -> Result<Arc<Source>, Box<Finding>> {
        if let Some((_, text)) = self.0.iter().find(|(uri, _)| path_of(uri) == path) {
            return Ok(Source::new(files::name_of(path), text.to_string()));
        }
        // Reading a pipe or a device would stall the server.
        if path.exists() && !path.is_file() {
            return Err(files::unreadable(path, &io::ErrorKind::InvalidInput.into()));
        }
        files::read_text(path)
    }
}

/// For an editor, as for the grammar, a lone CR ends a line. A line feed in its place moves no offset.
fn with_line_feeds(text: &str) -> String {
    let lines: Vec<_> = text
        .split("\r\n")
        .map(|it| it.replace('\r', "\n"))
        .collect();
    lines.join("\r\n")
}

/// A buffer that has never been saved is compiled as a shared file, which needs no fixture.
pub(super) fn path_of(uri: &Url) -> PathBuf {
    match uri.to_file_path() {
        Ok(path) if uri.scheme() == "file" => path,
        _ => "_unsaved.aui".into(),
    }
}
