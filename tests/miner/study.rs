//! What each kind of commit is called.

use miner::study::{Patch, of_history};
use miner::{BugPattern, Consequence, Options, PatchType, Technique};

use crate::repo::Repo;

const PATH: &str = "src/main/java/shop/Till.java";

fn till(body: &str) -> String {
    format!("package shop;\nclass Till {{\n  Object run(Order order) {{\n    {body}\n  }}\n}}\n")
}

fn patches(repo: &Repo) -> Vec<Patch> {
    of_history(&repo.source(), &Options::default(), &|_| {}).unwrap().patches
}

fn label(message: &str, before: &str, after: &str) -> Patch {
    let mut repo = Repo::new("shop");
    for (message, body) in [("Begin", before), (message, after)] {
        repo.write(PATH, till(body));
        repo.commit("ana", message);
    }
    patches(&repo).pop().unwrap()
}

#[test]
fn the_type_comes_from_message_and_diff_together() {
    let grown = "return 1; }\n int a() { return 1; }\n int b() { return 2; }\n int c() { return 3;";
    for (expected, message, after) in [
        (PatchType::Bug, "Fix the total of an empty order", "return 0;"),
        (PatchType::Bug, "修复订单金额不正确", "return 0;"),
        (PatchType::Maintenance, "Fix typo in javadoc", "/* total */ return 1;"),
        (PatchType::Maintenance, "refactor: avoid a wrong name", "int one = 1; return one;"),
        (PatchType::Performance, "Cache the total for speed", "return cached;"),
        (PatchType::Feature, "Support vouchers", grown),
    ] {
        assert_eq!(label(message, "return 1;", after).patch_type, expected, "{message}");
    }
    assert_eq!(
        label("Cache the total for speed", "return 1;", "return cached;").labels.technique,
        Some(Technique::Caching)
    );
}

#[test]
fn a_bug_has_a_pattern_and_a_consequence_or_else_unknown() {
    use BugPattern::*;
    let (plain, guarded) =
        ("return order.pay();", "try { return order.pay(); } catch (Oops e) { return null; }");
    for (message, before, after, pattern, consequence, is_on_failure_path) in [
        (
            "Fix #12",
            plain,
            "if (order == null) return null; return order.pay();",
            Memory,
            Consequence::Crash,
            false,
        ),
        (
            "Fix #12",
            plain,
            "synchronized (this) { return order.pay(); }",
            Concurrency,
            Consequence::Unknown,
            false,
        ),
        (
            "Fix deadlock on shutdown",
            plain,
            "return order.tryPay();",
            Concurrency,
            Consequence::Deadlock,
            false,
        ),
        (
            "Fix #12",
            guarded,
            "try { return order.pay(); } catch (Oops e) { throw new Fault(e); }",
            ErrorHandling,
            Consequence::Unknown,
            true,
        ),
        ("Fix wrong total", plain, "return order.pay(1);", Semantic, Consequence::Wrong, false),
    ] {
        let labels = label(message, before, after).labels;
        assert_eq!(
            (labels.pattern, labels.consequence, labels.failure_path),
            (Some(pattern), Some(consequence), Some(is_on_failure_path)),
            "{after}"
        );
    }
    assert_eq!(
        label("Fix NPE found by SpotBugs", plain, "return null;").labels.tool.as_deref(),
        Some("spotbugs")
    );
}

#[test]
fn a_fix_is_fixed_again_only_by_a_prompt_change_to_its_method() {
    let mut repo = Repo::new("shop");
    for (round, pause) in [0, 0, 0, 40].into_iter().enumerate() {
        repo.wait(pause);
        repo.write(PATH, till(&format!("return {round};")));
        repo.commit("ana", &format!("Fix wrong total, part {round}"));
    }
    let patches = patches(&repo);
    assert_eq!(
        Vec::from_iter(patches.iter().map(|patch| patch.refixes.as_ref())),
        [None, None, Some(&patches[1].commit), None]
    );
}
