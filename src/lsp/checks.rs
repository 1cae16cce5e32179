//! What has been found in each buffer: on the reference while the user types, and on the target when asked.

use foldhash::HashMap;
use lsp_types::Url;

use super::{
    buffers::Buffers,
    configured::FinishedRun,
    diagnostics::{self, Found, Judge},
    document::Document,
    unchanged::{Parts, Unchanged},
};

#[derive(Default)]
pub(super) struct Checks(HashMap<Url, OfBuffer>);

#[derive(Default)]
struct OfBuffer {
    unchanged: Unchanged,
    found: Vec<Found>,
    /// What the target has said of each scenario, or under `None` of a spec that has none.
    on_target: HashMap<Option<String>, Vec<Found>>,
    /// The text that it has said that of.
    judged_text: String,
}

impl Checks {
    /// Checks what has changed in a buffer. Gives the document, without the rest.
    pub(super) fn update(&mut self, document: Document, buffers: &Buffers) -> Document {
        let text = buffers.text(&document.uri).unwrap_or_default();
        let own = self.0.entry(document.uri.clone()).or_default();
        let parts = Parts::of(text);
        let document = document.without_unchanged(&parts, &own.unchanged, 0);
        let findings = diagnostics::find(&document);
        let used = &document.spec().compiled.sources[1..];
        own.unchanged
            .remember(&parts, &findings.quiet, used, buffers);
        own.found = findings.found;
        if own.judged_text != text {
            own.on_target.clear();
        }
        document
    }

    /// The document without the quiet scenarios, for a question about one place.
    pub(super) fn around(&self, cursor: usize, document: Document, buffers: &Buffers) -> Document {
        match (self.0.get(&document.uri), buffers.text(&document.uri)) {
            (Some(own), Some(text)) => {
                document.without_unchanged(&Parts::of(text), &own.unchanged, cursor)
            }
            _ => document,
        }
    }

    pub(super) fn add_run(&mut self, run: FinishedRun) {
        if let Some(own) = self.0.get_mut(&run.uri) {
            if own.judged_text != run.text {
                own.on_target.clear();
            }
            own.judged_text = run.text;
            own.on_target.extend(run.found);
        }
    }

    pub(super) fn forget(&mut self, uri: &Url) {
        self.0.remove(uri);
    }

    /// What has been run on the target shows the target's verdict, and not the reference's.
    pub(super) fn shown(&self, uri: &Url) -> Vec<Found> {
        let Some(own) = self.0.get(uri) else {
            return Vec::new();
        };
        let is_kept =
            |it: &&Found| it.judge == Judge::Compiler || !own.on_target.contains_key(&it.scenario);
        let kept = own.found.iter().filter(is_kept);
        kept.chain(own.on_target.values().flatten())
            .cloned()
            .collect()
    }
}
