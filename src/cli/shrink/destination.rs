//! The files that a shrunk conversation is written to.

use std::path::{Path, PathBuf};

use crate::{
    cli::settings::invalid,
    finding::Finding,
    runner::{Job, Shrunk, files, is_spec},
    spec::literal,
};

const SPEC_HEADING: &str = "# Written by `auic shrink`.\n";

/// Where the stream goes, and its spec.
pub(super) struct Destination {
    stream: PathBuf,
    spec: Option<PathBuf>,
}

/// The files that were written.
pub(super) struct Written {
    pub parts: Vec<PathBuf>,
    pub spec: Option<PathBuf>,
}

impl Destination {
    /// With a spec, `output` may name either file.
    pub(super) fn new(output: &Path, job: &Job) -> Result<Self, Box<Finding>> {
        if output == "-" {
            return Err(invalid("`--output` needs the name of a file"));
        }
        let mut stream = output.to_owned();
        if is_spec(output) {
            if job.spec.is_none() {
                let name = files::name_of(output);
                return Err(invalid(format!(
                    "`{name}` would be taken for a spec, and the output is a stream"
                )));
            }
            let of_input = job.parts[0]
                .path
                .extension()
                .filter(|_| job.scenario().is_none());
            stream.set_extension(of_input.unwrap_or("json".as_ref()));
        }
        files::check_writable(&stream)?;
        Ok(Self {
            stream,
            spec: job.spec.is_some().then(|| output.with_extension("aui")),
        })
    }

    /// It may be written in as many as `most_parts` files.
    pub(super) fn refuse_to_replace(&self, most_parts: usize) -> Result<(), Box<Finding>> {
        let outputs = [self.parts(1), self.parts(most_parts)].concat();
        for path in outputs.iter().chain(&self.spec) {
            files::refuse_to_replace(path)?;
        }
        Ok(())
    }

    pub(super) fn write(&self, shrunk: &Shrunk) -> Result<Written, Box<Finding>> {
        let parts = self.parts(shrunk.files.len());
        for (path, text) in parts.iter().zip(&shrunk.files) {
            files::write(path, text)?;
        }
        if let (Some(path), Some(statements)) = (&self.spec, &shrunk.spec) {
            let name = |part: &PathBuf| literal(&files::relative(part, files::folder_of(path)));
            let names: Vec<_> = parts.iter().map(name).collect();
            let text = format!("{SPEC_HEADING}fixture {}\n{statements}", names.join(", "));
            files::write(path, &text)?;
        }
        Ok(Written {
            parts,
            spec: self.spec.clone(),
        })
    }

    /// `out.sse`, or `out-1.sse`, `out-2.sse` and so on.
    fn parts(&self, count: usize) -> Vec<PathBuf> {
        if count == 1 {
            return vec![self.stream.clone()];
        }
        let numbered = |number| {
            let mut name = self.stream.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}"));
            let path = self.stream.with_file_name(name);
            path.with_added_extension(self.stream.extension().unwrap_or_default())
        };
        (1..=count).map(numbered).collect()
    }
}
