//! The user's app: starting it, and waiting until it answers.

use std::{
    net::TcpStream,
    process::Command,
    time::{Duration, Instant},
};

use super::{address::Address, settings::PageSettings, unavailable};
use crate::{
    finding::Finding,
    target::process::{NoReply, Process},
};

/// A development server may have to build the app first.
const LEAST_TIMEOUT: Duration = Duration::from_mins(2);
const POLL: Duration = Duration::from_millis(100);
/// How long the app has to stop what it has started outside its process group, such as a container.
const GRACE: Duration = Duration::from_secs(3);

/// Runs the command and writes its status, but stays, since it may have left a server in the background.
/// Once asked to end, it waits for all that hold the command's output.
/// When auic is killed, stdin closes, and the job in the background ends the group as auic would have.
const GUARD: &str = r#"
exec 3<&0 4>&1
{ trap '' TERM; cat <&3; kill -TERM 0; sleep 3; kill -KILL 0; } >/dev/null 2>&1 4>&- &
trap exit TERM
{ sh -c "$1" 3<&- 4>&- </dev/null; echo $? >&4; } 2>&1 | { trap '' TERM; cat >&2; }
wait
"#;

/// Runs `start`, unless there is none or the address already answers. Dropping the process stops the app.
pub(super) fn start(
    settings: &PageSettings,
    timeout: Duration,
) -> Result<Option<Process>, Box<Finding>> {
    let url = &settings.url;
    let Some(start) = &settings.start else {
        return Ok(None);
    };
    if is_listening(url) {
        return Ok(None);
    }
    let mut command = Command::new("sh");
    command.args(["-c", GUARD, "sh", start]);
    command.current_dir(&settings.folder).env("BROWSER", "none");
    let process = Process::spawn_script(command, b'\n')
        .map_err(|error| unavailable(format!("`{start}` cannot be run: {error}"), ""))?;
    process.end_with_grace(GRACE);

    let start_timeout = timeout.max(LEAST_TIMEOUT);
    let mut deadline = Instant::now() + start_timeout;
    let mut so_far = format!("has run for {} s", start_timeout.as_secs());
    while !is_listening(url) {
        match process.receive(Instant::now() + POLL) {
            Ok(status) if status.trim() == "0" => {
                deadline = Instant::now() + timeout;
                so_far = format!("ended {} s ago", timeout.as_secs_f64());
                continue;
            }
            Ok(status) => so_far = format!("failed with the status {}", status.trim()),
            Err(NoReply::TimedOut) if Instant::now() < deadline => continue,
            Err(NoReply::TimedOut) => {}
            Err(silence) => so_far = silence.describe(timeout),
        }
        let message = format!("`{start}` {so_far}, and nothing answers at {url}");
        let mut finding = unavailable(message, "Check `start`, and the port in `page`.");
        finding.notes.extend(process.stderr_note());
        return Err(finding);
    }
    Ok(Some(process))
}

fn is_listening(url: &Address) -> bool {
    let answers = |socket| TcpStream::connect_timeout(socket, POLL * 10).is_ok();
    url.sockets().iter().any(answers)
}
