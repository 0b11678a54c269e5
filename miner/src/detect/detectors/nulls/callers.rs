//! Asks a method's other callers whether its result needs a test, after Engler et al. (SOSP 2001).
//!
//! A method that can return null often never does for the arguments that it gets. Its callers show
//! which is so: they test the result, or they rely on it.

use super::demand::{demand, may_be_demanded};
use super::result_use::{is_tested, places};
use crate::detect::{Belief, Finding, Grounds, Subject};
use crate::java::flow::Value;
use crate::java::{self, Kind, Node, Project, Unit, source_text};
use crate::repo::file_name;

/// The nearest callers are a fair sample of the rest.
const MAX_FILES: usize = 24;
const ENOUGH_CALLERS: usize = 12;

/// Each method that uses the result counts once.
#[derive(Default)]
struct Callers {
    /// Where each of those is that test it, such as `Stock.java:17`.
    testing: Vec<String>,
    relying: usize,
}

impl Callers {
    fn agree(&self, belief: &Belief) -> bool {
        let (testing, relying) = (self.testing.len(), self.relying);
        match belief.grounds {
            Grounds::Plain => relying <= testing + 1,
            Grounds::Possible => testing > 2 * relying,
        }
    }

    fn describe(&self) -> Option<String> {
        let place = self.testing.first()?;
        Some(match (self.testing.len(), self.relying) {
            (1, _) => format!("The call at `{place}` tests for null."),
            (testing, 0) => format!("{testing} other callers test for null, as at `{place}`."),
            (testing, relying) => {
                format!("{testing} of {} other callers test for null, as at `{place}`.", testing + relying)
            }
        })
    }
}

/// Whether a finding in the file at `path` holds up. If so, its belief gains what the callers do.
pub(crate) fn is_borne_out(project: &Project<'_>, path: &str, finding: &mut Finding) -> bool {
    let Some(belief) = &mut finding.belief else { return true };
    let Some(callers) = callers(project, path, belief) else { return false };
    belief.support = callers.describe();
    callers.agree(belief)
}

/// `None` once the review has read its share.
fn callers(project: &Project<'_>, path: &str, belief: &Belief) -> Option<Callers> {
    let (name, mut callers) = (belief.subject.method.as_str(), Callers::default());
    for (other, id) in project.files_calling(name, path)?.take(MAX_FILES) {
        let Ok(text) = source_text(project.read(&other, id)) else { continue };
        project.charge_search(text.len())?;
        let tree = java::parse_file(text, |member| {
            !(other == path && member.range().contains(&belief.offset))
                && member.words().any(|word| word == name)
        });
        let (unit, mut counted) = (Unit::new(&tree, project), None);
        for call in tree.root().descendants().filter(|node| node.kind() == Kind::Call && node.name() == name)
        {
            // Generators test everything in these.
            let member = call.member().filter(|member| {
                !member.is_broken() && !matches!(member.name(), "equals" | "hashCode" | "toString")
            });
            if member.is_none()
                || member == counted
                || Subject::of(&unit, call).as_ref() != Some(&belief.subject)
            {
                continue;
            }
            if is_tested(&unit, call) {
                callers.testing.push(format!("{}:{}", file_name(&other), unit.line(call)));
            } else if is_relied_on(&unit, call) {
                callers.relying += 1;
            } else {
                continue;
            }
            counted = member;
        }
        if callers.testing.len() + callers.relying >= ENOUGH_CALLERS {
            break;
        }
    }
    Some(callers)
}

fn is_relied_on<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    places(unit, call).into_iter().any(|place| {
        may_be_demanded(place)
            && demand(unit, place).is_some()
            && matches!(unit.value(place), Some(Value::Untested { source, .. }) if source == call)
    })
}
