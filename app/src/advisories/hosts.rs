//! Which addresses may be asked. An advisory's links are written by strangers.

use url::Url;

/// The databases, and the trackers and lists that advisories of Java projects link most. A name
/// that starts with a dot stands for the hosts below it.
const ALLOWED: [&str; 17] = [
    "api.github.com",
    "github.com",
    "services.nvd.nist.gov",
    "security-tracker.debian.org",
    "bugs.debian.org",
    "bugzilla.redhat.com",
    "redhat.atlassian.net",
    "issues.redhat.com",
    "issues.jboss.org",
    ".apache.org",
    "bugs.eclipse.org",
    "issues.jenkins.io",
    "www.jenkins.io",
    "spring.io",
    "www.openwall.com",
    "seclists.org",
    "bugs.openjdk.org",
];

/// The address to ask for a link, which is always HTTPS; `None` if it may not be asked.
pub fn allowed(link: &str, also: &[String]) -> Option<Url> {
    let mut url = Url::parse(link).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let host = url.domain()?;
    let names =
        |listed: &str| host.eq_ignore_ascii_case(listed) || listed.starts_with('.') && host.ends_with(listed);
    let is_listed = ALLOWED.into_iter().chain(also.iter().map(String::as_str)).any(names);
    let is_plain = url.port().is_none() && url.username().is_empty() && url.password().is_none();
    url.set_fragment(None);
    (is_listed && is_plain && url.set_scheme("https").is_ok()).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_hosts_are_asked_and_only_over_https() {
        let asked = |link| allowed(link, &["tracker.example.org".to_owned()]).map(String::from);
        assert_eq!(
            asked("http://Issues.Apache.org/jira/browse/WW-1#c3").unwrap(),
            "https://issues.apache.org/jira/browse/WW-1"
        );
        assert_eq!(asked("https://tracker.example.org/7").unwrap(), "https://tracker.example.org/7");
        for link in [
            "https://github.com.example.org/",
            "https://notgithub.com/",
            "https://notapache.org/",
            "https://github.com@example.org/",
            "https://ana:word@github.com/",
            "https://github.com:8443/",
            "https://example.org/github.com",
            "https://example.org\\@github.com/",
            "http://127.0.0.1/",
            "http://[::1]/",
            "http://localhost/",
            "http://192.0.2.1/",
            "file:///etc/hosts",
            "ftp://github.com/",
            "github.com",
        ] {
            assert_eq!(asked(link), None, "{link}");
        }
    }
}
