//! The status lines and headers that `curl -i` leaves in a capture.

use crate::{
    finding::{Finding, Rule},
    text::{Source, clip},
};

/// What follows the headers. There is a block of them for each redirect and `100 Continue` too.
pub(crate) fn body(source: &Source) -> Result<&str, Box<Finding>> {
    let mut rest = source.text.as_str();
    let mut status_line = None;
    while rest.trim_start().starts_with("HTTP/") {
        rest = rest.trim_start();
        status_line = rest.lines().next();
        let headers = rest
            .split_inclusive('\n')
            .take_while(|line| !line.trim().is_empty());
        rest = &rest[headers.map(str::len).sum()..];
    }
    match status_line.and_then(|line| failed_request(source, line)) {
        Some(finding) => Err(Box::new(finding)),
        None => Ok(rest),
    }
}

/// The code in a status line.
pub(crate) fn status(line: &str) -> Option<u16> {
    line.strip_prefix("HTTP/")?
        .split_whitespace()
        .nth(1)?
        .parse()
        .ok()
}

/// A finding, if the line is the status line of a response that has no stream.
pub(crate) fn failed_request(source: &Source, line: &str) -> Option<Finding> {
    if status(line)? < 300 {
        return None;
    }
    let message = format!(
        "the server answered `{}`, not with a stream",
        clip(line.trim(), 60)
    );
    let finding = Finding::error(Rule::UnknownFormat, message)
        .at(source.span_of(line), "the request failed")
        .help("Fix the request, then capture the response again.".to_owned());
    Some(finding)
}
