//! How soon feedback retires bad templates, and how seldom good ones. `--nocapture` prints the figures.

use miner::State;
use miner::feedback::{FamilyTally, Outcome, Response, Stance, Tally, Thresholds, Vote};

const TEMPLATES: usize = 5000;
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

/// A comment's repository, its votes and its outcome.
type Comment = (u64, Vec<Vote>, Outcome);

/// `useful` is the share of its comments that are right, and `applied` the share of those that are taken.
fn comment(dice: &mut fastrand::Rng, repository: u64, useful: f64, applied: f64) -> Comment {
    let is_useful = dice.f64() < useful;
    let vote = (dice.f64() < VOTED).then(|| Vote {
        voter: repository * MAINTAINERS_EACH + dice.u64(..MAINTAINERS_EACH),
        can_write: true,
        stance: if is_useful == (dice.f64() < MISJUDGED) { Stance::Against } else { Stance::For },
    });
    let outcome = if is_useful && dice.f64() < applied { Outcome::Applied } else { Outcome::Ignored };
    (repository, Vec::from_iter(vote), outcome)
}

fn is_rejected((_, votes, _): &Comment) -> bool {
    votes.iter().any(|vote| vote.stance == Stance::Against)
}

fn responses(history: &[Comment], wanted: Option<u64>) -> Vec<Response<'_>> {
    let within = history.iter().filter(|(place, ..)| wanted.is_none_or(|wanted| wanted == *place));
    within.map(|(place, votes, outcome)| Response::new(*place, votes, *outcome)).collect()
}

fn live(dice: &mut fastrand::Rng, useful: f64, applied: f64) -> Fate {
    let (thresholds, mut fate) = (Thresholds::default(), Fate::default());
    let mut open: Vec<u64> = (0..REPOSITORIES).collect();
    let mut history: Vec<Comment> = Vec::new();
    while history.len() < COMMENTS && fate.everywhere.is_none() {
        let repository = *dice.choice(&open).unwrap();
        history.push(comment(dice, repository, useful, applied));
        if !history.last().is_some_and(is_rejected) {
            continue;
        }
        let [own, all] = [Some(repository), None].map(|wanted| Tally::of(responses(&history, wanted)));
        if own.local_verdict(&all, &thresholds) == Some(State::Retired) {
            open.retain(|other| *other != repository);
        }
        if all.shared_verdict(&thresholds) == Some(State::Retired) {
            open.clear();
        }
        fate.anywhere = fate.anywhere.or((open.len() < REPOSITORIES as usize).then_some(history.len()));
        fate.everywhere = open.is_empty().then_some(history.len());
    }
    fate
}

/// After how many comments a family of twenty templates is retired everywhere.
fn family_life(dice: &mut fastrand::Rng, useful: f64, applied: f64) -> Option<usize> {
    let mut members = vec![Vec::new(); 20];
    (1..=COMMENTS).find(|_| {
        let (member, repository) = (dice.usize(..members.len()), dice.u64(..REPOSITORIES));
        members[member].push(comment(dice, repository, useful, applied));
        members[member].last().is_some_and(is_rejected) && {
            let members = Vec::from_iter(members.iter().map(|history| responses(history, None)));
            FamilyTally::of(&members, &Thresholds::default()).shared_verdict() == Some(State::Retired)
        }
    })
}

/// The share that is retired, and the comments by which half and 90% are.
#[derive(Debug)]
struct Figures {
    retired: f64,
    gone_by: [usize; 2],
}

/// The ranges of the share of useful comments.
const GOOD: (f64, f64) = (0.85, 1.0);
const BAD: (f64, f64) = (0.0, 0.3);

/// Each has dice of its own, so that a change of the rules is measured on the same comments.
fn each<T>(useful: (f64, f64), live: impl Fn(&mut fastrand::Rng, f64) -> T) -> Vec<T> {
    let mut seeds = fastrand::Rng::with_seed(4);
    let one = |_| live(&mut seeds.fork(), useful.0 + seeds.f64() * (useful.1 - useful.0));
    (0..TEMPLATES).map(one).collect()
}

fn figures(what: &str, applied: f64, lives: impl Iterator<Item = Option<usize>>) -> Figures {
    let mut lives = Vec::from_iter(lives.map(|life| life.unwrap_or(usize::MAX)));
    lives.sort_unstable();
    let retired = lives.iter().filter(|life| **life <= COMMENTS).count() as f64 / TEMPLATES as f64;
    let gone_by = [50, 90].map(|part| lives[TEMPLATES * part / 100]);
    let [half, most] = gone_by.map(|life| Some(life).filter(|life| *life <= COMMENTS));
    let (applied, percent) = (applied * 100.0, retired * 100.0);
    println!(
        "{what}, {applied:.0}% of useful comments applied: {percent:.1}% retired; half by comment {half:?}, 90% by {most:?}"
    );
    Figures { retired, gone_by }
}

/// The figures of retirement everywhere.
fn simulate(kind: &str, useful: (f64, f64), applied: f64) -> Figures {
    let fates = each(useful, |dice, useful| live(dice, useful, applied));
    figures(&format!("{kind} templates somewhere"), applied, fates.iter().map(|fate| fate.anywhere));
    figures(&format!("{kind} templates everywhere"), applied, fates.iter().map(|fate| fate.everywhere))
}

#[test]
fn good_templates_stay_even_if_few_of_their_comments_are_applied() {
    // About four in ten of Getafix's fixes were accepted. The lower rates show how much rests on that.
    let lost = [0.4, 0.2, 0.1, 0.0].map(|applied| simulate("good", GOOD, applied).retired);

    assert!(lost[2] < 0.02 && lost.is_sorted(), "{lost:?}");
}

#[test]
fn bad_templates_go_soon_when_one_comment_in_ten_gets_a_vote() {
    let bad = simulate("bad", BAD, 0.4);

    assert!(bad.retired > 0.995 && bad.gone_by[0] <= 34 && bad.gone_by[1] <= 71, "{bad:?}");
}

#[test]
fn a_bad_family_goes_and_a_good_one_stays() {
    let family = |kind, useful, applied| {
        figures(kind, applied, each(useful, |dice, useful| family_life(dice, useful, applied)).into_iter())
    };

    let (good, bad) = (family("good families", GOOD, 0.1), family("bad families", BAD, 0.4));

    assert!(good.retired < 0.002 && bad.retired > 0.6, "{good:?} {bad:?}");
}
