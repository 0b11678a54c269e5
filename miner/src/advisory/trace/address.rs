//! What a URL stands for, told from the URL alone.

use std::sync::LazyLock;

use regex::Regex;

/// Tracer's three kinds of node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkKind {
    /// A commit or a Subversion revision.
    Patch,
    /// A page of an issue tracker, or a pull request.
    Issue,
    /// Any other page.
    Hybrid,
}

impl LinkKind {
    /// The kind of a URL.
    pub fn of(url: &str) -> Self {
        Address::new(url).kind()
    }
}

/// Whether a link on a page belongs in the network: only patches and issues do, and from an issue
/// on GitHub only those of its own repository.
pub fn leads_on(page: &str, url: &str) -> bool {
    let (from, to) = (Address::new(page), Address::new(url));
    let stays =
        from.kind() != LinkKind::Issue || from.repository().is_none() || from.repository() == to.repository();
    to.kind() != LinkKind::Hybrid && from.kind() != LinkKind::Patch && stays
}

/// A URL without what does not tell pages apart: its scheme, `www`, fragment and case.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address(String);

macro_rules! capture {
    ($text:expr, $pattern:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"));
        PATTERN
            .captures($text)
            .and_then(|found| found.iter().skip(1).flatten().next())
            .map(|group| group.as_str())
    }};
}

impl Address {
    pub fn new(url: &str) -> Self {
        let url = url.trim().to_lowercase().replace("%3b", ";").replace("%3d", "=");
        let url = url.split_once("://").map_or(&*url, |(_, rest)| rest).trim_start_matches("www.");
        let url = url.split('#').next().unwrap_or_default().trim_end_matches('/');
        Self(url.replace("api.github.com/repos/", "github.com/"))
    }

    pub fn kind(&self) -> LinkKind {
        let is_tracker =
            ["bugzilla", "jira", "issues", "bugs", "tickets", "tracker", ".atlassian.net/browse/"]
                .iter()
                .any(|word| self.0.contains(word));
        if self.commit().or(self.revision()).is_some() {
            LinkKind::Patch
        } else if self.number().is_some()
            || is_tracker && capture!(&self.0, r"[/=]((?:[a-z]+-)?\d+)(?:$|[?&])").is_some()
        {
            LinkKind::Issue
        } else {
            LinkKind::Hybrid
        }
    }

    /// A commit's id, or the start of it.
    pub fn commit(&self) -> Option<&str> {
        capture!(&self.0, r"(?:/commits?/|/\+/|git.*[?;&](?:h|id)=)([0-9a-f]{6,64})(?:$|[^0-9a-z_-])")
    }

    pub fn revision(&self) -> Option<&str> {
        capture!(&self.0, r"svn.*(?:[?;&]rev(?:ision)?=r?|/r)(\d{3,})\b")
    }

    /// `owner/name` on GitHub.
    fn repository(&self) -> Option<&str> {
        capture!(&self.0, r"^github\.com/([^/]+/[^/?]+)")
    }

    /// Owners change when a project moves, so only the names are compared.
    pub fn is_within(&self, repository: &str) -> bool {
        let name =
            |full: &str| full.rsplit('/').next().unwrap_or_default().trim_end_matches(".git").to_lowercase();
        self.repository()
            .or(capture!(&self.0, r"[?;]p=([^;&]+)"))
            .is_some_and(|linked| name(linked) == name(repository))
    }

    /// Of an issue or a pull request on GitHub.
    pub fn number(&self) -> Option<&str> {
        capture!(&self.0, r"^github\.com/[^/]+/[^/]+/(?:issues|pull)/(\d+)")
    }

    /// The id by which commits would name the page, such as `thrift-4647` or `s2-045`.
    pub fn key(&self) -> Option<&str> {
        let key = capture!(&self.0, r"/([a-z][a-z0-9]+-\d+)(?:\.html?)?(?:$|\?)");
        key.filter(|_| self.repository().is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_told_apart_by_their_form() {
        for (url, kind) in [
            ("https://github.com/acme/shop/commit/0a1b2c3d#diff-1", LinkKind::Patch),
            ("https://api.github.com/repos/acme/shop/commits/0a1b2c3d", LinkKind::Patch),
            ("https://git.example.org/repos?p=shop.git%3Ba=commit%3Bh=0a1b2c3d", LinkKind::Patch),
            ("http://svn.example.org/viewvc?view=revision&revision=r14901", LinkKind::Patch),
            ("https://github.com/acme/shop/pull/7/files", LinkKind::Issue),
            ("https://issues.example.org/jira/browse/SHOP-12", LinkKind::Issue),
            ("https://bugzilla.example.org/show_bug.cgi?id=15#c0", LinkKind::Issue),
            ("https://redhat.atlassian.net/browse/SHOP-12", LinkKind::Issue),
            ("https://redhat.atlassian.net/rest/api/2/status/6", LinkKind::Hybrid),
            ("https://github.com/acme/shop/commits/decade-old", LinkKind::Hybrid),
            ("https://example.org/security/2020", LinkKind::Hybrid),
        ] {
            assert_eq!(LinkKind::of(url), kind, "{url}");
        }
    }

    #[test]
    fn an_issue_on_github_leads_only_into_its_repository() {
        let issue = "https://github.com/acme/shop/issues/7";
        assert!(leads_on(issue, "https://api.github.com/repos/Acme/shop/commits/0a1b2c3d"));
        assert!(!leads_on(issue, "https://github.com/acme/tools/commit/0a1b2c3d"));
        assert!(leads_on("https://example.org/notice", "https://github.com/acme/tools/commit/0a1b2c3d"));
        assert!(!leads_on("https://example.org/notice", "https://example.org/about"));
    }
}
