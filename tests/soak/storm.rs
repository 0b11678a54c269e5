//! Pull requests, pushes, redeliveries and votes, while GitHub fails and the server is killed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::git::File;
use crate::harness::github::{BOT, Comment, Fault, Thumb};
use crate::harness::hostile;
use crate::harness::sample::{DEFAULT_CHARSET, Mistake, NULL_UNSAFE_EQUALS, UNCHECKED_LISTING};
use crate::harness::world::{ACME, MAINTAINERS, PullRequest, Repo, Visibility, World};
use crate::mischief::{self, Attack};
use crate::{Args, report};

const MISTAKES: [&Mistake; 3] = [&NULL_UNSAFE_EQUALS, &UNCHECKED_LISTING, &DEFAULT_CHARSET];
const KINDS: [&str; 4] = ["mine", "recover", "review", "mine"];
const LIMIT_KB: u64 = 1 << 20;

pub struct Storm {
    pub world: World,
    pub repos: Vec<Repo>,
    dice: fastrand::Rng,
    /// Each with whether it repeats a mistake.
    pulls: Vec<(PullRequest, Vec<File>, bool)>,
    /// The repositories in which maintainers have voted a template down. They get no more mistakes.
    retiring: BTreeSet<u64>,
    attacks: Vec<Attack>,
    damaged_mirrors: usize,
    late_writes: usize,
    peak_kb: u64,
    kills: usize,
    missed: usize,
    started: Instant,
}

impl Storm {
    pub fn new(args: &Args) -> Self {
        let world = World::new(&std::env::current_exe().unwrap(), Duration::from_secs(3600));
        let create = |number: usize| {
            let visibility = if number.is_multiple_of(2) { Visibility::Public } else { Visibility::Private };
            let repo = world.create_repo(ACME, &format!("service-{number}"), visibility);
            MISTAKES[number % MISTAKES.len()].teach(&repo);
            let own = MISTAKES[0].avoided_in(&format!("Service{number}"), "name");
            repo.git.commit("main", repo.git.tip("main").as_deref(), "dara", "Name the service", &[own]);
            repo
        };
        let repos = (0..args.repositories).map(create).collect();
        // With rejections from several repositories, a template would retire everywhere, and
        // later pull requests would rightly get nothing.
        let defaults = [(
            ".github/precfix.yml".to_owned(),
            "retirement: {rejections: 1000, lone_rejections: 1000}".to_owned(),
        )];
        world.create_repo(ACME, ".github", Visibility::Private).git.commit(
            "main",
            None,
            "ana",
            "Configure",
            &defaults,
        );
        let (dice, started) = (fastrand::Rng::with_seed(args.seed), Instant::now());
        Self {
            world,
            repos,
            dice,
            pulls: Vec::new(),
            retiring: BTreeSet::new(),
            attacks: Vec::new(),
            damaged_mirrors: 0,
            late_writes: 0,
            peak_kb: 0,
            kills: 0,
            missed: 0,
            started,
        }
    }

    pub fn rage(&mut self, args: &Args) {
        self.world.github.state().flakiness = Some((args.failing, self.dice.fork()));
        self.world.install(ACME);
        self.settle();
        println!("Mined {} repositories in {:.0} s.", self.repos.len(), self.started.elapsed().as_secs_f64());

        for number in 1..=args.deliveries {
            if number * args.kills / args.deliveries > self.kills {
                self.kill_and_miss_a_delivery();
            } else {
                self.deliver(number);
            }
            if self.dice.u8(..10) == 0 {
                self.vote();
            }
            if number.is_multiple_of(args.deliveries.div_ceil(args.mishaps)) {
                self.mishap();
            }
            // About ten a second, so that kills land in the midst of work and not of a backlog alone.
            std::thread::sleep(Duration::from_millis(self.dice.u64(..200)));
        }
        self.attacks.iter_mut().for_each(Attack::end);
        self.world.server.wait_until("the missed deliveries arrive", || self.lost_deliveries() == 0);
        self.settle();
        // The writes that were held back for longer than the App waits now become duplicates.
        self.world.github.state().finishes_held_writes = true;
        std::thread::sleep(Duration::from_secs(5));
        self.world.server.count_votes();
        self.settle();
        (0..3).for_each(|_| self.world.server.count_votes());
        self.note_memory();
        println!("The storm and its backlog took {:.0} s.", self.started.elapsed().as_secs_f64());
    }

