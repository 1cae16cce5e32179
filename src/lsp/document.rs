//! A buffer, compiled as the command line would compile its file.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use line_index::{LineIndex, WideEncoding, WideLineCol};
use lsp_types::{Location, Position, Url};

use super::{
    buffers::{Buffers, path_of},
    unchanged::{Parts, Unchanged},
};
use crate::{
    diagnostic::Excerpt,
    runner::{Job, Loaded, Spec, Stream, files},
    secret::Harmless,
    spec::{self, Compiled, Note},
    text::Source,
};

/// Editors send a huge column for "the end of the line". It must not overflow when counted in bytes.
const MAX_COLUMN: u32 = u32::MAX / 8;

/// An open spec. It converts between byte offsets and the protocol's positions, which count UTF-16 units.
pub(super) struct Document {
    pub uri: Url,
    pub path: PathBuf,
    pub harmless: Harmless,
    source: Arc<Source>,
    buffers: Buffers,
    /// Compiled when it is first needed.
    spec: OnceLock<Arc<Spec>>,
    /// Where each scenario of the buffer starts, if some were left out of `source`.
    scenario_starts: Vec<usize>,
    lines: LineIndex,
}

impl Document {
    /// `None` if the editor has no such buffer.
    pub(super) fn open(uri: &Url, buffers: &Buffers, harmless: &Harmless) -> Option<Self> {
        let text = buffers.text(uri)?;
        let path = path_of(uri);
        Some(Self {
            uri: uri.clone(),
            harmless: harmless.clone(),
            source: Source::new(files::name_of(&path), text.into()),
            path,
            buffers: buffers.clone(),
            spec: OnceLock::new(),
            scenario_starts: Vec::new(),
            lines: LineIndex::new(text),
        })
    }

    /// Leaves out the scenarios that are known to have nothing to report, but for that at `cursor`.
    pub(super) fn without_unchanged(
        self,
        parts: &Parts,
        unchanged: &Unchanged,
        cursor: usize,
    ) -> Self {
        let text = unchanged.leave_out(parts, cursor, &self.buffers);
        Self {
            source: Source::new(self.source.name.clone(), text),
            scenario_starts: parts.scenarios().map(|it| it.whole.start).collect(),
            ..self
        }
    }

    pub(super) fn spec(&self) -> &Arc<Spec> {
        self.spec.get_or_init(|| {
            let load = |path: &Path| self.buffers.load(path);
            let mut compiled =
                spec::compile(&self.path, self.source.clone(), &load, files::tidy_path);
            // Advice names a scenario by its number, which counts those that were left out.
            let mut left_out = 0;
            let mut own = 0;
            for scenario in compiled.plan.scenarios.iter_mut().filter_map(Arc::get_mut) {
                if let Some(range) = self.source.range_of(scenario.span)
                    && let Ok(index) = self.scenario_starts.binary_search(&range.start)
                {
                    left_out = index - own;
                    own += 1;
                }
                scenario.number += left_out;
            }
            Arc::new(Spec {
                path: self.path.clone(),
                compiled,
            })
        })
    }

    pub(super) fn has_scenarios(&self) -> bool {
        !self.spec().compiled.plan.scenarios.is_empty()
    }

    pub(super) fn source(&self) -> &Source {
        &self.source
    }

    pub(super) fn text(&self) -> &str {
        &self.source.text
    }

    /// Compiles another text in this one's place.
    pub(super) fn compile_instead(&self, text: String) -> Compiled {
        let load = |path: &Path| self.buffers.load(path);
        let source = Source::new(self.source().name.clone(), text);
        spec::compile(&self.path, source, &load, files::tidy_path)
    }

    /// What the checker learned of the name at an offset, and where that name stands.
    pub(super) fn note_at(&self, offset: usize) -> Option<(&Note, Range<usize>)> {
        self.spec().compiled.notes.iter().find_map(|note| {
            let range = self.source().range_of(note.span)?;
            range.contains(&offset).then_some((note, range))
        })
    }

