//! The `auic` command.

fn main() -> std::process::ExitCode {
    auic::main()
}
