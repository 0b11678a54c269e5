//! From an advisory to the commits that fixed it.

use miner::CommitId;
use miner::trace::{Advisory, Database, Link, Mode, Options, trace};

use crate::repo::Repo;

pub fn advisory(links: &[(Database, Option<&str>, &str)]) -> Advisory {
    let mut advisory = Advisory::default();
    advisory.id = "CVE-2024-0001".to_owned();
    advisory.links = links
        .iter()
        .map(|&(database, page, url)| Link { database, page: page.map(Into::into), url: url.into() })
        .collect();
    advisory
}

pub fn url(commit: CommitId) -> String {
    format!("https://github.com/acme/shop/commit/{commit}")
}

fn change(repo: &mut Repo, path: &str, message: &str) -> CommitId {
    repo.write(path, format!("class A {{ long made = {}; }}", repo.now().as_second()));
    repo.commit("ana", message)
}

fn shop() -> Repo {
    let mut repo = Repo::new("acme/shop");
    change(&mut repo, "src/Gate.java", "Begin");
    repo
}

fn subjects(repo: &Repo, advisory: &Advisory, adjust: impl FnOnce(&mut Options)) -> Vec<String> {
    let mut options = Options::default();
    adjust(&mut options);
    trace(&repo.source(), std::slice::from_ref(advisory), &options)
        .unwrap()
        .into_iter()
        .map(|fix| fix.subject)
        .collect()
}

#[test]
fn the_best_connected_commit_is_chosen_and_the_modes_widen_or_narrow_that() {
    let mut repo = shop();
    let [near, far] = ["Near", "Far"].map(|name| url(change(&mut repo, "src/Gate.java", name)));
    let (notice, issue) = ("https://example.org/notice", "https://bugs.example.org/7");
    let advisory = advisory(&[
        (Database::Debian, None, notice),
        (Database::Debian, Some(notice), &near),
        (Database::Debian, Some(notice), issue),
        (Database::Debian, Some(issue), &far),
    ]);

    assert_eq!(subjects(&repo, &advisory, |_| {}), ["Near"]);
    assert_eq!(subjects(&repo, &advisory, |options| options.mode = Mode::Complete), ["Near", "Far"]);
    assert_eq!(
        subjects(&repo, &advisory, |options| (options.mode, options.depth) = (Mode::Complete, 4)),
        ["Near"]
    );
    assert_eq!(subjects(&repo, &advisory, |options| options.mode = Mode::Precise), [""; 0]);
}

#[test]
fn tests_notes_and_dependency_bumps_are_no_fixes() {
    let mut repo = shop();
    for path in ["src/test/java/GateTest.java", "NOTES.md", "pom.xml", "build.gradle", "src/Gate.java"] {
        change(&mut repo, path, &format!("CVE-2024-0001 in {path}"));
    }
    change(&mut repo, "src/Gate.java", "CVE-2024-00012 is another");
    assert_eq!(subjects(&repo, &advisory(&[]), |_| {}), ["CVE-2024-0001 in src/Gate.java"]);
}

#[test]
fn the_same_fix_is_found_on_other_branches_within_the_span() {
    let mut repo = shop();
    repo.git(&["branch", "1.x"]);
    let fix = url(change(&mut repo, "src/Gate.java", "Refuse paths that leave the root"));
    repo.git(&["checkout", "-q", "1.x"]);
    repo.wait(10);
    change(&mut repo, "src/Gate.java", "[1.x] Refuse paths that leave the root");
    change(&mut repo, "src/Other.java", "Refuse paths that leave the root");
    repo.git(&["checkout", "-q", "main"]);
    let advisory = advisory(&[(Database::Nvd, None, &fix)]);

    assert_eq!(
        subjects(&repo, &advisory, |_| {}),
        ["Refuse paths that leave the root", "[1.x] Refuse paths that leave the root"]
    );
    assert_eq!(subjects(&repo, &advisory, |options| options.span = 5).len(), 1);
}

#[test]
fn with_no_link_the_release_and_the_words_give_a_guess() {
    let mut repo = shop();
    change(&mut repo, "src/CookieJar.java", "Too early");
    repo.git(&["tag", "v1.1.0"]);
    change(&mut repo, "src/CookieJar.java", "Quote values");
    change(&mut repo, "src/Gate.java", "Something else");
    repo.git(&["tag", "v1.1.1"]);
    change(&mut repo, "src/CookieJar.java", "Too late");
    let mut advisory = advisory(&[]);
    advisory.text = "CookieJar in Shop before 1.1.1 allows header injection.".to_owned();

    let found = trace(&repo.source(), &[advisory.clone()], &Options::default()).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|fix| (&*fix.subject, fix.is_guess))),
        [("Quote values", true)]
    );
    advisory.products.insert("globex:mailer".to_owned());
    assert_eq!(subjects(&repo, &advisory, |_| {}), [""; 0]);
}

#[test]
fn neither_a_revert_of_the_fix_nor_a_new_version_of_a_library_is_a_fix() {
    let mut repo = shop();
    let fix = url(change(&mut repo, "src/Gate.java", "Refuse external entities"));
    change(&mut repo, "src/Gate.java", "Revert \"Refuse external entities\"");
    change(&mut repo, "versions.properties", "Answer CVE-2024-0001");
    repo.write("pom.xml", "<project/>");
    change(&mut repo, "src/Gate.java", "Upgrade the parser for CVE-2024-0001");

    let advisory = advisory(&[(Database::Nvd, None, &fix)]);
    assert_eq!(subjects(&repo, &advisory, |_| {}), ["Refuse external entities"]);
}
