//! The one generator of scenarios. What it draws depends on its seed and its moves alone.

use std::{ops::RangeInclusive, sync::LazyLock};

use enumset::EnumSet;
use fastrand::Rng;

use super::{
    contract_moves,
    moves::{Move, State},
    page_moves,
    step::Step,
};
use crate::{contract::Part, spec::literal};

/// No page has these words of its own, and none holds another, so they can be counted.
const WORDS: &str = "Zalpha Zbravo Zcharlie Zdelta Zecho Zfoxtrot Zgolf Zhotel Zindia Zjuliett Zkilo Zlima Zmike \
    Znovember Zoscar Zpapa Zquebec Zromeo Zsierra Ztango Zuniform Zvictor Zwhiskey Zxray Zyankee Zzulu Zamber Zbirch \
    Zcedar Zdune Zember Zfjord Zglade Zheath Zislet Zjade Zknoll Zlarch Zmaple Znorth Zolive Zpine Zquartz Zreed \
    Zspruce Zthorn Zumber Zvale Zwillow Zyew";

/// A scenario begins only some kinds of work, about this many, so that their steps often meet.
const KINDS_OF_WORK: u32 = 5;
/// With more tasks open, a turn would seldom complete.
const MAX_UNFINISHED: usize = 3;

/// What the scenarios for one kind of target are made of.
struct Material {
    moves: Vec<Move>,
    lengths: RangeInclusive<u32>,
    /// What may follow the word with which a text begins.
    endings: &'static [&'static str],
}

static CONTRACT: LazyLock<Material> = LazyLock::new(|| Material {
    moves: contract_moves::all(),
    lengths: 5..=24,
    endings: &[
        "", "", " ", " the the", " 夜车", " 🚆", " 1.\n\n", " <b a=\"", " &amp;",
    ],
});

static PAGE: LazyLock<Material> = LazyLock::new(|| Material {
    moves: page_moves::all(),
    lengths: 8..=18,
    endings: &[" ", " ", ". ", ".\n\n"],
});

/// Draws scenarios without end.
pub(crate) struct Generator {
    random: Rng,
    material: &'static Material,
    /// The moves whose needs the target meets.
    moves: Vec<&'static Move>,
    /// How often each move has followed each other, by their places in `moves`. The first of a scenario follows `None`.
    pairs: foldhash::HashMap<(Option<usize>, usize), usize>,
}

impl Generator {
    /// Draws for a page, unless the target `lacks` that part.
    pub(crate) fn new(seed: u64, lacks: EnumSet<Part>) -> Self {
        let material: &Material = if lacks.contains(Part::Page) {
            &CONTRACT
        } else {
            &PAGE
        };
        let is_met = |it: &&Move| it.needs.is_none_or(|part| !lacks.contains(part));
        Self {
            random: Rng::with_seed(seed),
            material,
            moves: material.moves.iter().filter(is_met).collect(),
            pairs: foldhash::HashMap::default(),
        }
    }

    /// How many different pairs of steps have been drawn.
    pub(super) fn pairs_reached(&self) -> usize {
        self.pairs.len()
    }

    pub(super) fn draw(&mut self) -> Vec<Step> {
        let kinds = self.moves.iter().filter(|it| it.begins_work()).count() as u32;
        let mut chosen: Vec<_> = (0..self.moves.len()).collect();
        chosen.retain(|&it| {
            !self.moves[it].begins_work() || self.random.u32(..kinds) < KINDS_OF_WORK
        });

        let mut words = WORDS.split(' ').cycle();
        let mut names = Vec::new();
        let mut state = State::default();
        let mut steps = Vec::new();
        let mut previous = None;
        for _ in 0..self.random.u32(self.material.lengths.clone()) {
            let mut legal = chosen.clone();
            legal.retain(|&it| is_worth_drawing(self.moves[it], &state, &steps));
            let Some(next) = self.choose(previous, &legal, &steps) else {
                break;
            };
            previous = Some(next);
            let kind = self.moves[next];
            let task = if let Some(stage) = kind.stage {
                self.one_of(&state.tasks_in(stage))
            } else {
                names.push(kind.step.contains("$name").then(|| words.next()).flatten());
                names.len()
            };
            state.take(kind, task);
            let name = names[task - 1].unwrap_or_default();
            let mut line = kind
                .step
                .replace("$name", name)
                .replace("$n", &task.to_string());
            if line.contains("$text") {
                let (word, ending) = (words.next(), self.one_of(self.material.endings));
                line = line.replace(
                    "$text",
                    &literal(&format!("{}{ending}", word.unwrap_or_default())),
                );
            }
            let repeats = line
                .contains("$earlier")
                .then(|| self.one_of(&repeatable(&steps)));
            steps.push(Step {
                kind,
                line,
                number: steps.len(),
                turn: state.turns,
                task,
                repeats,
            });
        }
        steps
    }

    /// The less often a move has followed the previous one, the likelier it is.
    fn choose(
        &mut self,
        previous: Option<usize>,
        legal: &[usize],
        steps: &[Step],
    ) -> Option<usize> {
        let count = |next: usize| {
            let count = self.pairs.get(&(previous, next)).copied().unwrap_or(0);
            count.div_ceil(self.moves[next].weight)
        };
        let least = legal.iter().map(|&it| count(it)).min()?;
        let mut lots = Vec::new();
        for &next in legal {
            let share = match count(next) - least {
                0 => 8,
                1..=3 => 3,
                _ => 1,
            };
            lots.extend(std::iter::repeat_n(
                next,
                share * weight_of(self.moves[next], steps),
            ));
        }
        let next = self.one_of(&lots);
        *self.pairs.entry((previous, next)).or_default() += 1;
        Some(next)
    }

    /// It draws a `u32`, since a `usize` would differ between machines.
    fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.u32(..items.len() as u32) as usize]
    }
}

/// Few tasks would get far unless they were favoured, and many faults show only the second time.
fn weight_of(next: &Move, steps: &[Step]) -> usize {
    let goes_on = next.stage.is_some() && !next.is_about_a_prompt();
    let is_again = steps.iter().any(|it| it.kind.step == next.step) && !next.is_about_a_prompt();
    next.weight.max(if goes_on || is_again { 4 } else { 1 })
}

fn is_worth_drawing(next: &Move, state: &State, steps: &[Step]) -> bool {
    let begins_a_task = next.stage.is_none() && next.next_stage.is_some() && next.begins_work();
    state.allows(next)
        && !(begins_a_task && state.unfinished() >= MAX_UNFINISHED)
        && !(next.step.contains("$earlier") && repeatable(steps).is_empty())
}

/// The numbers of the steps whose last event can be delivered again.
fn repeatable(steps: &[Step]) -> Vec<usize> {
    let steps = steps.iter().filter(|step| step.last_class().is_some());
    steps.map(|step| step.number).collect()
}