    /// Whether the excerpt is of this file.
    pub(super) fn holds(&self, excerpt: &Excerpt) -> bool {
        excerpt.file == self.source().name
    }

    /// The scenario that starts last before an offset, or else the spec's first conversation.
    pub(super) fn job_at(&self, offset: usize) -> Option<Job> {
        let jobs = self.spec().jobs().ok()?;
        let has_begun = |job: &&Job| {
            let range = job.scenario().and_then(|it| self.source.range_of(it.span));
            range.is_some_and(|it| it.start <= offset)
        };
        let first = || jobs.iter().find(|job| can_be_read(job));
        jobs.iter().rfind(has_begun).or_else(first).cloned()
    }

    /// Looks at the conversation of [`Self::job_at`].
    pub(super) fn with_stream<T>(
        &self,
        offset: usize,
        look: impl FnOnce(&Stream) -> Option<T>,
    ) -> Option<T> {
        let job = self.job_at(offset)?;
        let loaded = match job.scenario() {
            Some(_) => Loaded::of_job(&job, None).ok()?,
            None => Loaded::read(job.read().ok()?, None),
        };
        let (stream, _) = loaded.validate(&self.harmless);
        look(&stream)
    }

    /// A position past the end of its line, or of the text, is at that end.
    pub(super) fn offset(&self, position: Position) -> Option<usize> {
        let Some(line) = self.lines.line(position.line) else {
            return Some(self.text().len());
        };
        let line = Range::<usize>::from(line);
        let wide = WideLineCol {
            line: position.line,
            col: position.character.min(MAX_COLUMN),
        };
        let column = self.lines.to_utf8(WideEncoding::Utf16, wide)?.col as usize;
        let content = self.text()[line.clone()].trim_end_matches(['\r', '\n']);
        Some(line.start + content.floor_char_boundary(column))
    }

    pub(super) fn range(&self, offsets: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range {
            start: self.position(offsets.start).unwrap_or_default(),
            end: self.position(offsets.end).unwrap_or_default(),
        }
    }

    fn position(&self, offset: usize) -> Option<Position> {
        let narrow = self.lines.try_line_col((offset as u32).into())?;
        let wide = self.lines.to_wide(WideEncoding::Utf16, narrow)?;
        Some(Position::new(wide.line, wide.col))
    }
}

/// Reading a pipe or a device would stall the server, and only a target has a package's fixtures.
pub(super) fn can_be_read(job: &Job) -> bool {
    let is_plain = |path: &Path| path.is_file() || (!path.exists() && path != "-");
    job.scenario().is_some() || !job.is_of_package() && job.fixture_paths().all(is_plain)
}

/// A place in any file. `line` is from 1; `column` is in UTF-16 units, from 0.
pub(super) fn location(file: &str, line: usize, column: usize) -> Option<Location> {
    let uri = Url::from_file_path(std::path::absolute(file).ok()?).ok()?;
    let position = Position::new(line as u32 - 1, column as u32);
    let range = lsp_types::Range::new(position, position);
    Some(Location { uri, range })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(text: &str) -> Document {
        let uri = Url::parse("untitled:a").unwrap();
        let mut buffers = Buffers::default();
        buffers.set(uri.clone(), text);
        Document::open(&uri, &buffers, &Harmless::default()).unwrap()
    }

    #[test]
    fn positions_count_utf16_units() {
        let document = document("# 车🚆x\r\n# y");
        for (line, column, offset) in [(0, 0, 0), (0, 3, 5), (0, 5, 9), (1, 2, 14)] {
            let position = Position::new(line, column);
            assert_eq!(document.offset(position), Some(offset));
            assert_eq!(document.position(offset), Some(position));
        }
    }

    #[test]
    fn a_position_past_the_end_is_at_the_end() {
        let document = document("# 车\r\n# y");
        assert_eq!(document.offset(Position::new(0, u32::MAX)), Some(5));
        assert_eq!(document.offset(Position::new(7, 0)), Some(10));
    }
}
