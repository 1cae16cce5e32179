//! Finding Chromium, and starting it in a throwaway profile.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use indexmap::IndexSet;
use tempfile::TempDir;

use crate::{
    finding::Finding,
    target::{
        page::{settings::PageSettings, unavailable},
        process::{Process, remove_folder, remove_on_interrupt},
    },
};

const NAMES: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
];
const ON_MACOS: [&str; 2] = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--window-size=1280,900",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
    // With no mouse, a style under `@media (hover: hover)` would never apply.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // Its own toolbar is a page too, and costs as much to load as the user's.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
    // It is to talk to the app alone.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    // A window that is covered must keep its pace, and a page that is left must end.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
];

/// Chromium reads descriptor 3 and writes 4, and ends when they close. The shell then removes the
/// profile, so that nothing is left even if auic is killed.
const WRAPPER: &str = r#"trap : PIPE; profile=$1; shift; "$@" 3<&0 4>&1 </dev/null >/dev/null; status=$?; rm -rf "$profile" || { sleep 1; rm -rf "$profile"; }; exit $status"#;

/// Chromium makes a socket below its temporary folder, and the path of a socket has at most 107 bytes.
const LONGEST_TEMPORARY_PATH: usize = 32;

/// A running Chromium. Dropping it ends the browser, and then removes its profile.
pub(super) struct Browser {
    pub process: Process,
    _profile: Profile,
}

struct Profile(TempDir);

impl Drop for Profile {
    fn drop(&mut self) {
        remove_folder(self.0.path());
    }
}

pub(super) fn launch(program: &Path, settings: &PageSettings) -> Result<Browser, Box<Finding>> {
    let cannot_start = |error| unavailable(format!("the browser cannot be started: {error}"), "");
    let mut folder = std::env::temp_dir();
    if folder.as_os_str().len() > LONGEST_TEMPORARY_PATH {
        folder = "/tmp".into();
    }
    let profile = tempfile::Builder::new()
        .prefix("auic-browser-")
        .tempdir_in(folder);
    let profile = profile.map_err(cannot_start)?;

    let mut command = Command::new("sh");
    command.args(["-c", WRAPPER, "sh"]).arg(profile.path());
    command.arg(program).args(FLAGS);
    command.arg(format!("--user-data-dir={}", profile.path().display()));
    // Crash reports go to the user's own profile unless these say otherwise.
    for name in ["TMPDIR", "CHROME_CONFIG_HOME", "BREAKPAD_DUMP_LOCATION"] {
        command.env(name, profile.path());
    }
    if settings.accepts_any_certificate {
        command.arg("--ignore-certificate-errors");
    }
    if !settings.is_headed {
        command.args(["--headless", "--disable-gpu"]);
    }
    if is_root(profile.path()) {
        // Chromium refuses to start its sandbox as root.
        command.arg("--no-sandbox");
    }
    command.arg("about:blank");
    let process = Process::spawn_script(command, b'\0').map_err(cannot_start)?;
    remove_on_interrupt(profile.path());
    Ok(Browser {
        process,
        _profile: Profile(profile),
    })
}

/// `stderr` is a note with the browser's last words.
pub(super) fn does_not_start(
    settings: &PageSettings,
    problem: &str,
    stderr: Option<String>,
) -> Box<Finding> {
    let last_words = stderr.as_deref().unwrap_or_default().to_lowercase();
    let (problem, help) = if last_words.contains("sandbox") || last_words.contains("namespace") {
        (
            "its sandbox cannot be set up here",
            "Allow user namespaces, or install the browser's sandbox helper (`chromium-sandbox` on Debian). In a container, run auic as root, which does without the sandbox.",
        )
    } else if settings.is_headed && last_words.contains("display") {
        (
            "`--headed` needs a display",
            "Leave out `--headed`, or run auic under `xvfb-run`.",
        )
    } else {
        (
            problem,
            "Set `browser` under `[targets.NAME]` in auic.toml to a Chromium or Chrome that runs here.",
        )
    };
    let mut finding = unavailable(format!("the browser does not start: {problem}"), help);
    finding.notes.extend(stderr);
    finding
}

/// The browsers to try, in order. There is at least one.
pub(super) fn browsers(settings: &PageSettings) -> Result<Vec<PathBuf>, Box<Finding>> {
    if cfg!(not(unix)) {
        let help = "Run auic in WSL, or use `auic serve` with a browser of your own.";
        return Err(unavailable("a `page:` target needs Linux or macOS", help));
    }
    if let Some(named) = &settings.browser {
        let message = format!("there is no browser `{}`", named.display());
        let help = "`browser` takes the path of Chromium or Chrome, or a name on the search path.";
        return Ok(vec![
            on_search_path(named).ok_or_else(|| unavailable(message, help))?,
        ]);
    }
    let usual = NAMES.iter().chain(&ON_MACOS).map(PathBuf::from);
    let names = std::env::var_os("CHROME_BIN")
        .map(PathBuf::from)
        .into_iter()
        .chain(usual);
    let found: IndexSet<_> = names.filter_map(|name| on_search_path(&name)).collect();
    if found.is_empty() {
        let help = "Install Chromium or Chrome, or give its path as `browser` under `[targets.NAME]` in auic.toml.";
        return Err(unavailable(
            "neither Chromium nor Chrome is on the search path",
            help,
        ));
    }
    Ok(found.into_iter().collect())
}

fn on_search_path(name: &Path) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return name.is_file().then(|| name.into());
    }
    let folders = std::env::var_os("PATH")?;
    let mut paths = std::env::split_paths(&folders).map(|folder| folder.join(name));
    paths.find(|path| path.is_file())
}

/// Whether auic runs as root, going by the owner of a folder that it has just made.
#[cfg(unix)]
fn is_root(own_folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    own_folder.metadata().is_ok_and(|it| it.uid() == 0)
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}
