//! A child process that is spoken to line by line, and that never outlives us.

mod interrupt;
mod pipes;
mod program;

use std::{
    io,
    process::{Command, ExitStatus, Stdio},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

pub(crate) use interrupt::{
    end_gently_on_interrupt, has_happened as was_interrupted, remove_folder, remove_on_interrupt,
    without_interrupt,
};
use pipes::StderrTail;
use process_wrap::std::{ChildWrapper, CommandWrap};
pub(crate) use program::{command_of, split_command};

/// How often a wait for a line looks whether the child has exited, or Ctrl-C was pressed.
const POLL: Duration = Duration::from_millis(50);

/// The handler of Ctrl-C must be able to end a child while another thread waits for it.
type SharedChild = Mutex<Child>;

/// A child with its process group.
struct Child {
    group: Box<dyn ChildWrapper>,
    /// How long it has to end by itself, once it is asked to.
    grace: Duration,
    /// A member of the group that ends it if we are killed.
    watchdog: Option<std::process::Child>,
}

/// A running child. Dropping it ends the child, and all that the child has started.
pub(crate) struct Process {
    child: Arc<SharedChild>,
    /// `None` once its stdin is closed.
    stdin: Option<Sender<String>>,
    stdout: Receiver<Result<String, NoReply>>,
    stderr: StderrTail,
    separator: u8,
}

/// Why no line came.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum NoReply {
    TimedOut,
    /// With the exit status, or with whatever else is known.
    Ended(String),
    LineTooLong,
    Interrupted,
}

impl Process {
    pub(crate) fn spawn(command: Command) -> io::Result<Self> {
        let process = Self::spawn_script(command, b'\n')?;
        let mut child = lock(&process.child);
        child.watchdog = start_watchdog(child.group.id());
        drop(child);
        Ok(process)
    }

    /// For a script of our own, which cleans up by itself when its stdin closes. Its lines end in `separator`.
    pub(crate) fn spawn_script(mut command: Command, separator: u8) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        // In a group of its own, its children can be ended with it.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);

        let child = interrupt::spawn_watched(&mut command)?;
        let mut locked = lock(&child);
        let stdin = locked
            .group
            .stdin()
            .take()
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let stdout = locked
            .group
            .stdout()
            .take()
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let stderr = locked
            .group
            .stderr()
            .take()
            .ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            child: child.clone(),
            stdin: Some(pipes::write_lines(stdin)),
            stdout: pipes::read_lines(stdout, separator),
            separator,
            stderr: StderrTail::follow(stderr),
        })
    }

    /// From now on it gets `SIGTERM`, and this much time, before it is killed.
    pub(crate) fn end_with_grace(&self, grace: Duration) {
        lock(&self.child).grace = grace;
    }

    /// Never waits, and never fails: a child that has gone shows itself at the next `receive`.
    pub(crate) fn send(&self, mut line: String) {
        line.push(self.separator.into());
        if let Some(stdin) = &self.stdin {
            let _ = stdin.send(line);
        }
    }

    /// The next line of its stdout, with the line break.
    pub(crate) fn receive(&self, deadline: Instant) -> Result<String, NoReply> {
        let mut has_exited = false;
        loop {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Err(NoReply::TimedOut);
            };
            let received = self.stdout.recv_timeout(left.min(POLL));
            if interrupt::has_happened() {
                return Err(NoReply::Interrupted);
            }
            match received {
                Ok(line) => return line,
                // A grandchild may hold the pipe open after the child has exited.
                Err(RecvTimeoutError::Timeout) if !has_exited => {
                    has_exited = self.exit_status(Duration::ZERO).is_some();
                }
                Err(_) => return Err(NoReply::Ended(self.how_it_ended())),
            }
        }
    }

    /// Closes its stdin and gives it a moment to end by itself.
    pub(crate) fn finish(mut self) {
        self.stdin = None;
        self.exit_status(Duration::from_secs(1));
    }

    /// The end of what it has written to stderr, as a note for a finding.
    pub(crate) fn stderr_note(&self) -> Option<String> {
        // The last words of a child that has just died may still be in the pipe.
        wait_until(POLL * 2, || self.stderr.is_closed());
        self.stderr.note()
    }

    fn how_it_ended(&self) -> String {
        match self.exit_status(POLL * 10) {
            Some(status) => status.to_string(),
            None => "it closed its stdout".into(),
        }
    }

    /// `None` if it still runs after `timeout`.
    fn exit_status(&self, timeout: Duration) -> Option<ExitStatus> {
        let mut status = None;
        wait_until(timeout, || {
            status = lock(&self.child)
                .group
                .inner_mut()
                .try_wait()
                .unwrap_or(None);
            status.is_some()
        });
        status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        lock(&self.child).end();
    }
}

impl Child {
    fn end(&mut self) {
        #[cfg(unix)]
        if !self.grace.is_zero() {
            const SIGTERM: i32 = 15;
            let _ = self.group.signal(SIGTERM);
            let leader = self.group.inner_mut();
            wait_until(self.grace, || !matches!(leader.try_wait(), Ok(None)));
        }
        let _ = self.group.start_kill();
        let _ = self.group.inner_mut().wait();
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.wait();
        }
    }
}

/// No handler runs on `SIGKILL`, but the system closes our end of the watchdog's stdin.
#[cfg(unix)]
fn start_watchdog(group: u32) -> Option<std::process::Child> {
    use std::os::unix::process::CommandExt;

    let mut command = Command::new("/bin/sh");
    command.args(["-c", "trap '' HUP INT TERM; read -r line; kill -KILL 0"]);
    command.process_group(group as i32).stdin(Stdio::piped());
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().ok()
}

#[cfg(not(unix))]
fn start_watchdog(_group: u32) -> Option<std::process::Child> {
    None
}

impl NoReply {
    /// What the child did, to follow its name in a sentence.
    pub(crate) fn describe(&self, timeout: Duration) -> String {
        match self {
            Self::TimedOut => format!("did not answer within {} s", timeout.as_secs_f64()),
            Self::Ended(how) => format!("ended without an answer ({how})"),
            Self::LineTooLong => format!(
                "wrote a line longer than the limit of {} MiB",
                pipes::MAX_LINE >> 20
            ),
            Self::Interrupted => "was interrupted".into(),
        }
    }
}

/// Asks at least once, and gives up after `timeout`.
fn wait_until(timeout: Duration, mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() && started.elapsed() < timeout {
        thread::sleep(Duration::from_millis(5));
    }
}

/// A child must be ended even after a panic in another thread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    /// Sends one line to a shell script, and checks what comes back first.
    #[track_caller]
    fn check(script: &str, timeout: Duration, expected: &Result<String, NoReply>) {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let process = Process::spawn(command).unwrap();
        process.send("hello".into());
        assert_eq!(&process.receive(Instant::now() + timeout), expected);
    }

    #[test]
    fn a_child_answers_or_its_silence_has_a_reason() {
        let ended = |how: &str| Err(NoReply::Ended(how.into()));
        let cases = [
            ("cat", Ok("hello\n".into())),
            ("exit 3", ended("exit status: 3")),
            ("sleep 60 & exit 4", ended("exit status: 4")),
            ("exec sleep 60 >&-", ended("it closed its stdout")),
        ];
        for (script, expected) in cases {
            check(script, Duration::from_secs(30), &expected);
        }
        check("sleep 60", POLL, &Err(NoReply::TimedOut));
    }
}