    pub fn settle(&self) {
        KINDS.iter().for_each(|kind| self.world.server.finish(kind));
    }

    fn deliver(&mut self, number: usize) {
        let earlier = (!self.pulls.is_empty()).then(|| self.dice.usize(..self.pulls.len()));
        match (self.dice.u8(..100), earlier) {
            (0..5, _) => {
                self.world.push_to_main(self.dice.choice(&self.repos).unwrap(), "ana", "Release", &[])
            }
            (5..15, _) => {
                let again = self.dice.choice(&self.world.github.state().deliveries).unwrap().clone();
                assert_eq!(self.world.github.deliver(again), 202);
            }
            (15..45, Some(earlier)) => {
                let (pull, files, _) = &mut self.pulls[earlier];
                files[0].1.insert_str(0, "// Moved down.\n");
                self.world.force_push(pull, files);
            }
            _ => {
                let (repo, files, is_wrong) = self.change(number);
                self.pulls.push((self.world.open_pull(&repo, &files), files, is_wrong));
            }
        }
    }

    /// A damaged mirror with a pull request to review in it, a late write, and a hostile input.
    fn mishap(&mut self) {
        let turn = self.late_writes;
        let (repo, files, is_wrong) = self.change(2_000_000 + turn);
        self.damaged_mirrors += usize::from(mischief::damage_mirror(&self.world, &repo, turn));
        self.pulls.push((self.world.open_pull(&repo, &files), files, is_wrong));

        let faults = [Fault::Late(Duration::from_secs(8)), Fault::Slow(Duration::from_secs(40)), Fault::Held];
        self.world.inject("/reviews POST", faults[turn % faults.len()]);
        self.late_writes += 1;

        match hostile::ALL.get(turn % (hostile::ALL.len() + 2)) {
            Some((commit, reason)) => {
                let pull = self.world.create_pull(&repo, "main", &commit(&repo));
                self.world.announce(&pull, "opened");
                self.attacks.push(Attack::Pull(pull, reason));
            }
            None => {
                self.attacks.push(mischief::stall(&self.world, turn.is_multiple_of(2)));
            }
        }
    }

    fn change(&mut self, number: usize) -> (Repo, Vec<File>, bool) {
        let (repo, mistake) =
            (self.dice.choice(&self.repos).unwrap().clone(), self.dice.choice(&MISTAKES[..2]).unwrap());
        let (class, is_wrong) =
            (format!("Feature{number}"), self.dice.u8(..4) == 0 && !self.retiring.contains(&repo.id));
        (
            repo,
            vec![if is_wrong {
                mistake.made_in(&class, "value")
            } else {
                mistake.avoided_in(&class, "value")
            }],
            is_wrong,
        )
    }

    fn kill_and_miss_a_delivery(&mut self) {
        self.note_memory();
        let (repo, files, is_wrong) = self.change(1_000_000 + self.kills);
        let mut pull = None;
        self.world.restart(|world| pull = Some(world.open_pull(&repo, &files)));
        self.pulls.push((pull.unwrap(), files, is_wrong));
        (self.kills, self.missed) = (self.kills + 1, self.missed + 1);
    }

    /// One 👍, or now and then enough 👎 to retire a template in a repository with nothing pending.
    fn vote(&mut self) {
        let comments = self.suggestions();
        let Some(comment) = self.dice.choice(&comments).filter(|comment| comment.reactions.is_empty()) else {
            return;
        };
        let repo = self.repos.iter().find(|repo| repo.id == comment.repository).unwrap();
        let due =
            self.pulls.iter().filter(|(pull, _, is_wrong)| *is_wrong && pull.repo.id == repo.id).count();
        let is_quiet = due == comments.iter().filter(|other| other.repository == repo.id).count();
        if is_quiet && self.dice.u8(..4) == 0 && self.retiring.insert(repo.id) {
            let own = [(".github/precfix.yml".to_owned(), "retirement: {rejections: 3}".to_owned())];
            self.world.push_to_main(repo, "ana", "Configure", &own);
            self.world.react(comment, Thumb::Down, &MAINTAINERS);
        } else {
            self.world.react(comment, Thumb::Up, &MAINTAINERS[..1]);
        }
    }

