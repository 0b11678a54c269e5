//! Tells text that looks like a credential, which must not travel in a template to other
//! repositories. A false alarm costs one example, so this errs towards alarm.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pair::{Filler, Pair};
use crate::java::words;

/// Known prefixes, credentials in an address or a setting, and any long unbroken run.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?-u)\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(live|test)_|sk-|AKIA|ASIA|LTAI|AIza|eyJ)[\w.+/=-]{10,}",
        r"|-----BEGIN [A-Z ]+|://[\w.%-]+:[!-.0-?A-~]+@",
        r"|(?i:passw(or)?d|pwd|secret|token|api_?key) ?= ?[!#-%(-:<-~]{4,}",
        r"|(?<run>[\w+/=-]{20,})",
    ))
    .expect("a valid pattern")
});

/// Names beside which any text may be a credential, however plain it looks.
static SENSITIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)passw|pwd|secret|credential|(api|access|private|signing)_?key|(auth|access|bearer|set)_?token")
        .expect("a valid pattern")
});

/// Names and paths are long too, but seldom switch between letters and digits.
fn is_secret(found: &Captures<'_>) -> bool {
    found.name("run").is_none_or(|run| {
        let switches =
            |two: &&[u8]| two.iter().any(u8::is_ascii_digit) && two.iter().any(u8::is_ascii_alphabetic);
        run.as_str().as_bytes().windows(2).filter(switches).count() >= 4
    })
}

pub(crate) fn redact(text: &str) -> Cow<'_, str> {
    CANDIDATE.replace_all(
        text,
        |found: &Captures<'_>| {
            if is_secret(found) { "…".to_owned() } else { found[0].to_owned() }
        },
    )
}

/// Whether a template made of this pair could hold a secret.
pub(crate) fn is_in(pair: &Pair) -> bool {
    let carried = pair.slots.iter().filter_map(|slot| match &slot.filler {
        Filler::Literal(text) => Some(text.as_str()),
        _ => None,
    });
    is_among([&pair.shape.defect, &pair.shape.patch], carried)
}

/// Whether the two sides of a rule hold a secret, with the literals that filled its holes.
pub(crate) fn is_among<'a>(sides: [&'a str; 2], carried: impl Iterator<Item = &'a str>) -> bool {
    let code = || sides.into_iter().flat_map(words);
    let quoting = sides.into_iter().filter(|side| side.contains('"')).flat_map(words);
    let mut texts = quoting.chain(carried).filter(|word| word.starts_with('"') && word.len() > 2);
    let is_sensitive = || code().any(|word| SENSITIVE.is_match(word));
    texts.any(|text| CANDIDATE.captures_iter(text).any(|found| is_secret(&found)) || is_sensitive())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_from_names() {
        let prefixed = ["ghp_", "AKIA", "xoxb-"].map(|prefix| format!("{prefix}madeupforthistest"));
        let others = ["9f2c4e7a1b8d3f6c0a5e7d2b", "jdbc:x://app:hunter2@db", "user=app&password=hunter2"];
        for secret in prefixed.iter().map(String::as_str).chain(others) {
            assert_ne!(redact(secret), secret);
        }
        for name in
            ["UTF-8", "application/x-www-form-urlencoded", "PBKDF2WithHmacSHA256", "https://a.example:80/b"]
        {
            assert_eq!(redact(name), name);
        }
    }
}
