//! The time and memory of whole processes.

use std::{process::Command, time::Instant};

/// The standard library cannot ask what a child used. Linux answers in KiB, and macOS in bytes.
const PRINT_PEAK_MEMORY: &str = "
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == 'darwin' else peak * 1024)
";

/// Linux keeps a process's own time apart from its children's until it has been waited for.
const PRINT_PROCESSOR_TIMES: &str = "
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
assert os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT).si_status < 2
ticks = [int(it) for it in open(f'/proc/{child.pid}/stat').read().split(')')[-1].split()[11:15]]
print(*(sum(it) * 1000 // os.sysconf('SC_CLK_TCK') for it in (ticks[:2], ticks[2:])))
";

/// Two amounts in one unit.
pub(crate) struct Ratio {
    work: f64,
    against: f64,
    unit: &'static str,
}

impl Ratio {
    pub(crate) fn of_bytes(work: u64, against: u64) -> Self {
        Self {
            work: work as f64 / 1e6,
            against: against as f64 / 1e6,
            unit: "MB",
        }
    }

    /// Of two times in milliseconds.
    pub(crate) fn of_times(work: f64, against: f64) -> Self {
        Self {
            work,
            against,
            unit: "ms",
        }
    }

    pub(crate) fn median(mut ratios: Vec<Self>) -> Self {
        ratios.sort_by(|a, b| a.value().total_cmp(&b.value()));
        ratios.swap_remove(ratios.len() / 2)
    }

    pub(crate) fn value(&self) -> f64 {
        self.work / self.against
    }

    pub(crate) fn amounts(&self) -> String {
        let digits = usize::from(self.work.min(self.against) < 10.0);
        format!(
            "{:.digits$} / {:.digits$} {}",
            self.work, self.against, self.unit
        )
    }
}

/// The wall time in milliseconds. A command that fails has not done the work.
pub(crate) fn time(command: &mut Command) -> f64 {
    time_ending_in(0, command)
}

fn time_ending_in(expected: i32, command: &mut Command) -> f64 {
    let started = Instant::now();
    let status = command.status();
    let elapsed = started.elapsed();
    assert!(
        status.is_ok_and(|status| status.code() == Some(expected)),
        "{command:?} did not exit with {expected}"
    );
    elapsed.as_secs_f64() * 1e3
}

/// The round with the median ratio. The commands take turns, so a slow spell of the machine hits both.
pub(crate) fn compare(rounds: usize, work: Command, against: Command) -> Ratio {
    compare_ending_in(0, rounds, work, against)
}

/// As [`compare`], for commands that are to exit with this status.
pub(crate) fn compare_ending_in(
    status: i32,
    rounds: usize,
    mut work: Command,
    mut against: Command,
) -> Ratio {
    let round = |_| {
        Ratio::of_times(
            time_ending_in(status, &mut work),
            time_ending_in(status, &mut against),
        )
    };
    Ratio::median((0..rounds).map(round).collect())
}

/// The most resident memory that the command had, in bytes.
pub(crate) fn peak_memory(command: &Command) -> u64 {
    printed_by(PRINT_PEAK_MEMORY, command)[0]
}

/// The processor time of the command itself, against that of the processes that it starts.
pub(crate) fn own_and_childrens_time(command: &Command) -> Ratio {
    let times = printed_by(PRINT_PROCESSOR_TIMES, command);
    Ratio::of_times(times[0] as f64, times[1] as f64)
}

/// The numbers that a Python script prints, which is given the command to run.
fn printed_by(script: &str, command: &Command) -> Vec<u64> {
    let mut python = Command::new("python3");
    python
        .args(["-c", script])
        .arg(command.get_program())
        .args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        python.current_dir(folder);
    }
    let output = python.output().expect("Python");
    assert!(output.status.success(), "{command:?} failed");
    let printed = String::from_utf8_lossy(&output.stdout);
    printed
        .split_whitespace()
        .map(|it| it.parse().expect("a number"))
        .collect()
}
