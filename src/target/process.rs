//! A child process that is spoken to line by line, and that never outlives us.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Command, Stdio},
    sync::{
        Arc, Mutex, MutexGuard, Once, PoisonError, Weak,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use process_wrap::std::{ChildWrapper, CommandWrap};

const MAX_LINE: u64 = 300 << 20;
const TAIL_SIZE: usize = 4000;
const POLL: Duration = Duration::from_millis(50);

type Handle = Mutex<Box<dyn ChildWrapper>>;

static CHILDREN: Mutex<Vec<Weak<Handle>>> = Mutex::new(Vec::new());
static ENDS_GENTLY: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(crate) struct Process {
    child: Arc<Handle>,
    input: Option<Sender<String>>,
    output: Receiver<Result<String, Silence>>,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_reader: thread::JoinHandle<()>,
}

/// Why no line came.
pub(crate) enum Silence {
    TimedOut,
    Ended(String),
    LineTooLong,
    Interrupted,
}

impl Process {
    pub(crate) fn spawn(mut command: Command) -> io::Result<Self> {
        watch_for_interrupts();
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

        let mut children = lock(&CHILDREN);
        let mut child = command.spawn()?;
        let pipes = child
            .stdin()
            .take()
            .zip(child.stdout().take())
            .zip(child.stderr().take());
        let ((mut stdin, stdout), stderr_pipe) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let child = Arc::new(Mutex::new(child));
        children.retain(|child| child.strong_count() > 0);
        children.push(Arc::downgrade(&child));

        // Each pipe has a thread, so that a child that stops reading or floods cannot block us.
        let (input, to_write) = mpsc::channel::<String>();
        thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|line| stdin.write_all(line.as_bytes()))
        });
        let (lines, output) = mpsc::sync_channel(4);
        thread::spawn(move || {
            read_lines(stdout).try_for_each(|line| lines.send(line).map_err(drop))
        });
        let stderr = Arc::new(Mutex::new(Vec::new()));
        let tail = stderr.clone();
        let stderr_reader = thread::spawn(move || keep_tail(stderr_pipe, &tail));
        Ok(Self {
            child,
            input: Some(input),
            output,
            stderr,
            stderr_reader,
        })
    }

    /// A child that has gone shows itself at the next `receive`.
    pub(crate) fn send(&self, line: String) {
        self.input
            .iter()
            .for_each(|input| drop(input.send(line.clone() + "\n")));
    }

    pub(crate) fn receive(&self, deadline: Instant) -> Result<String, Silence> {
        let mut has_exited = false;
        loop {
            let left = deadline
                .checked_duration_since(Instant::now())
                .ok_or(Silence::TimedOut)?;
            match self.output.recv_timeout(left.min(POLL)) {
                _ if IS_INTERRUPTED.load(Ordering::Relaxed) => return Err(Silence::Interrupted),
                Ok(line) => return line,
                // A grandchild may hold the pipe open after the child has exited.
                Err(RecvTimeoutError::Timeout) if !has_exited => {
                    has_exited = self.exit_status(Duration::ZERO).is_some()
                }
                Err(_) => {
                    return Err(Silence::Ended(
                        self.exit_status(POLL * 10)
                            .unwrap_or("it closed its stdout".into()),
                    ));
                }
            }
        }
    }

    /// Closes its stdin and gives it a moment to end by itself.
    pub(crate) fn finish(mut self) {
        self.input = None;
        self.exit_status(Duration::from_secs(1));
    }

    /// The end of what it has written to stderr, as a note for a finding.
    pub(crate) fn stderr_note(&self) -> Option<String> {
        wait_for(POLL * 2, || self.stderr_reader.is_finished().then_some(()));
        let tail = lock(&self.stderr);
        let text = String::from_utf8_lossy(&tail[tail.len().saturating_sub(TAIL_SIZE)..]);
        // The first line may have lost its start, and with it the sign that it holds a secret.
        let lines: Vec<_> = text
            .trim_end()
            .lines()
            .skip(usize::from(tail.len() > TAIL_SIZE))
            .collect();
        let shown: String = lines[lines.len().saturating_sub(20)..]
            .iter()
            .map(|line| format!("\n  {line}"))
            .collect();
        (!shown.is_empty()).then(|| format!("Its stderr ends:{shown}"))
    }

    fn exit_status(&self, patience: Duration) -> Option<String> {
        wait_for(patience, || {
            lock(&self.child).inner_mut().try_wait().ok().flatten()
        })
        .map(|status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = lock(&self.child);
        let _ = child.start_kill();
        let _ = child.inner_mut().wait();
    }
}

impl Silence {
    /// What the child did, to follow its name in a sentence.
    pub(crate) fn describe(&self, timeout: Duration) -> String {
        match self {
            Self::TimedOut => format!("did not answer within {} s", timeout.as_secs_f64()),
            Self::Ended(how) => format!("ended without an answer ({how})"),
            Self::LineTooLong => "wrote a line longer than the limit of 300 MiB".into(),
            Self::Interrupted => "was interrupted".into(),
        }
    }
}

/// Makes the first Ctrl-C an error of `receive`, so that the caller can save its work.
pub(crate) fn end_gently_on_interrupt() {
    ENDS_GENTLY.store(true, Ordering::Relaxed);
}

/// A process group of its own does not get the terminal's Ctrl-C, so we pass it on.
fn watch_for_interrupts() {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        let _ = ctrlc::set_handler(|| {
            if ENDS_GENTLY.swap(false, Ordering::Relaxed) {
                return IS_INTERRUPTED.store(true, Ordering::Relaxed);
            }
            // The locks are held to the end, so that no child is started or reported as crashed meanwhile.
            let children = lock(&CHILDREN);
            let alive: Vec<_> = children.iter().filter_map(Weak::upgrade).collect();
            let mut held: Vec<_> = alive.iter().map(|child| lock(child)).collect();
            held.iter_mut().for_each(|child| drop(child.start_kill()));
            std::process::exit(130);
        });
    });
}

fn read_lines(pipe: impl Read) -> impl Iterator<Item = Result<String, Silence>> {
    let mut reader = Some(BufReader::with_capacity(1 << 16, pipe));
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = reader
            .as_mut()?
            .take(MAX_LINE)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|length| *length > 0)?;
        if length as u64 == MAX_LINE {
            reader = None;
            return Some(Err(Silence::LineTooLong));
        }
        Some(Ok(String::from_utf8(line).unwrap_or_else(|error| {
            String::from_utf8_lossy(error.as_bytes()).into()
        })))
    })
}

fn keep_tail(mut pipe: impl Read, tail: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        let mut tail = lock(tail);
        tail.extend(&buffer[..length]);
        let excess = tail.len().saturating_sub(2 * TAIL_SIZE);
        tail.drain(..excess);
    }
}

fn wait_for<T>(patience: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match probe() {
            None if started.elapsed() < patience => thread::sleep(Duration::from_millis(5)),
            found => return found,
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
