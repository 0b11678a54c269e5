//! Chooses the comments of a review, as a pure function.

use miner::{Fix, Suggestion, Template, TemplateSet};

use crate::github::{Diff, NewComment, Remark};
use crate::jobs::marker;
use crate::render::comment;

/// Beyond this, only the store knows the places of a comment.
const MAX_MARKED_PLACES: usize = 200;
/// A longer list in a review's text would not be read. The next review has the next ones.
const MAX_LISTED: usize = 10;

/// One template's new suggestions, and the one comment for them all.
pub struct Point<'a> {
    pub suggestions: Vec<&'a Suggestion>,
    pub comment: NewComment,
    pub is_built_in: bool,
}

#[derive(Default)]
pub struct Plan<'a> {
    pub points: Vec<Point<'a>>,
    /// How many more there was no room for.
    pub withheld: usize,
    pub listing: Option<Listing>,
}

/// The part of a review's text that names the findings in files that GitHub takes no comments on.
pub struct Listing {
    pub text: String,
    pub count: usize,
}

/// A suggestion as GitHub can take it.
pub fn fitted(suggestion: &Suggestion, diff: &Diff) -> Suggestion {
    let mut fitted = suggestion.clone();
    if diff.has_deletion_within(&fitted.path, fitted.start_line, fitted.end_line) {
        fitted.make_advice();
    }
    fitted
}

pub struct Planner<'a> {
    pub templates: &'a TemplateSet,
    pub diff: &'a Diff,
    pub link: &'a (dyn Fn(&Fix) -> Option<String> + Sync),
    /// The address of a template's page, by its id.
    pub page: &'a (dyn Fn(&str) -> Option<String> + Sync),
    pub is_confidential: bool,
}

impl Planner<'_> {
    /// `suggestions` come best first, and `room` is how many comments may be added.
    pub fn plan<'s>(&self, suggestions: &[&'s Suggestion], room: usize) -> Plan<'s> {
        let mut groups: Vec<Vec<&Suggestion>> = Vec::new();
        for &suggestion in suggestions.iter().filter(|suggestion| self.is_anchored(suggestion)) {
            match groups.iter_mut().find(|group| group[0].template == suggestion.template) {
                Some(group) => group.push(suggestion),
                None => groups.push(vec![suggestion]),
            }
        }
        let mut points: Vec<Point<'_>> = groups.into_iter().filter_map(|group| self.point(group)).collect();
        let withheld = points.len().saturating_sub(room);
        points.truncate(room);
        Plan { points, withheld, listing: None }
    }

    /// Of the best of these suggestions, those that none of our earlier `reviews` has listed.
    pub fn listing(&self, suggestions: &[&Suggestion], reviews: &[Remark]) -> Option<Listing> {
        let is_new = |each: &&&Suggestion| {
            let mut listed = reviews.iter().filter_map(|review| marker::field(&review.body, marker::COVERS));
            !listed.any(|places| places.contains(&each.fingerprint))
        };
        // A review's text cannot be deleted, were the repository made public. So it must not quote
        // what was learned, taught or read in another private one.
        let may_quote = |each: &Suggestion| {
            let template = self.templates.get(&each.template);
            let is_open = |template: &Template| {
                template.detector().is_some()
                    || !template.evidence().taught
                        && template.evidence().fixes.iter().any(|fix| (self.link)(fix).is_some())
            };
            !each.is_confidential && (!self.is_confidential || template.is_some_and(is_open))
        };
        let best = suggestions.iter().filter(is_new).take(MAX_LISTED);
        let new = Vec::from_iter(best.map(|each| (*each, may_quote(each))));
        let places = Vec::from_iter(new.iter().map(|(each, _)| each.fingerprint.as_str())).join(",");
        let text = marker::marked(
            &comment::listing(&new, suggestions.iter().filter(is_new).count() - new.len()),
            &[(marker::COVERS, &places)],
        );
        (!new.is_empty()).then_some(Listing { text, count: new.len() })
    }

    /// Comparing the text too catches a push since the fetch, and lines that GitHub numbers or
    /// decodes differently. Applying a suggestion there would replace the wrong code.
    fn is_anchored(&self, suggestion: &Suggestion) -> bool {
        let shown = self.diff.text(&suggestion.path, suggestion.start_line, suggestion.end_line);
        // Advice replaces nothing, so there the letters that depend on an encoding may differ.
        let ascii = |text: &str| text.replace(|letter: char| !letter.is_ascii(), "");
        shown.is_some_and(|text| {
            text == suggestion.original
                || suggestion.replacement.is_none() && ascii(&text) == ascii(&suggestion.original)
        })
    }

    fn point<'s>(&self, suggestions: Vec<&'s Suggestion>) -> Option<Point<'s>> {
        let (first, repeats) = suggestions.split_first()?;
        let page = (self.page)(&first.template);
        let template = self.templates.get(&first.template)?;
        let text = comment::body(first, repeats, template, self.link, page.as_deref());
        let places =
            Vec::from_iter(suggestions.iter().take(MAX_MARKED_PLACES).map(|each| each.fingerprint.as_str()));
        let body = self.marked(&text, &[("template", &first.template), ("finding", &places.join(","))]);
        let comment = NewComment::new(&first.path, first.start_line, first.end_line, body)?;
        Some(Point { suggestions, comment, is_built_in: template.detector().is_some() })
    }

    fn marked(&self, text: &str, fields: &[(&str, &str)]) -> String {
        marker::marked(
            text,
            &[fields, self.is_confidential.then_some(marker::CONFIDENTIAL).as_slice()].concat(),
        )
    }
}
