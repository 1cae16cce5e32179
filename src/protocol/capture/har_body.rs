//! The body of a response in a HAR, with what the exporter did to it undone.

use std::{
    io,
    path::{Component, Path},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use encoding_rs::WINDOWS_1252;

use super::{
    response::{Body, MissingBody, Response},
    wire,
};
use crate::{
    finding::{Finding, Rule},
    json::{RawJson, SharedJson},
    protocol::charset::ReadFile,
    text::{Encoding, Source, Span, Splice, quote},
};

/// Firefox keeps so many bytes of a body, by default.
const FIREFOX_LIMIT: usize = 1 << 20;

/// What a HAR tells of the tool that wrote it.
#[derive(Clone)]
pub(super) struct Exporter {
    /// The folder of the HAR, where Playwright may keep bodies.
    folder: Arc<Path>,
    read_other: Option<ReadFile>,
    is_chromium: bool,
}

impl Exporter {
    pub(super) fn of(har: &Source, root: RawJson, read_other: Option<ReadFile>) -> Self {
        let is = |path, name| root.string(path).is_some_and(|it| it == name);
        Self {
            folder: Path::new(&har.name)
                .parent()
                .unwrap_or(Path::new(""))
                .into(),
            read_other,
            is_chromium: is("log.creator.name", "WebInspector")
                || is("log.browser.name", "chromium"),
        }
    }

    /// The bytes of a `_file`. A HAR from someone else cannot name a hidden file, or one outside its folder.
    pub(super) fn read_file(&self, name: &str) -> io::Result<Vec<u8>> {
        let is_plain = |step| matches!(step, Component::Normal(it) if !it.as_encoded_bytes().starts_with(b"."));
        if !Path::new(name).components().all(is_plain) {
            return Err(io::Error::other(
                "it is hidden, or outside the HAR's folder",
            ));
        }
        let read = self.read_other.ok_or(io::ErrorKind::NotFound)?;
        read(&self.folder.join(name))
    }
}

/// Gives the response, which has its headers, the body that this `content` holds or names.
pub(super) fn read(content: &SharedJson, exporter: &Exporter, response: &mut Response) {
    let size = content.json().get("size").and_then(RawJson::as_integer);
    let size = size.and_then(|size| usize::try_from(size).ok());
    response.body = match stored_text(content, exporter, response) {
        Err(finding) => Body::Unreadable(finding),
        Ok(Some(text)) if !text.text.is_empty() || size.unwrap_or(0) == 0 => {
            let header = response.header("content-type");
            let has_charset = header.is_some_and(|it| it.value.to_lowercase().contains("charset"));
            let has_a_character_for_each_byte = || size == Some(text.text.chars().count());
            let mut body = text.clone();
            if !has_charset
                && (exporter.is_chromium || has_a_character_for_each_byte())
                && let Some(restored) = from_windows_1252(&text)
            {
                response.sources.push(restored.clone());
                body = restored;
            }
            Body::Text(without_padding(body, size, response))
        }
        Ok(_) => Body::NotKept(MissingBody::Unexplained),
    };
}

fn stored_text(
    content: &SharedJson,
    exporter: &Exporter,
    response: &mut Response,
) -> Result<Option<Arc<Source>>, Box<Finding>> {
    let text = content.get("text").and_then(|text| text.unescaped());
    let is_base64 = content.json().string("encoding").as_deref() == Some("base64");
    let source = if let Some(file) = content.get("_file") {
        let name = file.json().as_str().unwrap_or_default();
        let bytes = exporter.read_file(&name).map_err(|error| {
            let message = format!(
                "the body is in the file {}, which cannot be read: {error}",
                quote(&name)
            );
            let help = "Keep that file beside the HAR, or record with `content: \"embed\"`.";
            refusal(Rule::EmptyStream, &message, file.span(), help)
        })?;
        let path = exporter.folder.join(&*name);
        Source::new(path.to_string_lossy(), to_text(&bytes, response))
    } else if let Some(encoded) = text.clone().filter(|_| is_base64) {
        let text = to_text(&from_base64(&encoded)?, response);
        Source::decoded(text, encoded, Encoding::Base64)
    } else {
        return Ok(text);
    };
    response.sources.push(source.clone());
    Ok(Some(source))
}

fn from_base64(encoded: &Source) -> Result<Vec<u8>, Box<Finding>> {
    let digits = encoded.text.replace(['\r', '\n', '='], "");
    let message = match BASE64_STANDARD_NO_PAD.decode(digits) {
        Err(_) => "the body is marked as base64, but is not",
        Ok(bytes) if bytes.starts_with(&[0x1f, 0x8b]) => "the body is still gzip data",
        Ok(bytes) => return Ok(bytes),
    };
    let help = "Export the HAR again, from a browser.";
    Err(refusal(
        Rule::InvalidEncoding,
        message,
        encoded.span(0..0),
        help,
    ))
}

/// Notes the first bytes that are no UTF-8. Half a character at the end only shows that the body was cut.
fn to_text(bytes: &[u8], response: &mut Response) -> String {
    let end = bytes
        .iter()
        .rposition(|byte| *byte != 0)
        .map_or(0, |last| last + 1);
    let error = str::from_utf8(&bytes[..end])
        .err()
        .filter(|it| it.error_len().is_some());
    response.first_bad_byte = error.map(|it| it.valid_up_to());
    String::from_utf8_lossy(bytes).into()
}

/// Chromium exports a body that names no charset as if it were windows-1252. Clients read it as UTF-8.
/// `None` if the text is not UTF-8 that was misread so.
fn from_windows_1252(misread: &Arc<Source>) -> Option<Arc<Source>> {
    if misread.text.is_ascii() {
        return None;
    }
    let mut splice = Splice::of(misread);
    let mut rest = misread.text.as_str();
    while let Some(start) = rest.find(|it: char| !it.is_ascii()) {
        let length = rest[start..].find(|it: char| it.is_ascii());
        let end = length.map_or(rest.len(), |length| start + length);
        let (bytes, _, is_unmappable) = WINDOWS_1252.encode(&rest[start..end]);
        splice.copy(&rest[..start]);
        match str::from_utf8(&bytes) {
            Ok(characters) if !is_unmappable => splice.replace(&rest[start..end], characters),
            // The body was cut within a character.
            Err(error) if end == rest.len() && error.error_len().is_none() => {}
            _ => return None,
        }
        rest = &rest[end..];
    }
    splice.copy(rest);
    let spliced = splice.finish();
    Some(Source::decoded(
        spliced.text.clone(),
        spliced,
        Encoding::Windows1252,
    ))
}

/// Firefox cuts a long body, and may fill it up with NULs. The response then counts as cut off.
fn without_padding(body: Arc<Source>, size: Option<usize>, response: &mut Response) -> Arc<Source> {
    let kept = body.text.trim_end_matches('\0');
    let is_at_the_limit = kept.len().abs_diff(FIREFOX_LIMIT) < 4 && size > Some(kept.len());
    if kept.len() == body.text.len() && !is_at_the_limit {
        return body;
    }
    response.error = Some(wire::CUT_BY_FIREFOX.into());
    let mut splice = Splice::of(&body);
    splice.copy(kept);
    splice.finish()
}

fn refusal(rule: Rule, message: &str, span: Span, help: &str) -> Box<Finding> {
    let finding = Finding::error(rule, message).at(span, "this body");
    Box::new(finding.help(help.to_owned()))
}
