//! From a spec's text to its plan.

mod include;
mod page;
mod scenario;
mod statement;
mod step;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) use statement::waivable_names;

use super::{
    ast::Statement,
    names::Names,
    note::Note,
    parse::parse,
    plan::{Need, Plan, When},
};
use crate::{
    finding::{Finding, Rule},
    text::{Source, Span, quote},
};

pub(crate) const MAX_SPEC_SIZE: usize = 1 << 20;

/// Gives the text of a `use`d file.
type Loader<'l> = dyn Fn(&Path) -> Result<Arc<Source>, Box<Finding>> + 'l;

/// All that compiling a spec gives, whether or not it has errors.
pub(crate) struct Compiled {
    /// With errors among the findings, it holds only the statements that could be read.
    pub plan: Plan,
    pub findings: Vec<Finding>,
    pub notes: Vec<Note>,
    /// The spec, then the files that it uses.
    pub sources: Vec<Arc<Source>>,
}

/// `tidy` takes the needless steps out of a path. Only the file system knows which those are.
pub(crate) fn compile(
    path: &Path,
    source: Arc<Source>,
    load: &Loader,
    tidy: fn(&Path) -> PathBuf,
) -> Compiled {
    let mut compiler = Compiler {
        compiled: Compiled {
            plan: Plan::default(),
            findings: Vec::new(),
            notes: Vec::new(),
            sources: vec![source],
        },
        load,
        tidy,
        loaded: foldhash::HashMap::default(),
        open_files: vec![tidy(path)],
        file_needs: Vec::new(),
        used_size: 0,
        assertions: 0,
        names: Names::default(),
        dom_typos: Vec::new(),
        plays_at: foldhash::HashMap::default(),
        fixture_statement: None,
        scenario: None,
        scenarios: Vec::new(),
        scenario_names: foldhash::HashMap::default(),
        events_size: 0,
    };
    let source = Arc::clone(&compiler.compiled.sources[0]);
    compiler.file(&source, &Blocks::TOP_LEVEL);
    let asserts_nothing = compiler.assertions == 0 && compiler.scenarios.is_empty();
    if asserts_nothing && !is_shared(path) && !compiler.compiled.has_errors() {
        let first_line = source.text.lines().next().unwrap_or(&source.text);
        compiler.nothing_asserted("this spec", source.span_of(first_line));
    }
    let of_scenarios = compiler.finish_scenarios();
    let Compiled { plan, findings, .. } = &mut compiler.compiled;
    findings.extend(plan.with_scenarios().flat_map(cases_that_share_needs));
    page::report_dom_typos(compiler.dom_typos, plan, findings);
    compiler.compiled.excuse_foreseen_statuses();
    compiler.compiled.findings.extend(of_scenarios);
    compiler.compiled.sort_findings();
    compiler.compiled
}

fn foresees_unknown_status(plan: &Plan) -> bool {
    let mut names = plan.waivers.iter().map(|waiver| waiver.code.name());
    names.any(|name| name == Rule::UnknownStatus.name())
}

/// A need holds for a case by its name, so it would also skip another block with that name.
fn cases_that_share_needs(plan: &Plan) -> Vec<Finding> {
    let with_needs: foldhash::HashSet<_> = plan
        .needs
        .iter()
        .filter_map(|it| it.case.as_ref())
        .collect();
    let mut first_spans = foldhash::HashMap::default();
    let mut findings = Vec::new();
    for (name, span) in plan
        .case_names
        .iter()
        .filter(|it| with_needs.contains(&it.0))
    {
        let first = *first_spans.entry(name).or_insert(*span);
        if first != *span {
            let message = format!("two cases are named {}, and one has `needs`", quote(name));
            let help = "The need would skip both cases. Rename one.";
            let finding = Finding::error(Rule::NameTaken, message)
                .at(*span, "the second")
                .at(first, "the first");
            findings.push(finding.help(help.to_owned()));
        }
    }
    findings
}

/// Compiles a text that stands alone: it has no file, and can `use` none.
pub(crate) fn compile_snippet(text: String) -> Compiled {
    let load = |_: &Path| Err(Box::new(Finding::error(Rule::UnreadableFile, "")));
    compile(
        Path::new("_"),
        Source::new("", text),
        &load,
        Path::to_path_buf,
    )
}

/// A file whose name starts with `_` is there to be `use`d, and is not run on its own.
pub(crate) fn is_shared(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"_"))
}

impl Compiled {
    pub(crate) fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// The top level may well name a status that it, or any of its scenarios, foresees as `unknown_status`.
    fn excuse_foreseen_statuses(&mut self) {
        if self.plan.with_scenarios().any(foresees_unknown_status) {
            self.findings.retain(|it| it.rule != Rule::ImpossibleValue);
        }
    }

    /// Puts them in reading order. A file that is used twice reports each mistake once.
    fn sort_findings(&mut self) {
        let position = |finding: &Finding| {
            let span = finding.labels.first()?.span;
            let mut sources = self.sources.iter().enumerate();
            sources.find_map(|(file, source)| Some((file, source.range_of(span)?.start)))
        };
        self.findings.sort_by_cached_key(position);
        self.findings
            .dedup_by(|a, b| a.message == b.message && position(a) == position(b));
    }
}

