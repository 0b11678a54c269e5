//! The first four invariants of ARCHITECTURE.md, on seeded random histories.

use std::collections::HashMap;

use miner::shard::{self, Pooled};
use miner::{MiningMemory, Options, Reviewer, Snapshot};

use crate::repo::{Repo, mine};
use crate::shop::{class, path_of};

const FIXES: [[&str; 2]; 5] = [
    ["text.getBytes();", "text.getBytes(java.nio.charset.StandardCharsets.UTF_8);"],
    ["other = text.toUpperCase();", "other = text.toUpperCase(Locale.ROOT);"],
    ["names.add(Codec.read(text).trim());", "names.add(Codec.read(text).strip());"],
    ["other = Codec.pack(text);", "other = Codec.write(text);"],
    [
        "int n = dir.list().length;",
        "String[] all = dir.list();\nif (all == null) return;\nint n = all.length;",
    ],
];

/// Each class has some of the defects, in a random layout. A commit mends, adds or removes one, or
/// changes a declaration that the others depend on.
struct History {
    repo: Repo,
    random: fastrand::Rng,
    classes: Vec<Vec<(usize, bool)>>,
}

impl History {
    fn new(name: &str, seed: u64) -> Self {
        let mut history = Self {
            repo: Repo::new(name),
            random: fastrand::Rng::with_seed(seed),
            classes: vec![Vec::from_iter((0..5).map(|fix| (fix, false))); 5],
        };
        (0..5).for_each(|number| history.write(number));
        history.declare();
        history.repo.commit("ana", "Begin");
        (0..20).for_each(|_| history.step());
        history
    }

    fn write(&mut self, number: usize) {
        let statements = self.classes[number]
            .iter()
            .map(|&(fix, is_fixed)| format!("{{\n{}\n}}", FIXES[fix][usize::from(is_fixed)]));
        let name = format!("{}{number}", self.repo.key());
        let text = class(
            &name,
            &Vec::from_iter(statements).join(self.random.choice(["\n", "\n\n", " ", "\n// é\n"]).unwrap()),
        );
        self.repo.write(&path_of(&name), text.replace('\n', self.random.choice(["\n", "\r\n"]).unwrap()));
    }

    fn declare(&mut self) {
        let (result, mark) = (
            self.random.choice(["String", "String", "Object"]).unwrap(),
            self.random.choice(["", "@Deprecated"]).unwrap(),
        );
        let members = format!(
            "static {result} read(String s) {{ return s; }} {mark} static String pack(String s) {{ return s; }} static String write(String s) {{ return s; }}"
        );
        self.repo.write(&path_of("Codec"), format!("package shop;\nclass Codec {{ {members} }}\n"));
    }

    fn step(&mut self) {
        let number = self.random.usize(..5);
        let statements = &mut self.classes[number];
        match self.random.u8(..10) {
            0 | 1 => self.declare(),
            2 => statements.push((self.random.usize(..5), false)),
            3 => drop(statements.pop()),
            _ => statements
                .iter_mut()
                .find(|(_, is_fixed)| !is_fixed && self.random.bool())
                .into_iter()
                .for_each(|each| each.1 = true),
        }
        self.write(number);
        self.repo.commit(
            self.random.choice(["ana", "bo", "chen"]).unwrap(),
            self.random.choice(["Fix a wrong result", "Tidy"]).unwrap(),
        );
    }
}

