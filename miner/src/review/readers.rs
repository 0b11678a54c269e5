//! Keeps a template from readers who could not already know its names and literals.
//!
//! A rule about the JDK, a library or a shared class is for everyone who uses that code. A string
//! or a constant's name that only another private repository has is not.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::Reviewer;
use crate::java::pattern::Pattern;
use crate::java::{
    self, Kind, Mention, Node, Project, Role, Vocabulary, is_common_knowledge, simple_name, split_package,
};
use crate::model::{CommitId, Rule, Template, is_hole};
use crate::repo::Repository;

impl Reviewer {
    /// A reviewer whose mined templates speak in a repository only if its readers could know every
    /// name and literal in them: from the JDK, from a public repository, or from that repository's
    /// own history, code and imports. `public` are the keys of the public repositories.
    pub fn confined(&self, public: BTreeSet<String>) -> Self {
        Self { public: Some(Arc::new(public)), ..self.clone() }
    }

    /// Whether this reviewer would let the readers of a repository, as it is at a commit, see a template.
    pub fn may_show(
        &self,
        repository: &Repository,
        key: &str,
        commit: CommitId,
        template: &Template,
    ) -> bool {
        let reader = repository.reader();
        // Of a commit that cannot be read, no code is known.
        let project = match reader.commit(commit) {
            Ok(commit) => reader.project(&commit),
            Err(_) => reader.project_of(Arc::default()),
        };
        Readers::new(self, key, &project, "").may_see(template)
    }

    /// Whether the readers of the repository with this key can see one of a template's own fixes.
    pub(super) fn shows_fix(&self, key: &str, template: &Template) -> bool {
        let Some(public) = &self.public else { return true };
        let mut fixes = template.evidence.fixes.iter().chain(&template.evidence.voted_out);
        !template.evidence.by_analogy
            && fixes.any(|fix| fix.repository == key || public.contains(&fix.repository))
    }
}

/// Those who can read a project, while one of its files is reviewed.
pub(super) struct Readers<'a> {
    reviewer: &'a Reviewer,
    key: &'a str,
    project: &'a Project<'a>,
    text: &'a str,
    in_file: OnceCell<Vocabulary>,
}

impl<'a> Readers<'a> {
    pub fn new(reviewer: &'a Reviewer, key: &'a str, project: &'a Project<'a>, text: &'a str) -> Self {
        Self { reviewer, key, project, text, in_file: OnceCell::new() }
    }

    pub fn may_see(&self, template: &Template) -> bool {
        // Its teacher chose who hears a template. An edit of a mined one still has the mined names.
        let is_only_here = template.scope.within.iter().eq([self.key]);
        let is_released = template.evidence.taught && (template.evidence.fixes.is_empty() || is_only_here);
        if self.reviewer.public.is_none() || is_released || template.detector().is_some() {
            return true;
        }
        let shows_fix = self.reviewer.shows_fix(self.key, template);
        let Some(pattern) = template.pattern() else { return shows_fix };
        // Every fix has the shape, but a new variable has the name that just one of them gave it.
        let mut declared = pattern.rule.holes.values().filter_map(|hole| hole.declares.as_deref());
        (shows_fix || self.know_shape(pattern)) && declared.all(|name| self.know_word(name))
    }

    fn know_shape(&self, pattern: &Pattern) -> bool {
        let rule = &pattern.rule;
        let mut leaves = pattern.sides().flat_map(|side| side.leaves());
        let know_leaf = |leaf: Node<'_>| {
            let word = leaf.text();
            is_hole(word)
                || is_common_knowledge(word)
                || import_of(rule, word).is_some_and(|import| !import.starts_with("static "))
                || self.is_shared_member(rule, leaf)
                || self.know_word(word)
        };
        leaves.all(know_leaf)
            && rule.uses.iter().chain(&rule.imports).all(|import| self.know_import(import))
            && rule.holes.values().filter_map(|hole| hole.calls.as_deref()).all(|name| self.know_word(name))
    }

    fn have_read(&self, mention: Mention) -> bool {
        self.in_file.get_or_init(|| Vocabulary::of(self.text)).has(mention) || self.project.mentions(mention)
    }

    pub fn know_word(&self, word: &str) -> bool {
        is_common_knowledge(word) || self.have_read(Mention::word(word))
    }

    /// The member of a static import is left out, since it is judged where the rule uses it.
    fn know_import(&self, import: &str) -> bool {
        let class = class_of(import);
        let (package, name) = split_package(class);
        let mut nested = class.split('.').skip_while(|part| *part != name).skip(1);
        java::is_jdk_class(class)
            || self.have_read(Mention::class(package, name)) && nested.all(|name| self.know_word(name))
    }

    /// A class that the project uses and does not declare. Whoever can use it can list its methods.
    fn is_library(&self, class: &str) -> bool {
        let (package, name) = split_package(class);
        !package.is_empty()
            && !java::is_jdk_class(class)
            && self.project.path_of_class(class).is_none()
            && self.have_read(Mention::class(package, name))
    }

    /// Whether a name is that of a library's method, or of any member of a class of the JDK.
    fn is_shared_member(&self, rule: &Rule, name: Node<'_>) -> bool {
        let Some(access) = name.parent().filter(|_| name.kind() == Kind::Name) else { return false };
        let is_named = name.role() == Role::Name;
        let (is_method, receiver) = match access.kind() {
            Kind::Call if is_named => (true, access.child(Role::Object)),
            Kind::FieldAccess if is_named => (false, access.child(Role::Object)),
            Kind::MethodReference if name.next_sibling().is_none() => (true, access.parts().next()),
            _ => (false, None),
        };
        let is_direct = receiver.is_none_or(|receiver| receiver.is_leaf());
        let classes = origins(rule, receiver.unwrap_or(name));
        let is_shared = |class: &&str| match java::is_jdk_class(class) {
            // What a list or an optional hands out may be anybody's, and so may a subclass.
            true => is_direct && receiver.is_none_or(|receiver| !is_hole(receiver.text())),
            false => is_method && self.is_library(class),
        };
        !classes.is_empty() && classes.iter().all(is_shared)
    }
}

/// The line of `uses` or `imports` that gives a name its meaning.
fn import_of<'r>(rule: &'r Rule, name: &str) -> Option<&'r str> {
    rule.uses.iter().chain(&rule.imports).map(String::as_str).find(|import| simple_name(import) == name)
}

fn class_of(import: &str) -> &str {
    import
        .strip_prefix("static ")
        .map_or(import, |member| member.rsplit_once('.').map_or(member, |(class, _)| class))
}

/// The classes at which a chain of calls may start. None if that is not known.
fn origins<'r>(rule: &'r Rule, chain: Node<'_>) -> Vec<&'r str> {
    let mut start = chain.without_parentheses();
    while let Some(object) = start.child(Role::Object) {
        start = object.without_parentheses();
    }
    let name = if start.kind().is_invocation() { start.callee_name() } else { start.text() };
    match rule.holes.get(name) {
        Some(hole) => hole.types.iter().map(String::as_str).collect(),
        None => Vec::from_iter(import_of(rule, name).map(class_of)),
    }
}
