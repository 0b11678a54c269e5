//! What a repository and its organization have asked for in `.github/precfix.yml`. The App and
//! the command line both come through here.

mod attributes;
mod file;
mod objection;
mod values;

use miner::feedback::Thresholds;
use miner::{Suggestion, TemplateSet};

pub use file::{File, Mistake, PATHS};
pub use objection::{Objection, ids_of, names};

use values::Glob;

/// Where an organization keeps its settings and templates.
pub const DEFAULTS_REPOSITORY: &str = ".github";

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

    /// Whether a suggestion is wanted, under its template's id and those that it had before a rename.
    /// `read` gives the files of the code under review.
    pub fn admits(
        &self,
        suggestion: &Suggestion,
        templates: &TemplateSet,
        read: &dyn Fn(&str) -> Option<Vec<u8>>,
    ) -> bool {
        let Suggestion { path, template: id, family, confidence, .. } = suggestion;
        let objection = match templates.get(id) {
            Some(template) => self.objection(Some(path), template, *confidence),
            None => self.objection_to(Some(path), &[id], family, Some(*confidence)),
        };
        objection.is_none() && !attributes::is_generated(path, read)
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

    impl Policy {
        fn wants(&self, path: &str, id: &str, family: &str, confidence: f64) -> bool {
            self.objection_to(Some(path), &[id], family, Some(confidence)).is_none()
        }

        fn disables(&self, id: &str, family: &str) -> bool {
            self.objection_to(None, &[id], family, None).is_some()
        }
    }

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
        assert!(policy.wants("src/A.java", "c", "f", 0.1));
        for (path, template) in
            [("A.java", "a"), ("A.java", "b"), ("x/legacy/y/A.java", "c"), ("x/ADto.java", "c")]
        {
            assert!(!policy.wants(path, template, "f", 1.0), "{path} {template}");
        }
    }

    #[test]
    fn overrides_apply_to_their_paths_alone() {
        let policy = policy(
            "",
            "{min_confidence: 0.8, paths: {include: [./core, /web]}, overrides: [{paths: [web/*/ui], min_confidence: 0.5}]}",
        );

        assert!(
            policy.wants("web/shop/ui/A.java", "a", "f", 0.6) && policy.wants("core/A.java", "a", "f", 0.8)
        );
        assert!(
            !policy.wants("core/A.java", "a", "f", 0.6) && !policy.wants("tools/core/A.java", "a", "f", 1.0)
        );
        assert!(!policy.wants("tools/web/A.java", "a", "f", 1.0));
    }

    #[test]
    fn a_confidence_is_too_low_for_a_repository_only_if_no_path_accepts_it() {
        let policy = policy("min_confidence: 0.8", "overrides: [{paths: [web], min_confidence: 0.6}]");
        let said =
            |confidence| policy.objection_to(None, &["a"], "f", confidence).map(|each| each.to_string());

        assert_eq!((said(Some(0.7)), said(None)), (None, None));
        assert_eq!(said(Some(0.55)).unwrap(), "its confidence, 0.55, is below `min_confidence`, 0.6");
    }

    #[test]
    fn a_disabled_name_that_nothing_has_is_reported() {
        let policy = policy(
            "disabled_families: [leak, leeks]",
            "{disabled_templates: [self-assignment, leak], overrides: [{paths: [a], disabled_templates: [4e81e8]}]}",
        );

        assert_eq!(
            policy.unknown_names(&TemplateSet::built_in(), &[]),
            [
                "`disabled_families` lists `leeks`, but no template is of that family",
                "`disabled_templates` lists `4e81e8`, but no template has that id",
                "`disabled_templates` lists `leak`, which is a family; move it to `disabled_families`",
            ]
        );
    }

    #[test]
    fn families_are_disabled_wherever_templates_are() {
        let policy = policy(
            "disabled_families: [leak]",
            "{disabled_families: [tidying], overrides: [{paths: [web], disabled_families: [null-result]}]}",
        );

        assert!(policy.disables("a", "leak") && policy.disables("a", "tidying"));
        assert!(!policy.disables("a", "null-result") && policy.wants("A.java", "a", "null-result", 1.0));
        assert!(
            !policy.wants("web/A.java", "a", "null-result", 1.0) && !policy.wants("A.java", "a", "leak", 1.0)
        );
    }

    #[test]
    fn a_mined_id_may_be_cut_short_and_a_detectors_may_not() {
        let policy = policy("", "disabled_templates: [4e81e8, null-check]");

        assert!(policy.disables("4e81e8a3c0", "f") && policy.disables("null-check", "f"));
        assert!(!policy.disables("null-check-too-late", "f"));
    }

    #[test]
    fn repositories_are_listed_by_name_or_full_name() {
        let file = policy("repositories: {allow: ['shop-*', acme/tools], deny: ['*-old', 'acme*']}", "")
            .organization;

        assert!(file.allows("acme/Shop-Web") && file.allows("acme/tools"));
        assert!(!file.allows("acme/shop-old") && !file.allows("acme/vault"));
    }
}
