//! What a team lead could do about a study's figures. A sentence needs enough fixes behind it.

use super::{Component, Report, Year};

const MIN_BUGS: usize = 30;

/// Percentage points by which two shares of guessed labels must differ to be worth a word.
const CLEAR: f64 = 5.0;

pub(super) fn of(report: &Report) -> Vec<String> {
    let components = report.components.iter().take(3).map(component);
    components.chain([refixes(report), trend(&report.years), pattern(report)].into_iter().flatten()).collect()
}

fn component(Component { repository, name, code, fixes, pattern, .. }: &Component) -> String {
    let pattern = pattern
        .as_ref()
        .map(|each| format!(", {} of them {} bugs", each.count, each.name.trim_start_matches("memory: ")));
    format!(
        "Put tests and review time into `{}` of {repository}. It is {:.0}% of that code, and took {} of the last two years' bug fixes ({:.0}%){}.",
        name.replace('`', "'"),
        code.percent.max(1.0),
        fixes.count,
        fixes.percent,
        pattern.unwrap_or_default(),
    )
}

fn refixes(report: &Report) -> Option<String> {
    let worst = report
        .repositories
        .iter()
        .filter(|each| each.bugs.count >= MIN_BUGS)
        .max_by(|a, b| a.refixed.percent.total_cmp(&b.refixed.percent))?;
    let elsewhere =
        super::share("", report.refixed.count - worst.refixed.count, report.bugs - worst.bugs.count);
    let comparison = if report.repositories.len() > 1 {
        format!(", against {:.0}% elsewhere", elsewhere.percent)
    } else {
        String::new()
    };
    (worst.refixed.percent >= 2.0 * CLEAR).then(|| {
        format!("Ask for a test with each fix in {}. There {:.0}% of the fixes needed another within 30 days{comparison}.", worst.name, worst.refixed.percent)
    })
}

fn trend(years: &[Year]) -> Option<String> {
    let (before, lately) = years.split_at_checked(years.len().checked_sub(2)?)?;
    let bugs = |years: &[Year]| {
        super::share(
            "",
            years.iter().map(|year| year.bugs.count).sum(),
            years.iter().map(|year| year.patches).sum(),
        )
    };
    let (was, is) = (bugs(&before[before.len().saturating_sub(3)..]), bugs(lately));
    let verdict = match is.percent - was.percent {
        _ if was.count.min(is.count) < MIN_BUGS => return None,
        rise if rise >= CLEAR => "Plan for more fixing: bugs are on the rise",
        rise if rise <= -CLEAR => "Bugs are diminishing",
        _ => "Go on planning for fixes: bugs are not diminishing",
    };
    Some(format!(
        "{verdict}. They are {:.0}% of the patches since {}, and were {:.0}% in the years before.",
        is.percent, lately[0].year, was.percent
    ))
}

fn pattern(report: &Report) -> Option<String> {
    let remedies = [
        ("memory: null", "nulls", "a nullness checker such as NullAway can prevent"),
        ("concurrency", "concurrency", "call for stress tests"),
        ("memory: resource leak", "leaks", "try-with-resources mostly prevents"),
        ("error handling", "error handling", "call for tests that inject failures"),
    ];
    report.patterns.iter().filter(|each| each.count >= MIN_BUGS / 2).find_map(|each| {
        let (_, what, remedy) = remedies.iter().find(|(name, ..)| *name == each.name)?;
        Some(format!(
            "Besides logic, most bugs are about {what}: {} fixes, or {:.0}%, which {remedy}.",
            each.count, each.percent
        ))
    })
}
