use crate::harness::{files, read, root};

#[test]
fn imports_run_one_way_and_the_core_does_no_io() {
    let library = read("src/lib.rs");
    let order: Vec<_> = library
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let position = |name| order.iter().position(|module| *module == name).unwrap();
    for (index, module) in order
        .iter()
        .enumerate()
        .filter(|(_, module)| root().join("src").join(module).is_dir())
    {
        for path in files(format!("src/{module}"))
            .iter()
            .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        {
            let text = std::fs::read_to_string(path).unwrap();
            // A test module ends its file. Any other `#[cfg(test)]` covers one item, and code follows it.
            let code = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap();
            // Any test may use the helpers of `tests`.
            for later in order[index + 1..].iter().filter(|it| **it != "tests") {
                let import = regex::Regex::new(&format!(
                    r"crate::{later}\b|use crate::\{{(?:[^;]*[\s,])?{later}\b"
                ))
                .unwrap();
                assert!(!import.is_match(code), "{} imports {later}", path.display());
            }
            let does_io = [
                "std::fs",
                " fs::",
                "process::",
                "env::",
                "stdin(",
                "println!",
            ]
            .iter()
            .any(|word| code.contains(word));
            assert!(
                index > position("spec") || !does_io || path.ends_with("tests.rs"),
                "{} does I/O",
                path.display()
            );
        }
    }
}
