//! Times what no command does alone, for `tests/bench/run.py`. Each probe prints a line of JSON.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use miner::bench::{self, Filter, Shapes};
use miner::{Options, Repository, Reviewer, Source, TemplateSet};
use serde_json::{Value, json};

type Outcome = Result<Value, Box<dyn std::error::Error>>;

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// The files that standard input lists.
fn parse() -> Outcome {
    let paths = std::io::stdin().lines().collect::<Result<Vec<_>, _>>()?;
    let parse = |path: &&String| std::fs::read(path).is_ok_and(|file| bench::parse(miner::decode(file)));
    let (seconds, broken) = timed(|| paths.iter().filter(parse).count());
    Ok(json!({ "seconds": seconds, "broken": broken }))
}

/// Each line of standard input is a commit and the Java files that it changed. The repository is
/// reopened for each, as the App does.
fn review(repository: &str, templates: &str) -> Outcome {
    let reviewer = Reviewer::new(TemplateSet::parse(&std::fs::read_to_string(templates)?)?);
    let (mut repository, mut times) = (Repository::open(Path::new(repository))?, Vec::new());
    let key = reviewer.templates().recognize(&repository).unwrap_or_default().to_owned();
    for line in std::io::stdin().lines() {
        let line = line?;
        let (commit, paths) = line.split_once(' ').ok_or("a commit and its files")?;
        let (base, head) = (repository.resolve(&format!("{commit}^"))?, repository.resolve(commit)?);
        let files = Vec::from_iter(
            paths.split(' ').filter_map(|path| repository.read(head, path)).map(miner::decode),
        );
        let (parsing, _) =
            timed(|| files.into_iter().map(bench::parse).filter(|is_broken| *is_broken).count());
        let (reviewing, review) = timed(|| {
            repository = repository.reopen()?;
            reviewer.review(&repository, &key, base, head)
        });
        times.push(json!([reviewing, parsing, review?.suggestions.len()]));
    }
    Ok(times.into())
}

fn shapes(cache: &str, repositories: &[&str]) -> Result<Shapes, miner::Error> {
    let mut options = Options::default();
    options.cache = Some(PathBuf::from(cache));
    let sources = repositories.iter().map(|path| Source::of_clone(Repository::open(Path::new(path))?));
    Shapes::of(&sources.collect::<Result<Vec<_>, _>>()?, &options)
}

/// Another organization has names of its own, but the same JDK.
fn cluster(count: usize, real: &Shapes) -> Value {
    let jdk = HashSet::<_>::from_iter(
        include_str!("../../miner/src/java/resolve/jdk.txt").split(|c: char| !c.is_alphanumeric()),
    );
    let name = regex::Regex::new(r"\b[A-Za-z]\w*[A-Z]\w*\b").expect("a valid pattern");
    let rename = |code: &str, round: usize| {
        let renamed = |found: &regex::Captures<'_>| {
            if jdk.contains(&found[0]) { found[0].to_owned() } else { format!("{}{round}", &found[0]) }
        };
        name.replace_all(code, renamed).into_owned()
    };
    let varied = real.varied(count, rename);
    let (seconds, clusters) = timed(|| varied.cluster());
    json!({ "seconds": seconds, "clusters": clusters, "real": real.count() })
}

fn neighbours(count: usize, real: &Shapes) -> Value {
    let sample = real.thinned(count);
    let [none, simhash, ours] =
        [Filter::None, Filter::SimHash, Filter::Ours].map(|filter| timed(|| sample.neighbours(filter)));
    json!({ "shapes": sample.count(), "none": none, "simhash": simhash, "ours": ours })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let result = match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["parse"] => parse()?,
        ["review", repository, templates] => review(repository, templates)?,
        ["cluster", count, cache, repositories @ ..] => {
            cluster(count.parse()?, &shapes(cache, repositories)?)
        }
        ["neighbours", count, cache, repositories @ ..] => {
            neighbours(count.parse()?, &shapes(cache, repositories)?)
        }
        _ => return Err("tests/bench/run.py runs this".into()),
    };
    println!("{result}");
    Ok(())
}
