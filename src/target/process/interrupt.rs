//! Ctrl-C. A child in a process group of its own does not get it from the terminal, so we end the child.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, Once, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use process_wrap::std::CommandWrap;

use super::{Child, SharedChild, lock, wait_until};

/// What shells report for a command that was ended by `SIGINT`.
const EXIT_INTERRUPTED: i32 = 130;
/// A terminal signals auic, and so does each launcher above it, such as npm's.
const SAME_KEYSTROKE: Duration = Duration::from_millis(250);

static CHILDREN: Mutex<Vec<Weak<SharedChild>>> = Mutex::new(Vec::new());
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static UNINTERRUPTED: Mutex<()> = Mutex::new(());
static ENDS_GENTLY: AtomicBool = AtomicBool::new(false);
/// When that first Ctrl-C came.
static FIRST: OnceLock<Instant> = OnceLock::new();

/// Makes the first Ctrl-C an error of `Process::receive`, so that the caller can save its work.
pub(crate) fn end_gently_on_interrupt() {
    ENDS_GENTLY.store(true, Ordering::Relaxed);
    set_handler();
}

/// Makes Ctrl-C wait for short work that would leave something behind.
pub(crate) fn without_interrupt<T>(work: impl FnOnce() -> T) -> T {
    set_handler();
    let _held = lock(&UNINTERRUPTED);
    work()
}

/// For a throwaway folder that a child works in. Ctrl-C runs no destructor.
pub(crate) fn remove_on_interrupt(folder: &Path) {
    lock(&FOLDERS).push(folder.into());
}

/// A child's own children may still write in its folder as they die.
pub(crate) fn remove_folder(folder: &Path) {
    wait_until(Duration::from_secs(2), || {
        let _ = std::fs::remove_dir_all(folder);
        !folder.exists()
    });
}

/// Whether that first Ctrl-C has come.
pub(crate) fn has_happened() -> bool {
    FIRST.get().is_some()
}

/// Starts a child that Ctrl-C will end.
pub(super) fn spawn_watched(command: &mut CommandWrap) -> io::Result<Arc<SharedChild>> {
    set_handler();
    // The list is locked first, so that the handler cannot miss a child that is just starting.
    let mut children = lock(&CHILDREN);
    let child = Arc::new(Mutex::new(Child {
        group: command.spawn()?,
        grace: Duration::ZERO,
        watchdog: None,
    }));
    children.retain(|child| child.strong_count() > 0);
    children.push(Arc::downgrade(&child));
    Ok(child)
}

fn set_handler() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let _ = ctrlc::set_handler(on_interrupt);
    });
}

fn on_interrupt() {
    if ENDS_GENTLY.swap(false, Ordering::Relaxed) {
        FIRST.get_or_init(Instant::now);
    }
    if FIRST.get().is_some_and(|it| it.elapsed() < SAME_KEYSTROKE) {
        return;
    }
    // The locks are held to the end, so that nothing is begun, and no child is reported as crashed, meanwhile.
    let _held = lock(&UNINTERRUPTED);
    let children = lock(&CHILDREN);
    let alive: Vec<_> = children.iter().filter_map(Weak::upgrade).collect();
    let mut locked: Vec<_> = alive.iter().map(|child| lock(child)).collect();
    for child in &mut locked {
        child.end();
    }
    for folder in lock(&FOLDERS).iter() {
        remove_folder(folder);
    }
    std::process::exit(EXIT_INTERRUPTED);
}
