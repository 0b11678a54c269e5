//! What Precfix would have said about recent history, and what the team later fixed that way.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use miner::TemplateSet;
use serde_json::{Value, json};

use super::access::Visit;
use super::host::Repo;
use super::refusal::Answer;
use super::view::{View, paged};
use crate::render::chart::Chart;
use crate::render::code;
use crate::store::{BackTest, Said};

const PAGE: usize = 25;

/// With more months than this, a column is a quarter; and with more quarters, a year.
const MAX_COLUMNS: usize = 36;

struct Results<'v> {
    since: Timestamp,
    /// Each repository that is to be tested, with its test if that is done. `said` has their suggestions.
    tests: Vec<(&'v Repo, Option<BackTest>)>,
    /// What was later fixed first, and then the newest.
    said: Vec<(&'v Repo, Said)>,
    is_busy: bool,
}

fn results<'v>(view: &'v View, set: &TemplateSet) -> Option<Results<'v>> {
    let (mut tests, mut said) = (Vec::new(), Vec::new());
    for repository in &view.repositories {
        let sources = repository.mined.as_ref().map(|mined| &mined.provenance.sources);
        let mut test = sources.and_then(|sources| view.folder.back_test(repository.id, sources));
        said.extend(test.iter_mut().flat_map(|test| test.said.drain(..)).map(|each| (repository, each)));
        // A fork, or a repository with no Java, is never tested.
        if test.is_some() || sources.is_none() || repository.is_source() || view.is_unreadable(repository) {
            tests.push((repository, test));
        }
    }
    let since = tests.iter().filter_map(|(_, test)| Some(test.as_ref()?.since)).min()?;
    said.retain(|(_, said)| view.sees_all || set.get(&said.template).is_some());
    said.sort_by_key(|(_, said)| (said.adopted_in.is_none(), Reverse(said.at)));
    Some(Results { since, tests, said, is_busy: view.host.is_busy() })
}

fn day(at: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(at).date()
}

impl Results<'_> {
    fn done(&self) -> impl Iterator<Item = &BackTest> {
        self.tests.iter().filter_map(|(_, test)| test.as_ref())
    }

    fn until(&self) -> Timestamp {
        let ends = self.done().filter_map(|test| test.until).chain(self.said.iter().map(|(_, said)| said.at));
        // A commit's date is whatever its author's clock said.
        ends.max().unwrap_or(self.since).min(Timestamp::now()).max(self.since)
    }

    fn row(&self, (repository, test): &(&Repo, Option<BackTest>)) -> Value {
        let own = self.said.iter().filter(|(home, _)| home.id == repository.id);
        let figures = test.as_ref().map(|test| {
            json!({
                "since": day(test.since), "commits": test.commits, "suggestions": own.clone().count(),
                "adopted": own.filter(|(_, said)| said.adopted_in.is_some()).count(),
                "incomplete": test.incomplete, "too_large": test.too_large, "has_failed": test.has_failed,
            })
        });
        json!({ "name": repository.name, "test": figures })
    }

    fn chart(&self) -> Chart {
        let (first, last) = (day(self.since), day(self.until()));
        let starts = |months: i8| {
            let start = first.first_of_month().saturating_sub(((first.month() - 1) % months).months());
            Vec::from_iter(start.series(months.months()).take_while(|start| *start <= last))
        };
        let months = [1, 3].into_iter().find(|months| starts(*months).len() <= MAX_COLUMNS).unwrap_or(12);
        let column = |start: Date| {
            let within = self
                .said
                .iter()
                .filter(|(_, said)| (start..start.saturating_add(months.months())).contains(&day(said.at)));
            let adopted = within.clone().filter(|(_, said)| said.adopted_in.is_some()).count();
            (start.strftime("%b %Y").to_string(), vec![adopted, within.count() - adopted])
        };
        Chart::new(
            &[("Later fixed that way", "good"), ("Other suggestions", "accent")],
            starts(months).into_iter().map(column).collect(),
        )
    }

    fn values(&self, shown: &[&(&Repo, Said)], set: &TemplateSet) -> Value {
        let describe = |(repository, said): &&(&Repo, Said)| {
            let commit = |id: &String| json!({ "id": id, "url": repository.link(&format!("commit/{id}")) });
            json!({
                "repository": repository.name, "title": said.title, "path": said.path, "line": said.line, "date": day(said.at),
                "template": set.get(&said.template).map(|template| template.id()),
                "commit": commit(&said.commit), "adopted_in": said.adopted_in.as_ref().map(commit),
                "lines": code::excerpt(&said.original, said.replacement.as_deref(), said.line as usize),
            })
        };
        json!({
            "since": day(self.since), "commits": self.done().map(|test| test.commits).sum::<usize>(),
            "suggestions": self.said.len(), "chart": self.chart(), "is_busy": self.is_busy,
            "repositories": Vec::from_iter(self.tests.iter().map(|each| self.row(each))),
            "untested": self.tests.len() - self.done().filter(|test| !test.has_failed).count(),
            "unread": self.done().map(|test| test.incomplete + test.too_large).sum::<usize>(),
            "commented": BTreeSet::from_iter(self.said.iter().map(|(_, said)| &said.commit)).len(),
            "adopted": self.said.iter().filter(|(_, said)| said.adopted_in.is_some()).count(),
            "said": Vec::from_iter(shown.iter().map(describe)),
        })
    }
}

/// The figures, and the best suggestion of each of `count` templates. Null until there is a back-test.
pub fn summary(view: &View, set: &TemplateSet, count: usize) -> Value {
    results(view, set).map_or(Value::Null, |results| {
        let mut seen = BTreeSet::new();
        let distinct = results.said.iter().filter(|(_, said)| seen.insert(&said.template));
        results.values(&Vec::from_iter(distinct.take(count)), set)
    })
}

pub async fn page(visit: Visit) -> Answer {
    visit
        .answer(|view, fields| {
            let set = view.templates(None)?;
            let results = results(view, &set);
            let all = Vec::from_iter(results.iter().flat_map(|results| &results.said));
            let (shown, pages) = paged(&all, PAGE, fields, &[]);
            let back_test = results.as_ref().map(|results| results.values(shown, &set));
            view.page(
                "back_test",
                "Back-test",
                json!({ "back_test": back_test, "pages": pages, "is_busy": view.host.is_busy() }),
            )
        })
        .await
}
