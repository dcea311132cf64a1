//! The table that a run prints, in Markdown.

use std::fmt::Display;

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub fn heading() {
    println!("| Work | Measured | Against | Result | Target | |\n|---|---|---|---|---|---|");
}

/// A figure that has no target of its own.
pub fn note(work: &str, measured: impl Display) {
    println!("| {work} | {measured} | | | | |");
}

/// `result` is what the target applies to: a ratio (`unit` "x") or the figure itself.
pub fn row(work: &str, measured: impl Display, against: impl Display, (result, unit): (f64, &str), target: Target) {
    let (sign, limit, is_met) = match target {
        Target::AtLeast(limit) => ("≥", limit, result >= limit),
        Target::AtMost(limit) => ("≤", limit, result <= limit),
    };
    let digits = if result < 0.2 {
        3
    } else if result < 20.0 {
        2
    } else {
        0
    };
    let verdict = if is_met { "met" } else { "**missed**" };
    println!("| {work} | {measured} | {against} | {result:.digits$}{unit} | {sign} {limit}{unit} | {verdict} |");
}

pub fn rate(per_second: f64) -> String {
    format!("{per_second:.0}/s")
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn median_of_three(mut measure: impl FnMut() -> f64) -> f64 {
    median(vec![measure(), measure(), measure()])
}

/// The pair with the median ratio, of three. Each pair is taken together, so that drift cancels.
pub fn median_pair(mut measure: impl FnMut() -> (f64, f64)) -> (f64, f64) {
    let mut pairs = [measure(), measure(), measure()];
    pairs.sort_by(|a, b| f64::total_cmp(&(a.0 / a.1), &(b.0 / b.1)));
    pairs[1]
}
