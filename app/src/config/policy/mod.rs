//! What a repository and its organization have asked for in `.github/precfix.yml`. The App and
//! the command line both come through here.

mod attributes;
mod file;
mod values;

use miner::Suggestion;
use miner::feedback::Thresholds;

pub use file::{File, Mistake, PATHS};

use values::Glob;

/// Where an organization keeps its settings and templates.
pub const DEFAULTS_REPOSITORY: &str = ".github";

/// A shorter start of an id would also silence templates that were not meant.
const SHORT_ID: usize = 6;

/// Each one costs a request whenever the list of repositories is read.
const MAX_UPSTREAMS: usize = 20;

/// A repository's settings over its organization's.
#[derive(Clone, Default)]
pub struct Policy {
    pub own: File,
    pub organization: File,
}

fn any(globs: &[Glob], path: &str) -> bool {
    globs.iter().any(|glob| glob.matches(path))
}

fn names(ids: &Option<Vec<String>>, template: &str) -> bool {
    ids.iter().flatten().any(|id| id == template || id.len() >= SHORT_ID && template.starts_with(id))
}

impl Policy {
    /// The weaker first.
    fn files(&self) -> impl DoubleEndedIterator<Item = &File> {
        [&self.organization, &self.own].into_iter()
    }

    fn get<'a, T>(&'a self, setting: impl Fn(&'a File) -> Option<T>) -> Option<T> {
        self.files().rev().find_map(setting)
    }

    pub fn max_comments(&self) -> usize {
        self.get(|file| file.max_comments).map_or(5, |count| count.0)
    }

    pub fn reviews_drafts(&self) -> bool {
        self.get(|file| file.review_drafts).unwrap_or(false)
    }

    pub fn reviews_bots(&self) -> bool {
        self.get(|file| file.review_bots).unwrap_or(false)
    }

    pub fn is_shadow(&self) -> bool {
        self.get(|file| file.shadow).unwrap_or(false)
    }

    pub fn shares_templates(&self) -> bool {
        self.get(|file| file.share_lessons).unwrap_or(true)
    }

    pub fn thresholds(&self) -> Thresholds {
        let mut thresholds = Thresholds::default();
        for stated in self.files().filter_map(|file| file.retirement.as_ref()) {
            thresholds.rejections = stated.rejections.map_or(thresholds.rejections, |count| count.0);
            thresholds.lone_rejections =
                stated.lone_rejections.map_or(thresholds.lone_rejections, |count| count.0);
            thresholds.share = stated.share.map_or(thresholds.share, |share| share.0);
        }
        thresholds
    }

    /// Whether a template is silenced on every path.
    pub fn disables(&self, template: &str) -> bool {
        self.files().any(|file| names(&file.disabled_templates, template))
    }

    /// Whether a suggestion is wanted. `read` gives the files of the code under review.
    pub fn admits(&self, suggestion: &Suggestion, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> bool {
        self.wants(&suggestion.path, &suggestion.template, suggestion.confidence)
            && !attributes::is_generated(&suggestion.path, read)
    }

    /// Whether a file gets suggestions at all.
    pub fn covers(&self, path: &str, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> bool {
        self.includes(path) && !attributes::is_generated(path, read)
    }

    fn includes(&self, path: &str) -> bool {
        let mut excluded = self.files().filter_map(|file| file.paths.as_ref()?.exclude.as_ref());
        let included = self.get(|file| file.paths.as_ref()?.include.as_ref());
        !excluded.any(|globs| any(globs, path)) && included.is_none_or(|globs| any(globs, path))
    }

    pub fn wants(&self, path: &str, template: &str, confidence: f64) -> bool {
        let (mut least, mut is_refused) = (None, false);
        for file in self.files() {
            let overrides = file.overrides.iter().flatten().filter(|each| any(&each.paths, path));
            let stated = overrides.map(|each| (each.min_confidence, &each.disabled_templates));
            for (minimum, disabled) in
                std::iter::once((file.min_confidence, &file.disabled_templates)).chain(stated)
            {
                least = minimum.or(least);
                is_refused |= names(disabled, template);
            }
        }
        !is_refused && self.includes(path) && least.is_none_or(|least| confidence >= least.0)
    }
}

/// What only an organization's file decides.
impl File {
    pub fn allows(&self, full_name: &str) -> bool {
        self.repositories.as_ref().is_none_or(|stated| {
            let name = full_name.rsplit('/').next().unwrap_or_default();
            // As a path, `owner/name` would also be matched by a pattern that only fits the owner.
            let lists = |globs: &Vec<Glob>| {
                globs.iter().any(|glob| glob.matches(name) || glob.has_slash() && glob.matches(full_name))
            };
            stated.allow.as_ref().is_none_or(lists) && !stated.deny.as_ref().is_some_and(lists)
        })
    }

    pub fn mines_forks(&self) -> bool {
        self.repositories.as_ref().and_then(|stated| stated.mine_forks).unwrap_or(false)
    }

    pub fn upstreams(&self) -> impl Iterator<Item = &str> {
        self.learn_from.iter().flatten().take(MAX_UPSTREAMS).map(|name| name.0.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(organization: &str, own: &str) -> Policy {
        let [organization, own] = [organization, own].map(|text| File::parse(text.as_bytes()).unwrap());
        Policy { own, organization }
    }

    #[test]
    fn a_repository_overrides_values_and_adds_to_refusals() {
        let policy = policy(
            "{max_comments: 2, shadow: true, disabled_templates: [a], paths: {exclude: [legacy/]}, retirement: {share: 0.5}}",
            "{shadow: false, disabled_templates: [b], paths: {exclude: ['*Dto.java']}, retirement: {rejections: 9}}",
        );

        assert_eq!((policy.max_comments(), policy.is_shadow()), (2, false));
        assert_eq!(Policy::default().max_comments(), 5);
        assert_eq!((policy.thresholds().rejections, policy.thresholds().share), (9, 0.5));
        assert!(policy.wants("src/A.java", "c", 0.1));
        for (path, template) in
            [("A.java", "a"), ("A.java", "b"), ("x/legacy/y/A.java", "c"), ("x/ADto.java", "c")]
        {
            assert!(!policy.wants(path, template, 1.0), "{path} {template}");
        }
    }

    #[test]
    fn overrides_apply_to_their_paths_alone() {
        let policy = policy(
            "",
            "{min_confidence: 0.8, paths: {include: [./core, /web]}, overrides: [{paths: [web/*/ui], min_confidence: 0.5}]}",
        );

        assert!(policy.wants("web/shop/ui/A.java", "a", 0.6) && policy.wants("core/A.java", "a", 0.8));
        assert!(!policy.wants("core/A.java", "a", 0.6) && !policy.wants("tools/core/A.java", "a", 1.0));
        assert!(!policy.wants("tools/web/A.java", "a", 1.0));
    }

    #[test]
    fn repositories_are_listed_by_name_or_full_name() {
        let file = policy("repositories: {allow: ['shop-*', acme/tools], deny: ['*-old', 'acme*']}", "")
            .organization;

        assert!(file.allows("acme/Shop-Web") && file.allows("acme/tools"));
        assert!(!file.allows("acme/shop-old") && !file.allows("acme/vault"));
    }
}
