//! The keys that providers issue, which are known by how they start.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::{
    value::{has_placeholder_word, is_blanked, is_stand_in},
    wordiness::{chunks, is_counting, is_random, is_slug},
};

/// Starts that share the form of what follows them.
struct Family {
    /// With spaces between.
    starts: &'static str,
    /// The least length of the rest.
    least: usize,
    body: Body,
}

/// What follows the start of a key.
#[derive(Clone, Copy)]
enum Body {
    /// Letters, digits, `_` and `-`. Nothing else starts so, but a slug or a placeholder may.
    Any,
    /// Letters, digits, `_`, `-` and these signs. Names start so too, so it must be random.
    Random(&'static str),
    /// Exactly the least length, of one case.
    Capitals,
    Hex,
}

const FAMILIES: [Family; 8] = [
    Family {
        starts: "sk- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- \
                 AIza sk_live_ sk_test_ rk_live_ rk_test_",
        least: 16,
        body: Body::Any,
    },
    Family {
        starts: "gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941 xapp- GOCSPX- LTAI \
                 sq0atp- sq0csp- NRAK- NRII- dckr_pat_ sb_secret_ tskey- FLWSECK rk_prod_ sm_pat_ sm_aat_ sm_sat_",
        least: 20,
        body: Body::Random(""),
    },
    Family {
        starts: "sk_ npm_ hf_ api_org_ pypi-AgE rubygems_ shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_ PMAK- pul- \
                 lin_api_ ntn_ glsa_ sntryu_ pplx- gsk_ xai- r8_ tvly- lsv2_ pcsk_ nvapi- sbp_ AGE-SECRET-KEY-1 AKCp \
                 CLOJARS_ duffel_ EZAK EZTK fo1_ HRKU- ico- pnu_ rdme_ xkeysib- shippo_ sgp_ p8e- s-s4t2 figd_ sha256~ \
                 tk-us- :AA",
        least: 30,
        body: Body::Random(""),
    },
    Family {
        starts: "SG. ya29. hvs. hvb. dp.pt. dp.st. dt0c01. .atlasv1. xoxe. pscale_ tfp_ fio-u- ATATT3 7Q~ 8Q~",
        least: 30,
        body: Body::Random(".=~"),
    },
    Family {
        starts: "whsec_ glc_ eyJrIjoi sntrys_ ops_eyJ fm2_ ABSK cmVmdGtu hooks.slack.com/services/ \
                 hooks.slack.com/workflows/ hooks.slack.com/triggers/ discord.com/api/webhooks/",
        least: 30,
        body: Body::Random("+/="),
    },
    Family {
        starts: "EAAA EAAC EAAM",
        least: 56,
        body: Body::Random(""),
    },
    Family {
        starts: "AKIA ASIA ABIA ACCA",
        least: 16,
        body: Body::Capitals,
    },
    Family {
        starts: "dapi key- SK",
        least: 32,
        body: Body::Hex,
    },
];

/// No key is longer. It keeps the search linear.
const MAX_LENGTH: usize = 1024;
/// So much Base64 before a start is an image or a program.
const BLOB: usize = 40;

pub(super) fn starts() -> impl Iterator<Item = &'static str> {
    with_families().map(|(start, _)| start)
}

/// Each key, with its start. Of a webhook's address, only what follows the start.
pub(super) fn keys(text: &str) -> Vec<Range<usize>> {
    static SEARCH: LazyLock<(AhoCorasick, Vec<&Family>)> = LazyLock::new(|| {
        let (starts, families): (Vec<_>, _) = with_families().unzip();
        let mut builder = AhoCorasick::builder();
        let search = builder.match_kind(MatchKind::LeftmostLongest).build(starts);
        (search.expect("the starts are constants"), families)
    });
    let (search, families) = &*SEARCH;
    let mut keys: Vec<Range<usize>> = Vec::new();
    for found in search.find_iter(text) {
        let is_inside_the_last = keys.last().is_some_and(|last| found.start() < last.end);
        let start = &text[found.range()];
        if is_inside_the_last || !may_start(start, &text[..found.start()]) {
            continue;
        }
        let mut rest = &text[found.end()..];
        if text[..found.start()].ends_with("***") {
            // The asterisks after it then close Markdown's emphasis, and are no mask.
            rest = &rest[..rest.floor_char_boundary(MAX_LENGTH)];
            rest = rest.split("***").next().unwrap_or(rest);
        }
        if let Some(length) = families[found.pattern()].length_of_body(rest) {
            let is_address = start.ends_with('/');
            let from = if is_address {
                found.end()
            } else {
                found.start()
            };
            keys.push(from..found.end() + length);
        }
    }
    keys
}

