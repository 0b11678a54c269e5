//! A small project in which a test makes fixes, and then tries code against what was learned.

use miner::{Reviewer, Snapshot, Suggestion, Template, TemplateSet};

use crate::repo::Repo;

pub const SITE: &str = "src/main/java/shop/Site.java";
const PEOPLE: [&str; 4] = ["ana", "bo", "chen", "dara"];

/// A class with one method around `body`, and variables of common types in reach.
pub fn class(name: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("        {line}\n")).collect();
    format!(
        "package shop;

import java.io.*;
import java.util.*;
import java.util.concurrent.locks.Lock;

class {name} {{
    String text, other;
    StringBuilder sb, out;
    File dir;
    List<String> names;
    Map<String, String> map;
    Lock lock;

    void work() throws Exception {{
{body}    }}
}}
"
    )
}

pub fn path_of(class: &str) -> String {
    format!("src/main/java/shop/{class}.java")
}

impl Repo {
    pub fn write_class(&self, name: &str, body: &str) {
        self.write(&path_of(name), class(name, body));
    }

    /// Writes each defect in a class of its own, and then has different people fix them.
    pub fn fix(&mut self, prefix: &str, fixes: &[(&str, &str)]) {
        for (number, (before, _)) in fixes.iter().enumerate() {
            self.write_class(&format!("{prefix}{number}"), before);
        }
        self.commit("ana", "Add the shop");
        for (number, (_, after)) in fixes.iter().enumerate() {
            self.write_class(&format!("{prefix}{number}"), after);
            self.commit(PEOPLE[number % PEOPLE.len()], "Fix a wrong result");
        }
    }

    pub fn fix_thrice(&mut self, before: &str, after: &str) {
        self.fix("Part", &[(before, after); 3]);
    }
}

pub struct Shop {
    pub repo: Repo,
    reviewer: Reviewer,
}

impl Shop {
    pub fn learning(fixes: &[(&str, &str)]) -> Self {
        let mut repo = Repo::new("shop");
        repo.fix("Part", fixes);
        Self::mined(repo)
    }

    pub fn learning_thrice(before: &str, after: &str) -> Self {
        Self::learning(&[(before, after); 3])
    }

    /// The templates go through their file, so every test also tests the format.
    pub fn mined(repo: Repo) -> Self {
        let templates = TemplateSet::parse(&repo.mine().templates.to_toml()).unwrap();
        Self { repo, reviewer: Reviewer::new(templates) }
    }

    /// A shop with one hand-written rule, given as the lines of its TOML table.
    pub fn with_rule(rule: &str) -> Self {
        Self {
            repo: Repo::new("shop"),
            reviewer: Reviewer::new(TemplateSet::parse(&template_file(rule)).unwrap()),
        }
    }

    pub fn with_templates(templates: &TemplateSet) -> Self {
        Self {
            repo: Repo::new("shop"),
            reviewer: Reviewer::new(TemplateSet::parse(&templates.to_toml()).unwrap()),
        }
    }

    pub fn rewriting(defect: &str, patch: &str) -> Self {
        Self::with_rule(&format!("defect = '''{defect}'''\npatch = '''{patch}'''"))
    }

    pub fn reviewer(&self) -> &Reviewer {
        &self.reviewer
    }

    #[track_caller]
    pub fn only_template(&self) -> &Template {
        match self.reviewer.templates().templates() {
            [only] => only,
            _ => panic!("expected one template in\n{}", self.reviewer.templates().to_toml()),
        }
    }

    pub fn check_file(&self, path: &str, text: &str) -> Vec<Suggestion> {
        self.repo.write(path, text);
        let listed = self.repo.git(&["ls-files", "--cached", "--others"]);
        let files =
            Snapshot::of_files(self.repo.path(), &listed.lines().map(str::to_owned).collect::<Vec<_>>());
        self.reviewer.check(self.repo.key(), None, &files, &|other| other == path).suggestions
    }

    /// The file with its suggestions applied, which must leave nothing more to say.
    #[track_caller]
    pub fn fixed_file(&self, path: &str, text: &str) -> String {
        let suggestions = self.check_file(path, text);
        assert!(
            !suggestions.is_empty(),
            "nothing was suggested for\n{text}\nby\n{}",
            self.reviewer.templates().to_toml()
        );
        let fixed = String::from_utf8(
            miner::apply(text.as_bytes(), &suggestions.iter().collect::<Vec<_>>()).unwrap(),
        )
        .unwrap();
        assert!(self.check_file(path, &fixed).is_empty(), "the fix was not the end of it:\n{fixed}");
        fixed
    }

    #[track_caller]
    pub fn check_fix(&self, before: &str, after: &str) {
        let (fixed, expected) = (self.fixed_file(SITE, &class("Site", before)), class("Site", after));
        assert!(fixed == expected, "got\n{fixed}\nexpected\n{expected}");
    }

    #[track_caller]
    pub fn check_silent(&self, body: &str) {
        let suggestions = self.check_file(SITE, &class("Site", body));
        // Code that does not parse is silent for the wrong reason. Detectors read all of a file.
        let file = Snapshot::of_files(self.repo.path(), &[SITE.to_owned()]);
        let warnings = Reviewer::new(TemplateSet::built_in()).check("", None, &file, &|_| true).warnings;
        assert!(warnings.is_empty(), "for `{body}`: {warnings:?}");
        assert!(suggestions.is_empty(), "for `{body}`: {suggestions:#?}");
    }

    /// The one suggestion for this code, which must have a replacement.
    #[track_caller]
    pub fn offer(&self, body: &str) -> Suggestion {
        let mut suggestions = self.check_file(SITE, &class("Site", body));
        assert!(
            matches!(&suggestions[..], [only] if only.replacement.is_some()),
            "for `{body}`: {suggestions:#?}"
        );
        suggestions.remove(0)
    }

    /// The one suggestion for this code, which must have no replacement.
    #[track_caller]
    pub fn advice(&self, body: &str) -> Suggestion {
        let mut suggestions = self.check_file(SITE, &class("Site", body));
        assert!(
            matches!(&suggestions[..], [only] if only.replacement.is_none()),
            "for `{body}`: {suggestions:#?}\n{}",
            self.reviewer.templates().to_toml()
        );
        suggestions.remove(0)
    }
}

pub fn template_file(rule: &str) -> String {
    format!(
        "version = 1

[[templates]]
id = 'by-hand'
title = 'Written by hand'
state = 'active'
patch_type = 'bug'
confidence = 1.0

[templates.rule]
{rule}
"
    )
}
