//! Reads a rule from code that was right from the start: a result that is checked or closed, a
//! cause that is passed on, a charset or locale that is named.

use serde::{Deserialize, Serialize};

use super::holes::Cutter;
use super::parts::is_caught;
use crate::java::flow::{self, Status};
use crate::java::{Kind, Node, Role, Unit, simple_name, words};
use crate::model::{Obligation, Shape};

/// Any other charset or locale is a decision about one protocol or one audience.
const NEUTRAL: [(&str, &str); 4] = [
    ("java.nio.charset.StandardCharsets", "UTF_8"),
    ("java.util.Locale", "ROOT"),
    ("java.util.Locale", "ENGLISH"),
    ("java.util.Locale", "US"),
];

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
    let callee = unit.callee(call)?;
    let obligation = match &callee.result {
        // What a getter gives may be shared, or closed with its owner.
        _ if flow::is_system_resource(unit, call) && !call.name().starts_with("get") => Obligation::Closed,
        result if result.is("java.util.Optional") => Obligation::Present,
        // What a container holds is each container's own case.
        _ if callee.marks.nullable && !callee.is_generic => Obligation::NotNull,
        _ => return None,
    };
    let mut usage =
        matches!(flow::status(unit, call, obligation), Status::Taken).then(|| bare(unit, call))??;
    usage.shape.obligation = Some(obligation);
    Some(usage)
}

fn added_argument<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Usage> {
    let arguments = Vec::from_iter(call.arguments());
    let (&last, kept) = arguments.split_last()?;
    let passes_cause = call.kind() == Kind::New && call.parent_kind() == Kind::Throw && is_caught(last);
    let neutral = NEUTRAL.iter().find(|(class, name)| {
        last.kind() == Kind::FieldAccess
            && last.name() == *name
            && last.child(Role::Object).and_then(|owner| unit.class_of_qualifier(owner)).as_deref()
                == Some(class)
    });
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
            shape.imports.push((*class).to_owned());
            shape.imports.sort();
        }
        None => passed.extend(holes.next()),
    }
    shape.patch = format!("{callee}({})", passed.join(", "));
    Some(Usage { shape, receiver, arguments, passes_cause })
}