    pub fn suggestions(&self) -> Vec<Comment> {
        let state = self.world.github.state();
        state
            .comments
            .iter()
            .filter(|comment| comment.author == BOT && !comment.deleted && comment.body.contains(" finding="))
            .cloned()
            .collect()
    }

    fn lost_deliveries(&self) -> usize {
        let state = self.world.github.state();
        let guids = |status: fn(u16) -> bool| -> HashSet<&str> {
            state
                .deliveries
                .iter()
                .filter(|each| status(each.status))
                .map(|each| each.guid.as_str())
                .collect()
        };
        guids(|_| true).len() - guids(|status| status == 202).len()
    }

    pub fn note_memory(&mut self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.world.server.process.id()))
            .expect("Linux");
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        self.peak_kb = self.peak_kb.max(peak.unwrap());
        self.peak_kb
    }

    fn saved(&self, file: &str) -> String {
        std::fs::read_to_string(self.world.launch.data_dir().join("installations/1").join(file))
            .unwrap_or_default()
    }

    /// Compares what GitHub has with what the server logged and saved.
    pub fn audit(&self) -> bool {
        self.world.overlook_comments();
        let (comments, log) = (self.suggestions(), self.world.server.log());
        let mut posted: BTreeMap<(u64, u64), usize> = BTreeMap::new();
        comments
            .iter()
            .for_each(|comment| *posted.entry((comment.repository, comment.pull)).or_default() += 1);
        let reviews = Vec::from_iter(log.lines().filter(|line| line.contains(" reviewed: ")));
        let (mut unreviewed, mut surplus) = (0, 0);
        for (pull, _, is_wrong) in &self.pulls {
            let count = posted.get(&(pull.repo.id, pull.number)).copied().unwrap_or(0);
            unreviewed += usize::from(
                !reviews.iter().any(|line| mischief::is_about(line, pull)) || *is_wrong && count == 0,
            );
            surplus += count.saturating_sub(usize::from(*is_wrong));
        }

        let mut journal: BTreeMap<String, usize> = BTreeMap::new();
        for line in
            self.saved("responses.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap())
        {
            journal.insert(line["comment"]["listed"].to_string(), line["votes"].as_array().unwrap().len());
        }
        let cast: usize = comments.iter().map(|comment| comment.reactions.len()).sum();
        let kept: usize = journal.values().sum();
        let decisions: Value =
            serde_json::from_str(&self.saved("decisions.json")).unwrap_or(json!({ "decisions": [] }));
        let retired =
            decisions["decisions"].as_array().unwrap().iter().filter(|each| each["state"] == "retired");
        let retired: BTreeSet<u64> = retired.filter_map(|each| each["repository"].as_u64()).collect();

        let (deliveries, requests) = {
            let state = self.world.github.state();
            (state.deliveries.len(), state.requests.len())
        };
        println!(
            "{deliveries} deliveries ({} while it was down), {} kills, {requests} requests.",
            self.missed, self.kills
        );
        let parked = self.world.server.metric("precfix_parked_jobs");
        let removed = log.matches("removed a duplicate").count();
        println!(
            "{} mirrors damaged, {} writes finished late, of which {removed} made duplicates that were removed.",
            self.damaged_mirrors, self.late_writes
        );
        let refused = self.attacks.iter().filter(|attack| attack.was_refused(&log)).count();
        [
            report(
                refused == self.attacks.len(),
                format!("{refused} of {} hostile inputs refused", self.attacks.len()),
            ),
            report(unreviewed == 0, format!("{unreviewed} of {} pull requests unreviewed", self.pulls.len())),
            report(surplus == 0, format!("{surplus} of {} comments duplicated", comments.len())),
            report(kept == cast, format!("{kept} of {cast} votes on disk")),
            report(
                retired == self.retiring,
                format!("{} of {} retirements on disk", retired.len(), self.retiring.len()),
            ),
            report(parked == 0, format!("{parked} jobs parked")),
            report(self.peak_kb < LIMIT_KB, format!("{} MB of memory at most", self.peak_kb >> 10)),
        ]
        .iter()
        .all(|is_met| *is_met)
    }
}
