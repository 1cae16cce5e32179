//! The two Markdown tables.

use crate::measure::Ratio;

/// What a ratio needs to be.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    AtMost(f64),
    AtLeast(f64),
}

/// A row of the first table, before it is measured.
pub(crate) struct Row<'a> {
    pub work: &'a str,
    pub against: &'a str,
    pub limit: Limit,
    pub goal: Option<f64>,
}

impl Row<'_> {
    pub(crate) fn print(&self, ratio: &Ratio) {
        let Self { work, against, .. } = self;
        let limit = match self.limit {
            Limit::AtMost(most) => format!("≤ {most}"),
            Limit::AtLeast(least) => format!("≥ {least}"),
        };
        let goal = self.goal.map(|goal| goal.to_string()).unwrap_or_default();
        let value = ratio.value();
        let amounts = ratio.amounts();
        println!("| {work} | {against} | {value:.2}x | {limit} | {goal} | {amounts} |");
    }
}

pub(crate) fn print_work_header() {
    println!("| Work | Against | Ratio | Needed | Goal | Times |");
    println!("|---|---|---|---|---|---|");
}

pub(crate) fn print_shape_header() {
    println!();
    println!("| Shape, with ten times the events | Ratio | Times |");
    println!("|---|---|---|");
}

pub(crate) fn print_shape(name: &str, ratio: &Ratio) {
    println!("| {name} | {:.1}x | {} |", ratio.value(), ratio.amounts());
}