fn with_families() -> impl Iterator<Item = (&'static str, &'static Family)> {
    let starts_of = |family: &'static Family| family.starts.split(' ').map(move |it| (it, family));
    FAMILIES.iter().flat_map(starts_of)
}

/// A few keys have a short id of their own before the part that they are known by.
fn may_start(start: &str, before: &str) -> bool {
    let run = before.bytes().rev().take_while(u8::is_ascii_alphanumeric);
    match start {
        ":AA" => run.take(6).filter(u8::is_ascii_digit).count() == 6,
        "key-" if before.ends_with('-') => false,
        "7Q~" | "8Q~" | ".atlasv1." => true,
        _ => starts_a_word(before) && !ends_in_a_blob(before),
    }
}

/// A word also starts after a terminal's colour code, and after an escape, since source text is searched undecoded.
pub(super) fn starts_a_word(before: &str) -> bool {
    let is_colour = || {
        let code = before.strip_suffix('m')?.as_bytes().iter().rev().take(20);
        code.copied()
            .find(|byte| !byte.is_ascii_digit() && *byte != b';')
    };
    // An underscore by itself opens Markdown's italics.
    !before
        .trim_end_matches('_')
        .ends_with(|c: char| c.is_ascii_alphanumeric())
        || ["\\n", "\\r", "\\t", "%20", "%3D"]
            .iter()
            .any(|escape| before.ends_with(escape))
        || is_colour() == Some(b'[')
}

fn ends_in_a_blob(before: &str) -> bool {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
    let run = before
        .bytes()
        .rev()
        .take(BLOB)
        .take_while(is_base64)
        .count();
    run == BLOB && is_random(&before[before.len() - BLOB..])
}

impl Family {
    /// `None` if what follows the start is no key.
    fn length_of_body(&self, rest: &str) -> Option<usize> {
        let signs = match self.body {
            Body::Any => "_-",
            Body::Random(signs) => signs,
            Body::Capitals | Body::Hex => "+/",
        };
        let is_of_body = |byte: &u8| {
            byte.is_ascii_alphanumeric()
                || signs.as_bytes().contains(byte)
                || matches!((self.body, byte), (Body::Random(_), b'_' | b'-'))
        };
        let length = rest.bytes().take(MAX_LENGTH).take_while(is_of_body).count();
        let mut body = rest[..length].trim_end_matches('.');
        if matches!(self.body, Body::Capitals | Body::Hex) && length < 2 * self.least + 16 {
            // In a signed address, a path follows the key.
            body = body.split('/').next().unwrap_or_default();
        }
        let is_cut = ["...", "…", "***"]
            .iter()
            .any(|mark| rest[body.len()..].starts_with(mark));
        let is_example = match self.body {
            Body::Any => is_blanked(body) || body.contains("EXAMPLE"),
            _ => is_stand_in(body),
        };
        if body.len() < self.least || is_example {
            return None;
        }
        let is_exact = body.len() == self.least;
        let is_key = match self.body {
            Body::Any => !is_slug(body) && (is_random(body) || !has_placeholder_word(body)),
            Body::Random(_) => {
                !is_cut
                    && is_random(body)
                    && !is_counting(body)
                    && chunks(body).any(|it| it.len() >= 10)
            }
            Body::Capitals => {
                is_exact
                    && !body.contains(|c: char| c.is_ascii_lowercase() || c == '+')
                    && is_random(body)
            }
            Body::Hex => {
                is_exact && body.bytes().all(|byte| byte.is_ascii_hexdigit()) && !is_counting(body)
            }
        };
        is_key.then_some(body.len())
    }
}
