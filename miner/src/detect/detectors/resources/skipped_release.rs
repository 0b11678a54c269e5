//! The wording for a path that leaves a function without giving back what it took.

use crate::detect::quote;
use crate::java::{Kind, Node, Unit};

/// A sentence on how an exit skips a release.
pub(super) fn describe_skip<'t>(unit: &Unit<'t>, exit: Node<'t>, release: Node<'t>) -> String {
    let (line, skipped) =
        (unit.line(exit), format!("{} on line {}", quote(release.text()), unit.line(release)));
    match exit.kind() {
        Kind::Return => format!("The `return` on line {line} leaves before {skipped}."),
        Kind::Throw => format!("The `throw` on line {line} leaves before {skipped}."),
        _ => format!("If `{}` throws on line {line}, {skipped} is skipped.", exit.callee_name()),
    }
}
