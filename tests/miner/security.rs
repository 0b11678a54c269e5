//! A traced fix guards itself, and says nothing about anything else.

use miner::trace::Database;
use miner::{Options, Reviewer, TemplateSet};

use crate::repo::Repo;
use crate::trace::{advisory, url};

const BLOCKED: &str = "        names.add(\"org.example.gadget.JndiLookupFactory\");\n";
const GATE: &str = "src/main/java/Gate.java";

fn gate(entry: &str, parser: &str) -> String {
    format!(
        "class Gate {{\n    static final Set<String> REFUSED;\n    static {{\n        Set<String> names = new HashSet<>();\n        \
         names.add(\"org.example.gadget.InvokerTransformer\");\n{entry}        REFUSED = Collections.unmodifiableSet(names);\n    }}\n\n    \
         Document read(InputStream stream, Resolver resolver) {{\n        Builder builder = {parser};\n        \
         builder.setEntityResolver(resolver);\n        return builder.parse(stream);\n    }}\n}}\n"
    )
}

struct Guarded {
    repo: Repo,
    reviewer: Reviewer,
}

impl Guarded {
    fn new(before: &str, after: &str) -> Self {
        Self::after(before, after, |_| {})
    }

    fn after(before: &str, after: &str, later: impl FnOnce(&mut Repo)) -> Self {
        let mut repo = Repo::new("acme/shop");
        repo.write(GATE, before);
        repo.commit("ana", "Begin");
        repo.write(GATE, after);
        let fix = url(repo.commit("bo", "Harden"));
        later(&mut repo);
        let source = repo.source().with_advisories([advisory(&[(Database::Nvd, None, &fix)])].into());
        let file = crate::repo::without_detectors(miner::mine(&[source], &Options::default(), &|_| {}))
            .templates
            .to_toml();
        Self { repo, reviewer: Reviewer::new(TemplateSet::parse(&file).unwrap()) }
    }

    /// The first words of each title, with the line that it is about.
    fn review(&mut self, files: &[(&str, &str)]) -> Vec<String> {
        let base = self.repo.open().resolve("HEAD").unwrap();
        files.iter().for_each(|(path, text)| self.repo.write(path, text));
        let head = self.repo.commit("dara", "Change");
        let review = self.reviewer.review(&self.repo.open(), self.repo.key(), base, head).unwrap();
        self.repo.git(&["reset", "-q", "--hard", "HEAD~"]);
        review
            .suggestions
            .iter()
            .map(|each| format!("{:.11}: {}", each.title, each.original.trim()))
            .collect()
    }
}

#[test]
fn a_line_deleted_from_an_initializer_is_flagged_beside_its_place() {
    let (flawed, fixed) = (gate("", "open()"), gate(BLOCKED, "open()"));
    let mut guarded = Guarded::new(&flawed, &fixed);

    assert_eq!(
        guarded.review(&[(GATE, &flawed)]),
        ["This undoes: REFUSED = Collections.unmodifiableSet(names);"]
    );
    assert_eq!(guarded.review(&[(GATE, &gate(&format!("// {BLOCKED}"), "open()"))]).len(), 1);
    let moved = format!("class More {{\n    static {{\n{BLOCKED}    }}\n}}\n");
    assert_eq!(guarded.review(&[(GATE, &flawed), ("src/main/java/More.java", &moved)]), [""; 0]);
    assert_eq!(guarded.review(&[(GATE, &fixed.replace("    ", "\t").replace("add(", "add(\n"))]), [""; 0]);
    assert_eq!(guarded.review(&[(GATE, &gate(BLOCKED, "reopen()"))]), [""; 0]);
}

#[test]
fn replaced_code_is_flagged_where_it_returns_and_where_it_is_copied() {
    let (flawed, fixed) = (gate("", "Factory.newInstance().newBuilder()"), gate("", "Xml.safeBuilder()"));
    let mut guarded = Guarded::new(&flawed, &fixed);
    let (copy, line) =
        (flawed.replace("Gate", "Door"), "Builder builder = Factory.newInstance().newBuilder();");

    assert_eq!(guarded.review(&[(GATE, &flawed)]), [format!("This undoes: {line}")]);
    assert_eq!(guarded.review(&[("src/main/java/Door.java", &copy)]), [format!("This is the: {line}")]);
    assert_eq!(guarded.review(&[("src/test/java/DoorTest.java", &copy)]), [""; 0]);
    assert_eq!(
        guarded.review(&[("src/main/java/Door.java", &format!("class Door {{ void f() {{ {line} }} }}"))]),
        [""; 0]
    );
    assert_eq!(guarded.review(&[(GATE, &gate("", "Xml.saferBuilder()"))]), [""; 0]);
}

#[test]
fn a_commit_that_takes_the_fix_back_is_not_learned_whatever_it_names() {
    let (flawed, fixed) = (gate("", "Factory.newInstance().newBuilder()"), gate("", "Xml.safeBuilder()"));
    let mut guarded = Guarded::after(&flawed, &fixed, |repo| {
        repo.write(GATE, &flawed);
        repo.commit("cy", "Reproduce CVE-2024-0001");
    });

    assert_eq!(guarded.review(&[(GATE, &fixed)]), [""; 0]);
}

#[test]
fn a_namesake_that_loses_the_same_line_is_left_alone() {
    let (line, namesake) = ("        stream.close();\n", "other/Gate.java");
    let other = |line: &str| {
        format!("class Gate {{\n    void shut(Socket stream) {{\n        flush();\n{line}    }}\n}}\n")
    };
    let mut guarded = Guarded::after(&gate("", "open()"), &gate(line, "open()"), |repo| {
        repo.write(namesake, other(line));
        repo.commit("cy", "Add another gate");
    });

    assert_eq!(guarded.review(&[(GATE, &gate("", "open()"))]).len(), 1);
    assert_eq!(guarded.review(&[(namesake, &other(""))]), [""; 0]);
}

#[test]
fn a_private_fix_is_shown_only_to_its_own_readers() {
    let (flawed, fixed) = (gate("", "open()"), gate(BLOCKED, "open()"));
    let Guarded { mut repo, reviewer } = Guarded::new(&flawed, &fixed);
    let base = repo.open().resolve("HEAD").unwrap();
    repo.write(GATE, &flawed);
    let head = repo.commit("dara", "Change");
    for (key, public, alarms) in [("acme/shop", "none", 1), ("other", "none", 0), ("other", "acme/shop", 1)] {
        let review = reviewer.confined([public.to_owned()].into()).review(&repo.open(), key, base, head);
        assert_eq!(review.unwrap().suggestions.len(), alarms);
    }
}