/// Walks the statements of a spec and of the files that it uses.
struct Compiler<'l> {
    compiled: Compiled,
    load: &'l Loader<'l>,
    tidy: fn(&Path) -> PathBuf,
    loaded: foldhash::HashMap<PathBuf, Arc<Source>>,
    /// The chain of `use`s that led to the file being read, that file included.
    open_files: Vec<PathBuf>,
    /// For each of those but the spec, what `needs` has named at its top so far.
    file_needs: Vec<Vec<Need>>,
    /// The bytes that `use` has brought in so far.
    used_size: usize,
    /// How many statements so far could make a run fail, valid or not.
    assertions: usize,
    /// What can be seen from the statement at hand. A file that is used adds to them.
    names: Names,
    /// Held back until it is known what needs a page.
    dom_typos: Vec<page::DomTypo>,
    /// The places in the plan of the plays that name each event, or none.
    plays_at: foldhash::HashMap<Option<String>, Vec<usize>>,
    fixture_statement: Option<Span>,
    /// While there is one, the plan in `compiled` is its own.
    scenario: Option<scenario::OpenScenario>,
    scenarios: Vec<scenario::CompiledScenario>,
    scenario_names: foldhash::HashMap<String, Span>,
    /// The bytes of the scenarios' events so far.
    events_size: usize,
}

/// A file whose statements are being compiled.
struct ParsedFile<'s> {
    source: &'s Source,
    has_syntax_errors: bool,
}

/// What the blocks around a statement say. They reach into a file that is `use`d inside them.
#[derive(Clone)]
struct Blocks {
    when: When,
    case: Option<String>,
    /// The top of a scenario counts too.
    is_top_level: bool,
    /// One of them had a syntax error, and may have been a scenario.
    is_broken: bool,
    /// None of them is in the statement's own file.
    is_top_of_file: bool,
}

impl Blocks {
    const TOP_LEVEL: Self = Self {
        when: When::End,
        case: None,
        is_top_level: true,
        is_broken: false,
        is_top_of_file: true,
    };
}

impl Compiler<'_> {
    fn file(&mut self, source: &Source, blocks: &Blocks) {
        if source.text.len() > MAX_SPEC_SIZE {
            let message = "the spec is larger than the limit of 1 MiB";
            self.error(Rule::SpecLimit, message, source.span(0..0), "");
            return;
        }
        let findings_before = self.compiled.findings.len();
        let statements = parse(source, &mut self.compiled.findings);
        let file = ParsedFile {
            source,
            has_syntax_errors: self.compiled.findings.len() > findings_before,
        };
        self.statements(&statements, &file, blocks);
    }

    fn statements(&mut self, statements: &[Statement], file: &ParsedFile, blocks: &Blocks) {
        for (index, statement) in statements.iter().enumerate() {
            self.look_ahead(statement, &statements[index + 1..]);
            self.statement(statement, file, blocks);
        }
    }

    fn nothing_asserted(&mut self, what: &str, span: Span) {
        let message = format!("{what} asserts nothing");
        self.error(Rule::NothingAsserted, &message, span, "it could never fail");
    }

    fn error(&mut self, rule: Rule, message: &str, span: Span, label: &str) {
        self.report(Finding::error(rule, message).at(span, label));
    }

    fn report(&mut self, finding: Finding) {
        self.compiled.findings.push(finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(spec: &str, expected: &[&str]) {
        let load = |path: &Path| {
            let text = match path.to_str() {
                Some("_loop") => "use 'a'",
                Some("_allow") => "allow sequence_gap",
                _ => "expect 1",
            };
            Ok(Source::new("", text.into()))
        };
        let source = Source::new("a", spec.into());
        let compiled = compile(Path::new("a"), source, &load, Path::to_path_buf);
        let messages: Vec<_> = compiled.findings.iter().map(|it| &it.message).collect();
        assert_eq!(messages, expected);
    }

    #[test]
    fn statements_have_their_places() {
        check("case 'a' { always { expect true } }", &[]);
        check(
            "always { always { expect true } }",
            &["`always` can only stand at the top level or in a `case`"],
        );
        check(
            "case 'a' { use '_allow' }",
            &["`allow` can only stand at the top level"],
        );
        check(
            "fixture 'a'\nfixture 'b'",
            &["a spec has one `fixture` statement"],
        );
    }

    #[test]
    fn something_must_be_asserted() {
        check("allow sequence_gap", &["this spec asserts nothing"]);
        check("reject sequence_gap", &[]);
        check("case 'a' { always {} }", &["this `always` asserts nothing"]);
        check("always { expect a && b }", &["`&&` is written `and`"]);
    }

    #[test]
    fn a_file_may_be_used_twice_but_not_by_itself() {
        check(
            "use '_number'\nuse '_number'",
            &["a condition must be true or false, but `1` is a number"],
        );
        check(
            "use '_loop'",
            &["these files use each other in a cycle: a → _loop → a"],
        );
    }
}
