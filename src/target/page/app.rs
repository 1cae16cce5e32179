//! The user's app: starting it, and waiting until it answers.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use super::{settings::PageSettings, unavailable};
use crate::{
    finding::Finding,
    target::process::{Process, Silence},
};

/// A development server may have to build the app first.
const LEAST_PATIENCE: Duration = Duration::from_mins(2);
const POLL: Duration = Duration::from_millis(100);

/// The shell stays as a guard. When auic ends, even by `kill -9`, its stdin closes and it ends the whole group.
const GUARD: &str =
    r#"exec 3<&0; { cat <&3; kill -KILL 0; } >/dev/null 2>&1 & sh -c "$1" >&2 3<&- </dev/null"#;

/// Runs `start`, unless there is none or the address already answers. Dropping the process stops the app.
pub(super) fn start(
    settings: &PageSettings,
    timeout: Duration,
) -> Result<Option<Process>, Box<Finding>> {
    let Some(start) = &settings.start else {
        return Ok(None);
    };
    if is_listening(&settings.url) {
        return Ok(None);
    }
    let mut command = Command::new("sh");
    command.args(["-c", GUARD, "sh", start]);
    command.current_dir(&settings.folder).env("BROWSER", "none");
    let process = Process::spawn(command)
        .map_err(|error| unavailable(format!("`{start}` cannot be run: {error}"), ""))?;

    let patience = timeout.max(LEAST_PATIENCE);
    let deadline = Instant::now() + patience;
    while !is_listening(&settings.url) {
        let problem = match process.receive(Instant::now() + POLL) {
            Err(Silence::Ended(how)) => format!("ended ({how})"),
            Err(Silence::Interrupted) => "was interrupted".into(),
            _ if Instant::now() > deadline => format!("ran for {} s", patience.as_secs()),
            _ => continue,
        };
        let message = format!(
            "`{start}` {problem}, and nothing answers at {}",
            settings.url
        );
        let mut finding = unavailable(message, "Check `start`, and the port in `page`.");
        finding.notes.extend(process.stderr_note());
        return Err(finding);
    }
    Ok(Some(process))
}

fn is_listening(url: &str) -> bool {
    let addresses = url::Url::parse(url).map(|url| url.socket_addrs(|| None));
    let mut addresses = addresses.into_iter().flatten().flatten();
    addresses.any(|address| std::net::TcpStream::connect_timeout(&address, POLL * 10).is_ok())
}
