//! Runs every built-in detector on the fixtures in `tests/fixtures/detectors`.
//!
//! A fixture is a folder of Java files, named after a detector. `// finds: ID` marks the first line of
//! each finding, and any finding that is not marked fails. Where fixes are offered, `NAME.java.fixed`
//! is the file with all of them applied and without the marks. `UPDATE_FIXTURES=1` writes those.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use miner::{Reviewer, Snapshot, State, Suggestion, TemplateSet};

const MARK: &str = "// finds: ";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/detectors")
}

fn java_files(root: &Path, folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = |path: PathBuf| match path.extension() {
        None => java_files(root, &path),
        Some(end) if end == "java" => {
            vec![path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/")]
        }
        Some(_) => Vec::new(),
    };
    paths.flat_map(files).collect()
}

/// Those in shadow too, since history can promote them.
fn all_active() -> TemplateSet {
    let mut templates = TemplateSet::built_in();
    for template in TemplateSet::built_in().templates() {
        templates.set_state(template.id(), State::Active, "it is under test");
    }
    templates
}

/// A file that does not parse is an error, or its silence would pass for a near miss.
fn review(folder: &Path) -> Result<Vec<Suggestion>, String> {
    // Detectors heed comments, so they must not see the marks.
    let (unmarked, paths) = (tempfile::tempdir().unwrap(), java_files(folder, folder));
    for path in &paths {
        let copy = unmarked.path().join(path);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, without_marks(&fs::read_to_string(folder.join(path)).unwrap())).unwrap();
    }
    let snapshot = Snapshot::of_files(unmarked.path(), &paths);
    let review = Reviewer::new(all_active()).check("", None, &snapshot, &|_| true);
    if review.warnings.is_empty() { Ok(review.suggestions) } else { Err(review.warnings.join("\n")) }
}

fn without_marks(text: &str) -> String {
    let unmarked = |line: &str| match line.split_once(MARK) {
        Some((code, _)) => format!("{}\n", code.trim_end()),
        None => line.to_owned(),
    };
    text.split_inclusive('\n').map(unmarked).collect()
}

fn problems(folder: &Path) -> Vec<String> {
    let suggestions = match review(folder) {
        Ok(suggestions) => suggestions,
        Err(warnings) => return vec![warnings],
    };
    let mut problems = Vec::new();
    for path in java_files(folder, folder) {
        let text = fs::read_to_string(folder.join(&path)).unwrap();
        let own = Vec::from_iter(suggestions.iter().filter(|each| each.path == path));
        let mut marked = BTreeSet::from_iter(
            (1..).zip(text.lines()).filter_map(|(line, code)| Some((line, code.split_once(MARK)?.1.trim()))),
        );
        for found in own.iter().filter(|each| !marked.remove(&(each.start_line, each.template.as_str()))) {
            problems.push(format!(
                "{path}:{}: not marked: {}: {} {}",
                found.start_line, found.template, found.title, found.message
            ));
        }
        problems.extend(marked.iter().map(|(line, id)| format!("{path}:{line}: not found: {id}")));

        let fixed = String::from_utf8(miner::apply(without_marks(&text).as_bytes(), &own).unwrap()).unwrap();
        let (beside, has_fixes) =
            (folder.join(format!("{path}.fixed")), own.iter().any(|each| each.replacement.is_some()));
        if has_fixes && std::env::var_os("UPDATE_FIXTURES").is_some() {
            fs::write(&beside, &fixed).unwrap();
        }
        if fs::read_to_string(beside).ok() != has_fixes.then(|| fixed.clone()) {
            problems.push(format!("{path}.fixed is not what the fixes give"));
        }
        if has_fixes
            && review_text(&fixed).map_or(true, |again| again.iter().any(|each| each.replacement.is_some()))
        {
            problems.push(format!("{path} does not parse once it is fixed, or has more to fix"));
        }
    }
    problems
}

fn folder_with(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Shop.java"), text).unwrap();
    folder
}

fn review_text(text: &str) -> Result<Vec<Suggestion>, String> {
    review(folder_with(text).path())
}

#[test]
fn each_fixture_has_the_findings_that_it_marks_and_no_others() {
    let mut all = Vec::new();
    for template in TemplateSet::built_in().templates() {
        let (id, folder) = (template.id(), fixtures().join(template.id()));
        let marks =
            |path: &String| fs::read_to_string(folder.join(path)).unwrap().contains(&format!("{MARK}{id}"));
        if folder.exists() && java_files(&folder, &folder).iter().any(marks) {
            all.extend(problems(&folder).iter().map(|problem| format!("{id}/{problem}")));
        } else {
            all.push(format!("{id} has no fixture that it finds anything in"));
        }
    }
    assert!(all.is_empty(), "\n{}", all.join("\n"));
    assert_eq!(fs::read_dir(fixtures()).unwrap().count(), TemplateSet::built_in().templates().len());
}

#[test]
fn each_detector_finds_the_mistake_of_its_own_example_and_not_the_repair() {
    let packages = [
        "io",
        "math",
        "nio.file",
        "text",
        "time",
        "util",
        "util.concurrent",
        "util.concurrent.atomic",
        "util.concurrent.locks",
        "util.regex",
        "util.stream",
    ];
    let imports = String::from_iter(packages.map(|package| format!("import java.{package}.*;\n")));
    let found = |members: &str| {
        let found = review_text(&format!(
            "{imports}import lombok.*;\nimport org.slf4j.Logger;\n\nclass Shop {{\n{members}\n}}\n"
        ));
        found.map(|all| Vec::from_iter(all.into_iter().map(|each| each.template)))
    };
    let mut wrong = Vec::new();
    for template in TemplateSet::built_in().templates() {
        let both = (found(template.defect()), found(template.patch()));
        if both != (Ok(vec![template.id().to_owned()]), Ok(Vec::new())) {
            wrong.push(format!("{}: {both:?}", template.id()));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_fixture_fails_for_an_unmarked_finding_an_idle_mark_or_a_syntax_error() {
    for (statement, problem) in [
        ("a = a;", "not marked"),
        ("a = 1; // finds: self-assignment", "not found"),
        ("a = ;", "syntax error"),
    ] {
        let folder = folder_with(&format!(
            "class Shop {{\n    void f(int a) {{\n        {statement}\n        g(a);\n    }}\n}}\n"
        ));
        assert!(matches!(&problems(folder.path())[..], [only] if only.contains(problem)), "{statement}");
    }
}

#[test]
fn a_fix_of_several_lines_keeps_the_line_ends_of_its_file() {
    let lines = [
        "class Shop {",
        "int price(int size) {",
        "int price;",
        "switch (size) {",
        "case 1:",
        "price = 3;",
        "default:",
        "price = 5;",
        "}",
        "return price;",
        "}",
        "}",
        "",
    ];
    let text = lines.join("\r\n");
    let found = review_text(&text).unwrap();
    let fixed = miner::apply(text.as_bytes(), &Vec::from_iter(&found)).unwrap();
    assert_eq!(String::from_utf8(fixed).unwrap(), text.replace("default:", "break;\r\ndefault:"));
}
