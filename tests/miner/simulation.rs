//! How soon feedback retires bad templates, and how seldom good ones. `--nocapture` prints the figures.

use miner::State;
use miner::feedback::{Outcome, Response, Stance, Tally, Thresholds, Vote};

const TEMPLATES: usize = 1000;
const COMMENTS: usize = 300;
const REPOSITORIES: u64 = 5;
const MAINTAINERS_EACH: u64 = 4;
const VOTED: f64 = 0.1;

/// A voter's mistakes, either way.
const MISJUDGED: f64 = 0.05;

/// After how many comments a template is retired in one repository, and in all.
#[derive(Default)]
struct Fate {
    anywhere: Option<usize>,
    everywhere: Option<usize>,
}

/// `useful` is the share of its comments that are right, and `applied` the share of those that are taken.
fn live(dice: &mut fastrand::Rng, useful: f64, applied: f64) -> Fate {
    let (thresholds, mut fate) = (Thresholds::default(), Fate::default());
    let mut open: Vec<u64> = (0..REPOSITORIES).collect();
    let mut history: Vec<(u64, Vec<Vote>, Outcome)> = Vec::new();
    while history.len() < COMMENTS && fate.everywhere.is_none() {
        let (repository, is_useful) = (*dice.choice(&open).unwrap(), dice.f64() < useful);
        let vote = (dice.f64() < VOTED).then(|| Vote {
            voter: repository * MAINTAINERS_EACH + dice.u64(..MAINTAINERS_EACH),
            can_write: true,
            stance: if is_useful == (dice.f64() < MISJUDGED) { Stance::Against } else { Stance::For },
        });
        let outcome = if is_useful && dice.f64() < applied { Outcome::Applied } else { Outcome::Ignored };
        history.push((repository, Vec::from_iter(vote), outcome));
        if vote.is_none_or(|vote| vote.stance == Stance::For) {
            continue;
        }
        let tally = |wanted: Option<u64>| {
            let within = history.iter().filter(|(place, ..)| wanted.is_none_or(|wanted| wanted == *place));
            Tally::of(within.map(|(place, votes, outcome)| Response::new(*place, votes, *outcome)))
        };
        if tally(Some(repository)).local_verdict(&tally(None), &thresholds) == Some(State::Retired) {
            open.retain(|other| *other != repository);
        }
        if tally(None).shared_verdict(&thresholds) == Some(State::Retired) {
            open.clear();
        }
        fate.anywhere = fate.anywhere.or((open.len() < REPOSITORIES as usize).then_some(history.len()));
        fate.everywhere = open.is_empty().then_some(history.len());
    }
    fate
}

/// The shares that are retired anywhere and everywhere.
fn simulate(kind: &str, useful: (f64, f64), applied: f64) -> (f64, f64) {
    let mut dice = fastrand::Rng::with_seed(4);
    let mut one = |_| {
        let useful = useful.0 + dice.f64() * (useful.1 - useful.0);
        live(&mut dice, useful, applied)
    };
    let fates: Vec<Fate> = (0..TEMPLATES).map(&mut one).collect();
    let share =
        |when: fn(&Fate) -> Option<usize>| fates.iter().filter_map(when).count() as f64 / TEMPLATES as f64;
    let (anywhere, everywhere) = (share(|fate| fate.anywhere), share(|fate| fate.everywhere));

    let mut lives: Vec<usize> = fates.iter().map(|fate| fate.everywhere.unwrap_or(usize::MAX)).collect();
    lives.sort_unstable();
    let gone_by = |part: usize| Some(lives[TEMPLATES * part / 100]).filter(|life| *life <= COMMENTS);
    println!(
        "{kind}, {:.0}% of useful comments applied: {:.1}% retired somewhere, {:.1}% everywhere; half by comment {:?}, 90% by {:?}",
        applied * 100.0,
        anywhere * 100.0,
        everywhere * 100.0,
        gone_by(50),
        gone_by(90),
    );
    (anywhere, everywhere)
}

#[test]
fn bad_templates_go_and_good_ones_stay_when_one_comment_in_ten_gets_a_vote() {
    let (good, bad) = ((0.85, 1.0), (0.0, 0.3));

    // About four in ten of Getafix's fixes were accepted. The lower rates show how much rests on that.
    let lost = [0.4, 0.2, 0.1, 0.0].map(|applied| simulate("good", good, applied).0);

    assert!(lost[0] < 0.02 && lost.is_sorted(), "{lost:?}");
    assert!(simulate("bad", bad, 0.4).1 > 0.95);
}
