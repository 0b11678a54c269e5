//! Lets the detectors read the organization's other repositories, and keeps those private that are.
//!
//! A mined rule never reads them: it was vetted by its counts in one repository at a time, and must
//! match only what was counted.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::Reviewer;
use super::readers::Readers;
use crate::detect::detectors::{self, Detection};
use crate::detect::{Detector, Finding, Remedy};
use crate::java::{self, Access, Node, Project, Sibling, Siblings, Tree, WithSiblings};

const SOURCE_WITHHELD: &str = "This rests on code in another private repository.";

impl Reviewer {
    /// A reviewer whose detectors look in these repositories for the classes that the reviewed one
    /// lacks. It may be among them itself.
    ///
    /// If the reviewer is [confined](Self::confined), a public repository sees only the public ones.
    /// A private one sees all, but gets no place in another private one, and no name from there
    /// that its readers do not know.
    pub fn beside(&self, siblings: impl IntoIterator<Item = Sibling>) -> Self {
        Self { siblings: Arc::new(Siblings::new(siblings)), ..self.clone() }
    }

    /// The keys of the siblings in which a review could not read something. It went on without that.
    pub fn unreadable_siblings(&self) -> impl Iterator<Item = &str> {
        self.siblings.unreadable()
    }

    pub(crate) fn with_siblings_before(&self, time: jiff::Timestamp) -> Self {
        Self { siblings: self.siblings.before(time), ..self.clone() }
    }

    fn access(&self, reviewed: &str, sibling: &str) -> Access {
        match &self.public {
            _ if sibling == reviewed => Access::Absent,
            Some(public) if !public.contains(sibling) && public.contains(reviewed) => Access::Absent,
            Some(public) if !public.contains(sibling) => Access::Confidential,
            _ => Access::Open,
        }
    }

    /// Runs detectors on the `wanted` members of a file. `then` gets what they find, and the sites of the findings that would
    /// be missing or worded otherwise without the private siblings.
    pub(super) fn run_detectors<T>(
        &self,
        (key, path): (&str, &str),
        tree: &Tree,
        project: &Project<'_>,
        detectors: &[&'static Detector],
        wanted: &dyn Fn(Node<'_>) -> bool,
        then: impl FnOnce(Vec<Detection<'_>>, &[u64]) -> T,
    ) -> T {
        let access = |sibling: &str| self.access(key, sibling);
        let classpath = WithSiblings::new(project, &self.siblings, &access);
        let found = detectors::detect(&classpath.unit(tree), detectors, wanted);
        if found.is_empty() || !classpath.has_read_confidential() {
            return then(found, &[]);
        }

        let access = |sibling: &str| match access(sibling) {
            Access::Confidential => Access::Unread,
            other => other,
        };
        let classpath = WithSiblings::new(project, &self.siblings, &access);
        let mut speaking = detectors.to_vec();
        speaking.retain(|detector| found.iter().any(|each| each.detector.id == detector.id));
        let open = detectors::detect(&classpath.unit(tree), &speaking, wanted);
        let is_open = |each: &Detection<'_>| {
            let mut twins = open.iter().filter(|other| other.finding.range == each.finding.range);
            twins.any(|other| other.detector.id == each.detector.id && says(other) == says(each))
        };
        let confidential =
            Vec::from_iter(found.iter().filter(|each| !is_open(each)).map(|each| each.site(path)));
        then(found, &confidential)
    }
}

/// All the text that a finding puts in a comment.
fn says<'d>(detection: &'d Detection<'_>) -> (Option<&'d str>, Option<&'d str>, Vec<&'d str>) {
    let Finding { title, evidence, remedy, .. } = &detection.finding;
    (title.as_deref(), evidence.as_deref(), remedy.iter().flat_map(texts).collect())
}

fn texts(remedy: &Remedy) -> Vec<&str> {
    let (code, imports, note) = match remedy {
        Remedy::Patch { splice, imports } => (&splice.text, imports, None),
        Remedy::Advice { example, imports, note } => (example, imports, note.as_ref()),
    };
    [code].into_iter().chain(imports).chain(note).map(String::as_str).collect()
}

impl Readers<'_> {
    /// Takes out of a finding every place, and each part that has a name which they do not know. The
    /// template's own title and message remain.
    pub fn withhold_from(&self, finding: &mut Finding) {
        let known =
            |text: String| Some(without_places(&text).into_owned()).filter(|text| self.know_prose(text));
        finding.title = finding.title.take().and_then(known);
        let evidence = finding.evidence.take().and_then(known).map(|text| text + " ");
        finding.evidence = Some(evidence.unwrap_or_default() + SOURCE_WITHHELD);
        finding.remedy.take_if(|remedy| !texts(remedy).into_iter().all(|code| self.know_code(code)));
    }

    fn know_code(&self, code: &str) -> bool {
        // The detectors write that annotation whatever the sibling calls it.
        code == "@Nullable" || java::words(code).all(|word| self.know_word(word))
    }

    /// Code is between backticks. A word outside them is checked too, unless it looks like English.
    fn know_prose(&self, text: &str) -> bool {
        let know_plain = |plain: &str| {
            let words = Vec::from_iter(plain.split(|each: char| !each.is_alphanumeric() && each != '_'));
            words.iter().enumerate().all(|(position, word)| {
                let is_own_line =
                    position > 0 && words[position - 1] == "line" && word.parse::<u32>().is_ok();
                is_own_line || word.chars().skip(1).all(char::is_lowercase) || self.know_word(word)
            })
        };
        !text.contains(".java:")
            && text.split('`').step_by(2).all(know_plain)
            && text.split('`').skip(1).step_by(2).all(|code| self.know_code(code))
    }
}

fn without_places(text: &str) -> Cow<'_, str> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r",? at `[^`]*\.java:[0-9]+`").expect("a valid pattern"));
    PLACE.replace_all(text, "")
}
