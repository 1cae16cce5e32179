//! From a spec's text to its plan.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    ast::{Fragment, Header, Statement, StatementKind, Str},
    note::Note,
    parse::parse,
    plan::{Check, Fixtures, Plan, Waiver, When},
    typecheck::{Checker, unknown_name},
};
use crate::{
    contract::Surface,
    finding::{Code, Finding, Rule},
    text::{Source, Span, collapse_space},
};

pub(crate) const MAX_SPEC_SIZE: usize = 1 << 20;
const MAX_USE_DEPTH: usize = 16;
/// A few files that each `use` the next many times would otherwise add up without end.
const MAX_TOTAL_SIZE: usize = 16 * MAX_SPEC_SIZE;

/// Gives the text of a `use`d file.
pub(super) type Loader<'l> = dyn Fn(&Path) -> Result<Arc<Source>, Box<Finding>> + 'l;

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
    let compiled = Compiled {
        plan: Plan::default(),
        findings: Vec::new(),
        notes: Vec::new(),
        sources: vec![source.clone()],
    };
    let mut compiler = Compiler {
        compiled,
        load,
        tidy,
        used: Default::default(),
        files: vec![tidy(path)],
        size: 0,
        assertions: 0,
    };
    compiler.file(
        &source,
        &Place {
            when: When::End,
            case: None,
            is_top: true,
        },
    );
    let mut compiled = compiler.compiled;
    if compiler.assertions == 0 && !is_shared(path) && !compiled.has_errors() {
        let start = Span::of(source.text.lines().next().unwrap_or(&source.text));
        compiled.findings.push(
            Finding::error(Rule::NothingAsserted, "this spec asserts nothing")
                .at(start, "it could never fail"),
        );
    }
    let order = |finding: &Finding| {
        let span = finding.labels.first()?.span;
        compiled
            .sources
            .iter()
            .enumerate()
            .find_map(|(file, source)| Some((file, source.range_of(span)?.start)))
    };
    compiled.findings.sort_by_cached_key(order);
    compiled
        .findings
        .dedup_by(|a, b| a.message == b.message && order(a) == order(b));
    compiled
}

/// Compiles a text that stands alone: it has no file, and can `use` none.
pub(super) fn compile_snippet(text: String) -> Compiled {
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
}

struct Compiler<'l> {
    compiled: Compiled,
    load: &'l Loader<'l>,
    tidy: fn(&Path) -> PathBuf,
    used: foldhash::HashMap<PathBuf, Arc<Source>>,
    /// The chain of `use`s that led to the file being read.
    files: Vec<PathBuf>,
    size: usize,
    assertions: usize,
}

#[derive(Clone)]
struct Place {
    when: When,
    case: Option<String>,
    is_top: bool,
}

