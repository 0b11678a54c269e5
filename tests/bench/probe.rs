//! Times what no command does alone, for `tests/bench/run.py`. Each probe prints a line of JSON.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use miner::bench::{Filter, Shapes};
use miner::{Options, Repository, Source};
use serde_json::{Value, json};

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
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
