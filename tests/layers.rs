//! Checks that each folder of a crate uses only the layers below it, and never the crate root.

use std::path::Path;

use regex::Regex;

/// A crate's top-level modules, lowest first. Each may use only those before it, so none form a cycle.
type Layers = &'static [&'static str];

const MINER: Layers =
    &["model", "repo", "java", "detect", "study", "learn", "advisory", "vet", "review", "pipeline"];

const APP: Layers = &[
    "model",
    "config",
    "render",
    "github",
    "store",
    "mirror",
    "advisories",
    "service",
    "jobs",
    "web",
    "dashboard",
    "cli",
    "fuzzing",
];

#[test]
fn the_app_keeps_its_layers() {
    check_crate("app", APP);
}

#[test]
fn the_miner_keeps_its_layers() {
    check_crate("miner", MINER);
}

#[test]
fn a_path_to_a_higher_layer_or_through_the_root_is_reported() {
    let check = |file, code| problems(MINER, file, code);
    assert_eq!(
        check("java/flow.rs", "\nuse crate::vet::Record;"),
        ["java/flow.rs:2: `java` must not use `vet`"]
    );
    assert_eq!(
        check("java/flow.rs", "fn f(_: crate::Template) {}"),
        ["java/flow.rs:1: `Template` is reached through the crate root; name its module"]
    );
    assert_eq!(check("stray.rs", ""), ["stray.rs: `stray` is in no layer; add it to tests/layers.rs"]);
    for code in [
        "use crate::{model::{Rule, State}, vet};",
        "use crate::*;",
        "use super::super::review::Review;",
        "mod tests {\n    use super::super::super::review::Review;\n}",
        "const QUOTE: char = '\"'; use crate::vet; const TEXT: &str = \"\";",
    ] {
        assert_eq!(check("java/flow.rs", code).len(), 1, "{code}");
    }
}

#[test]
fn lower_layers_comments_and_strings_are_not_reported() {
    let code = "use crate::{model::Rule, repo};\nuse super::Unit;\n// crate::vet\nconst A: &str = \"crate::vet\";\n\
        mod tests {\n    use super::super::Unit;\n}";
    assert_eq!(problems(MINER, "java/flow.rs", code), [""; 0]);
}

fn check_crate(name: &str, layers: Layers) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
    let (mut pending, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        let file = path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if file.ends_with(".rs") && file != "lib.rs" && file != "main.rs" {
            found.extend(problems(layers, &file, &std::fs::read_to_string(&path).unwrap()));
        }
    }
    found.sort();
    assert!(found.is_empty(), "in {name}/src:\n{}", found.join("\n"));
}

/// What is wrong with one file, whose path is given from `src`.
fn problems(layers: Layers, file: &str, code: &str) -> Vec<String> {
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    let module = Vec::from_iter(file.trim_end_matches(".rs").trim_end_matches("/mod").split('/'));
    let own = module[0];
    if rank(own).is_none() {
        return vec![format!("{file}: `{own}` is in no layer; add it to tests/layers.rs")];
    }
    let problem = |(line, name): (usize, &str)| match rank(name) {
        None => Some(format!("{file}:{line}: `{name}` is reached through the crate root; name its module")),
        used if used > rank(own) => Some(format!("{file}:{line}: `{own}` must not use `{name}`")),
        _ => None,
    };
    names_from_root(code, module.len()).into_iter().filter_map(problem).collect()
}

/// The first name of each path that starts at the crate root, with its line. Such a path starts
/// with `crate`, or with as many `super`s as the module is deep.
fn names_from_root(code: &str, file_depth: usize) -> Vec<(usize, &str)> {
    // Comments, strings and characters are matched whole, so that nothing inside them counts.
    static TOKEN: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r##"(?s)//[^\n]*|r#".*?"#|r"[^"]*"|"(\\.|[^"\\])*"|'(\\.|[^'\\])'|::|\w+|\S"##).unwrap()
    });
    let tokens = Vec::from_iter(TOKEN.find_iter(code).filter(|token| !token.as_str().starts_with("//")));
    let words = Vec::from_iter(tokens.iter().map(|token| token.as_str()));
    // For each open brace, whether it belongs to an inline module.
    let (mut braces, mut found) = (Vec::new(), Vec::new());
    for at in 0..words.len() {
        let depth = file_depth + braces.iter().filter(|is_module| **is_module).count();
        let supers = words[at..].chunks(2).take_while(|pair| *pair == ["super", "::"]).count();
        match words[at..] {
            ["{", ..] => braces.push(at >= 2 && words[at - 2] == "mod"),
            ["}", ..] => drop(braces.pop()),
            ["crate", "::", ..] => found.extend(first_names(&words, at + 2)),
            _ if supers == depth => found.extend(first_names(&words, at + 2 * supers)),
            _ => {}
        }
    }
    let line = |at: usize| code[..tokens[at].start()].matches('\n').count() + 1;
    found.into_iter().map(|at| (line(at), words[at])).collect()
}

/// The position `start`, or for a group such as `{a::B, c}` the positions of `a` and `c`.
fn first_names(words: &[&str], start: usize) -> Vec<usize> {
    let (mut open, mut found) = (0, Vec::new());
    for at in start..words.len() {
        match words[at] {
            "{" => open += 1,
            "}" => open -= 1,
            _ if at == start || open == 1 && matches!(words[at - 1], "{" | ",") => found.push(at),
            _ => {}
        }
        if open == 0 {
            break;
        }
    }
    found
}
