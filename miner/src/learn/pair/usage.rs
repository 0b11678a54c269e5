//! Reads a rule from code that was right from the start: a result that is checked or closed, a
//! cause that is passed on, a charset or locale that is named.

use serde::{Deserialize, Serialize};

use super::holes::Cutter;
use super::parts::is_caught;
use crate::detect::{declared_obligation, neutral_constant, opens_resource};
use crate::java::flow::{self, Status};
use crate::java::{Kind, Node, Unit, simple_name, words};
use crate::model::{Obligation, Shape};

/// The edit that would turn a careless call into the careful one that was seen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub shape: Shape,
    /// The type of `$1`, if the call is made on an object.
    pub receiver: Option<String>,
    /// The types of the holes that follow.
    pub arguments: Vec<String>,
    /// The patch passes the caught exception, in a hole after those.
    pub passes_cause: bool,
}

pub(crate) fn usages<'t>(unit: &Unit<'t>, call: Node<'t>) -> Vec<Usage> {
    let added = added_argument(unit, call);
    let mut usages = added.as_ref().map(by_name).unwrap_or_default();
    usages.extend(added.or_else(|| obligation(unit, call)));
    usages
}

/// A call that is given the constant for UTF-8 could also have been given its name.
fn by_name(usage: &Usage) -> Vec<Usage> {
    let Some(start) = usage.shape.patch.strip_suffix("StandardCharsets.UTF_8)") else { return Vec::new() };
    let spelled = |name: &str| Shape { defect: format!("{start}\"{name}\")"), ..usage.shape.clone() };
    ["UTF-8", "utf-8"].map(|name| Usage { shape: spelled(name), ..usage.clone() }).into()
}

/// The call on any receiver, with nothing asked of it yet.
fn bare<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Usage> {
    let cut = Cutter::new(unit, unit).origin(call).ok()?;
    let receiver = match cut.slots(unit, unit).ok()?.into_iter().find(|slot| slot.is_subject) {
        Some(slot) => Some(slot.declared?.to_string()),
        None => None,
    };
    Some(Usage { shape: cut.shape, receiver, arguments: Vec::new(), passes_cause: false })
}

fn obligation<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Usage> {
    let obligation =
        if opens_resource(unit, call) { Obligation::Closed } else { declared_obligation(unit, call)? };
    let mut usage =
        matches!(flow::status(unit, call, obligation), Status::Taken).then(|| bare(unit, call))??;
    usage.shape.obligation = Some(obligation);
    Some(usage)
}

fn added_argument<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Usage> {
    let arguments = Vec::from_iter(call.arguments());
    let (&last, kept) = arguments.split_last()?;
    let passes_cause = call.kind() == Kind::New && call.parent_kind() == Kind::Throw && is_caught(last);
    let neutral = neutral_constant(unit, last);
    if !passes_cause && neutral.is_none() || passes_cause && kept.is_empty() {
        return None;
    }

    let Usage { mut shape, receiver, .. } = bare(unit, call)?;
    let known = |argument: &Node<'t>| unit.type_of(*argument).filter(|found| !found.is("null"));
    let arguments: Vec<String> =
        kept.iter().map(|argument| Some(known(argument)?.to_string())).collect::<Option<_>>()?;
    let mut holes = (1 + usize::from(receiver.is_some())..).map(|number| format!("${number}"));
    let mut passed = Vec::from_iter(holes.by_ref().take(kept.len()));
    let callee = shape.defect.split_once('(')?.0.to_owned();
    shape.defect = format!("{callee}({})", passed.join(", "));
    // Where the callee is unknown, its arguments have named classes that are holes now.
    shape.uses.retain(|class| words(&callee).any(|word| word == simple_name(class)));
    shape.imports = shape.uses.clone();
    match neutral {
        Some((class, name)) => {
            passed.push(format!("{}.{name}", simple_name(class)));
            shape.imports.push(class.to_owned());
            shape.imports.sort();
        }
        None => passed.extend(holes.next()),
    }
    shape.patch = format!("{callee}({})", passed.join(", "));
    Some(Usage { shape, receiver, arguments, passes_cause })
}