pub fn in_shards(repos: [&Repo; 2]) -> String {
    let (options, quiet) = (Options::default(), &|_: miner::Progress<'_>| {});
    let extracted = repos.map(|repo| shard::extract(&repo.source(), &options, &[], quiet).unwrap().unwrap());
    let pooled = Pooled::new(extracted.iter().rev().cloned()).unwrap();
    let rules = pooled.rules(quiet);
    let count = |(repo, extracted): (&Repo, &Vec<u8>)| {
        (
            repo.key().to_owned(),
            shard::count(&repo.source(), &options, [extracted, &rules, &[]], quiet).unwrap(),
        )
    };
    let counts = HashMap::<_, _>::from_iter(repos.into_iter().zip(&extracted).map(count));
    crate::repo::without_detectors(pooled.merge(&|key| counts[key].clone(), quiet).unwrap())
        .templates
        .to_toml()
}

#[test]
fn the_cache_a_memory_and_shards_give_the_file_of_a_cold_run_at_every_commit() {
    for seed in 0..2 {
        let (mut histories, cache) =
            ([History::new("Api", seed), History::new("Web", seed + 100)], tempfile::tempdir().unwrap());
        let mut cached = Options::default();
        cached.cache = Some(cache.path().to_owned());
        let mut remembering = cached.clone();
        remembering.memory = Some(MiningMemory::default());
        for round in 0..12 {
            histories[round % 2].step();
            let repos = [&histories[0].repo, &histories[1].repo];
            let cold = mine(&repos, &Options::default()).templates;
            // Another audience asks other questions of the same cache.
            mine(&repos[..round % 3], &cached);
            assert!(
                cold.templates().len() > 1 && mine(&repos, &cached).templates.to_toml() == cold.to_toml(),
                "seed {seed}, round {round}"
            );
            mine(&repos[round % 2..], &remembering);
            assert!(
                mine(&repos, &remembering).templates.to_toml() == cold.to_toml(),
                "seed {seed}, round {round}"
            );
            assert!(round % 4 > 0 || in_shards(repos) == cold.to_toml(), "seed {seed}, round {round}");
        }
    }
}

#[test]
fn a_look_at_the_past_is_the_same_when_it_starts_from_the_cache_of_the_present() {
    for seed in 0..3 {
        let (mut history, cache) = (History::new("Api", seed), tempfile::tempdir().unwrap());
        let mut options = Options::default();
        options.until = Some(history.repo.now());
        let cold = mine(&[&history.repo], &options).templates.to_toml();
        (0..4).for_each(|_| history.step());
        options.cache = Some(cache.path().to_owned());
        let mut present = options.clone();
        present.until = None;
        mine(&[&history.repo], &present);

        assert!(mine(&[&history.repo], &options).templates.to_toml() == cold, "seed {seed}");
    }
}

#[test]
fn a_review_says_what_check_says_and_its_fix_is_whole_and_final() {
    let (mut history, mut seen) = (History::new("Api", 7), 0);
    let (reviewer, path) = (Reviewer::new(history.repo.mine().templates), path_of("Api0"));
    for round in 0..12 {
        history.repo.git(&["rm", "-q", "-f", &path]);
        let base = history.repo.commit("ana", "Remove");
        history.classes[0] =
            Vec::from_iter((0..4).map(|_| (history.random.usize(..5), history.random.bool())));
        history.write(0);
        let (head, repository) = (history.repo.commit("bo", "Add"), history.repo.open());
        let found = reviewer.review(&repository, "Api", base, head).unwrap().suggestions;
        let check = |files: Snapshot| reviewer.check("Api", None, &files, &|other| other == path);
        let whole = check(Snapshot::of_commit(&repository, head).unwrap()).suggestions;
        assert!(
            found
                .iter()
                .all(|each| whole.iter().any(|other| (&other.fingerprint, &other.replacement)
                    == (&each.fingerprint, &each.replacement))),
            "round {round}"
        );

        let file = repository.read(head, &path).unwrap();
        for suggestion in found.iter().filter(|each| each.replacement.is_some()) {
            let fixed = miner::apply(&file, &[suggestion]).unwrap();
            let lines = |file: &[u8]| {
                Vec::from_iter(str::from_utf8(file).unwrap().split_inclusive('\n').map(str::to_owned))
            };
            let (old, new, line) = (lines(&file), lines(&fixed), suggestion.start_line as usize);
            assert!(old[..line - 1] == new[..line - 1] && old[line..] == new[line..], "round {round}");
            history.repo.write(&path, fixed);
            let after = check(Snapshot::of_files(history.repo.path(), &[path.clone(), path_of("Codec")]));
            assert!(after.warnings.is_empty() && after.suggestions.len() == whole.len() - 1, "round {round}");
            seen += 1;
        }
    }
    assert!(seen >= 5, "only {seen} fixes were tried");
}