impl Compiler<'_> {
    fn file(&mut self, source: &Source, place: &Place) {
        if source.text.len() > MAX_SPEC_SIZE {
            return self.error(
                Rule::SpecLimit,
                "the spec is larger than the limit of 1 MiB",
                &source.text[..0],
                "",
            );
        }
        let known = self.compiled.findings.len();
        let statements = parse(source, &mut self.compiled.findings);
        let is_whole = self.compiled.findings.len() == known;
        statements
            .iter()
            .for_each(|statement| self.statement(source, statement, place, is_whole));
    }

    /// Unless the file `is_whole`, an empty block may only have lost a broken statement.
    fn statement(&mut self, source: &Source, statement: &Statement, place: &Place, is_whole: bool) {
        let keyword = statement.keyword.text;
        let rule = match &statement.kind {
            StatementKind::Assert { .. }
            | StatementKind::Use(_)
            | StatementKind::Block(Header::Broken, _) => None,
            StatementKind::Block(Header::After(_) | Header::Always, _) => {
                (!matches!(place.when, When::End)).then_some("at the top level or in a `case`")
            }
            _ => (!place.is_top).then_some("at the top level"),
        };
        if let Some(rule) = rule {
            return self.error(
                Rule::MisplacedStatement,
                &format!("`{keyword}` can only stand {rule}"),
                keyword,
                "inside a block",
            );
        }
        match &statement.kind {
            StatementKind::Fixture(files) => {
                let parts = files
                    .iter()
                    .map(|file| (self.resolve(&file.value), Span::of(file.text)))
                    .collect();
                self.fixtures(Fixtures::Parts(parts), statement.span);
            }
            StatementKind::FixtureEach(pattern) => {
                self.fixtures(
                    Fixtures::Each(
                        self.resolve(""),
                        pattern.value.clone(),
                        Span::of(pattern.text),
                    ),
                    statement.span,
                );
            }
            StatementKind::Use(file) => self.include(file, place),
            StatementKind::Allow(code) => self.waiver(*code, false, None),
            StatementKind::Reject { code, at } => self.waiver(*code, true, at.as_ref()),
            StatementKind::Transport(names) => names.iter().for_each(|name| self.surface(*name)),
            StatementKind::Assert {
                written,
                assertion,
                because,
            } => {
                self.assertions += 1;
                let checker = Checker::new(
                    source,
                    &mut self.compiled.findings,
                    &mut self.compiled.notes,
                );
                let check = checker.assertion(assertion).map(|assertion| Check {
                    when: place.when.clone(),
                    case: place.case.clone(),
                    assertion,
                    because: because.as_ref().map(|because| because.value.clone()),
                    text: collapse_space(written.text),
                    span: written.span,
                });
                self.compiled.plan.checks.extend(check);
            }
            StatementKind::Block(header, body) => {
                let (inner, before) = (
                    self.enter(header, place),
                    (self.assertions, self.compiled.findings.len()),
                );
                body.iter()
                    .for_each(|statement| self.statement(source, statement, &inner, is_whole));
                if is_whole && before == (self.assertions, self.compiled.findings.len()) {
                    let message = format!("this `{keyword}` asserts nothing");
                    let finding = Finding::error(Rule::NothingAsserted, message)
                        .at(statement.span, "it could never fail");
                    self.compiled.findings.push(finding);
                }
            }
        }
    }

    fn enter(&mut self, header: &Header, outer: &Place) -> Place {
        let inner = Place {
            is_top: false,
            ..outer.clone()
        };
        match header {
            Header::After(id) => Place {
                when: When::After(id.value.clone(), Span::of(id.text)),
                ..inner
            },
            Header::Always => Place {
                when: When::Always,
                ..inner
            },
            Header::Case(name) => {
                self.compiled.plan.cases.insert(name.value.clone());
                Place {
                    case: Some(name.value.clone()),
                    ..inner
                }
            }
            Header::Broken => inner,
        }
    }

    fn waiver(&mut self, name: Fragment, is_required: bool, at: Option<&Str>) {
        self.assertions += usize::from(is_required);
        match Code::named(name.text) {
            Some(code) if code.can_be_waived() => {
                let at = at.map(|id| (id.value.clone(), Span::of(id.text)));
                self.compiled.plan.waivers.push(Waiver {
                    code,
                    is_required,
                    at,
                    span: name.span,
                });
            }
            Some(_) => {
                let message = "`allow` and `reject` take only validation and transport findings";
                let finding = Finding::error(Rule::UnknownName, message)
                    .at(name.span, "this would switch off an assertion");
                self.compiled.findings.push(finding.help(
                    "Assert the opposite, or keep a known failure in a baseline.".to_owned(),
                ));
            }
            None => {
                let names: Vec<_> = Code::all()
                    .filter(|code| code.can_be_waived())
                    .map(Code::name)
                    .collect();
                self.compiled
                    .findings
                    .push(unknown_name("category or rule", name, &names));
            }
        }
    }

    fn surface(&mut self, name: Fragment) {
        self.assertions += 1;
        match Surface::ALL
            .into_iter()
            .find(|surface| surface.name() == name.text)
        {
            Some(surface) => self.compiled.plan.surfaces.push((surface, name.span)),
            None => self.compiled.findings.push(unknown_name(
                "surface",
                name,
                &Surface::ALL.map(Surface::name),
            )),
        }
    }

    fn fixtures(&mut self, fixtures: Fixtures, at: Span) {
        if self.compiled.plan.fixtures.replace(fixtures).is_some() {
            let finding = Finding::error(
                Rule::MisplacedStatement,
                "a spec has one `fixture` statement",
            )
            .at(at, "the second");
            let help = "For parts of one conversation write `fixture \"a\", \"b\"`; for separate runs, `fixture each`.";
            self.compiled.findings.push(finding.help(help.to_owned()));
        }
    }

    fn include(&mut self, file: &Str, place: &Place) {
        let path = self.resolve(&file.value);
        if let Some(start) = self.files.iter().position(|open| *open == path) {
            let names = self.files[start..]
                .iter()
                .chain([&path])
                .map(|file| file.file_name().unwrap_or_default().to_string_lossy());
            let message = format!(
                "these files use each other in a cycle: {}",
                names.collect::<Vec<_>>().join(" → ")
            );
            return self.error(Rule::UseCycle, &message, file.text, "this closes the cycle");
        }
        if self.files.len() > MAX_USE_DEPTH {
            return self.error(
                Rule::SpecLimit,
                &format!("`use` goes deeper than the limit of {MAX_USE_DEPTH}"),
                file.text,
                "here",
            );
        }
        let source = match self
            .used
            .get(&path)
            .cloned()
            .map_or_else(|| (self.load)(&path), Ok)
        {
            Ok(source) => source,
            Err(finding) => {
                return self.compiled.findings.push(
                    Finding {
                        labels: Vec::new(),
                        ..*finding
                    }
                    .at(Span::of(file.text), "used here"),
                );
            }
        };
        if self.used.insert(path.clone(), source.clone()).is_none() {
            self.compiled.sources.push(source.clone());
        }
        if self.size <= MAX_TOTAL_SIZE {
            self.size += source.text.len().max(1024);
            if self.size > MAX_TOTAL_SIZE {
                return self.error(
                    Rule::SpecLimit,
                    "the files that this spec uses add up to more than the limit of 16 MiB",
                    file.text,
                    "here",
                );
            }
            self.files.push(path);
            self.file(&source, place);
            self.files.pop();
        }
    }

    /// A path is relative to the file that it is written in.
    fn resolve(&self, written: &str) -> PathBuf {
        (self.tidy)(
            &self
                .files
                .last()
                .and_then(|file| file.parent())
                .unwrap_or(Path::new(""))
                .join(written),
        )
    }

    fn error(&mut self, rule: Rule, message: &str, at: &str, label: &str) {
        self.compiled
            .findings
            .push(Finding::error(rule, message).at(Span::of(at), label));
    }
}
