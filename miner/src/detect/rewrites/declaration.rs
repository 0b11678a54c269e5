//! An annotation or a declaration lacks something, as `@Transactional` does without `rollbackFor`.

use super::RewriteKind;
use super::wording::{Words, code};
use crate::detect::Remedy;
use crate::java::pattern::Pattern;
use crate::java::pattern::declaration::{elements, is_same, stated};
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::amend::{Amended, amend};
use crate::java::pattern::rewrite::{Place, imports, standalone};
use crate::java::{Node, simple_name, words};
use crate::model::Evidence;

pub(super) struct Declaration;

impl RewriteKind for Declaration {
    fn title(&self, Words { pattern }: &Words<'_>) -> String {
        let (old, new) = (stated(&pattern.defect), pattern.patch.as_deref().map(stated).unwrap_or_default());
        if let ([was], [now]) = (&old[..], &new[..])
            && is_same(*was, *now)
            && let ([], [added]) = (&elements(*was)[..], &elements(*now)[..])
        {
            return format!("Give {} to {}", code(added.key), code(was.text()));
        }
        format!(
            "Use {} instead of {}",
            Words::outline(&pattern.rule.patch),
            Words::outline(&pattern.rule.defect)
        )
    }

    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "This is how it is done in this code base.".to_owned()
    }

    fn remedy<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        _: Option<Node<'t>>,
    ) -> Option<Remedy> {
        let Amended { splice, is_safe } = amend(pattern, found)?;
        // The names that the defect has too mean the right thing here already.
        let is_new = |class: &&String| {
            !pattern.rule.uses.contains(class) && words(&splice.text).any(|word| word == simple_name(class))
        };
        let needed = Vec::from_iter(pattern.rule.imports.iter().filter(is_new).cloned());
        // The convention is broken even where the module cannot import the remedy yet.
        Some(match imports::missing(place, &needed, found.nodes[0]) {
            Some(imports) if is_safe => Remedy::Patch { splice, imports },
            missing => Remedy::Advice {
                example: standalone(place.unit.tree.text(), &splice),
                imports: missing.unwrap_or(needed),
                note: None,
            },
        })
    }
}
