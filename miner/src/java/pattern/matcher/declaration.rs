//! Matches an annotation or a declaration, which may have more than the pattern names.

use super::structure::Match;
use crate::java::pattern::declaration::{elements, is_same, modifiers, name_of, stated};
use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::is_list_hole;

impl<'t> Match<'t> {
    pub(super) fn declaration(&mut self, unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
        let first = pattern.defect.first();
        let is_annotation = first.kind() == Kind::Annotation;
        if first.kind() != site.kind() || is_annotation && !is_same(first, site) {
            return false;
        }
        let present = modifiers(site);
        let has_modifiers = stated(&pattern.defect).into_iter().all(|wanted| {
            let found = present.iter().find(|each| is_same(wanted, **each));
            found.is_some_and(|&found| {
                wanted.kind() != Kind::Annotation || self.annotation(unit, pattern, wanted, found)
            })
        });
        let matches = has_modifiers && (is_annotation || self.header(first, site));
        let end = name_of(site).filter(|_| !is_annotation).unwrap_or(site).range().end;
        self.spans.clear();
        self.spans.push(site.range().start..end);
        matches
    }

    fn annotation(&mut self, unit: &Unit<'t>, pattern: &Pattern, wanted: Node<'_>, site: Node<'t>) -> bool {
        let meant = match wanted.name() {
            full if full.contains('.') => Some(full),
            name => pattern.rule.uses.iter().map(String::as_str).find(|class| simple_name(class) == name),
        };
        let is_class = |class: &str| match unit.class_named(site.name(), site) {
            Some(found) => found == class,
            None => unit.declarations.imports.iter().any(|import| {
                import.wildcard && class.rsplit_once('.').is_some_and(|(package, _)| import.name == package)
            }),
        };
        let present = elements(site);
        meant.is_none_or(is_class)
            && elements(wanted).iter().all(|element| {
                let Some(value) = present.iter().find(|each| each.key == element.key).map(|each| each.value)
                else {
                    return false;
                };
                match hole_of(element.value) {
                    Some(hole) => self.bind(hole, &[value], value.range()),
                    // A patch would take the list's other values with it.
                    None if pattern.patch.is_none()
                        && value.keyword() == "{"
                        && element.value.keyword() != "{" =>
                    {
                        value.parts().any(|each| each.hash() == element.value.hash())
                    }
                    None => self.node(element.value, value),
                }
            })
    }

    /// Everything between the modifiers and the body that the pattern has.
    fn header(&mut self, wanted: Node<'_>, site: Node<'t>) -> bool {
        wanted.children().all(|part| match (part.kind(), part.role()) {
            (Kind::Modifiers, _) | (_, Role::Body) => true,
            (Kind::Token, _) => part.text() == ";" || site.children().any(|each| each.hash() == part.hash()),
            (Kind::Parameters, _) if part.leaves().any(|leaf| is_list_hole(leaf.text())) => true,
            (Kind::Declarator, _) => {
                site.child_of_kind(Kind::Declarator).is_some_and(|own| self.header(part, own))
            }
            (Kind::Supertypes | Kind::Throws, _) => listed(part).into_iter().all(|class| {
                let lists = site.children().filter(|each| each.kind() == part.kind());
                let named = lists.flat_map(listed).find(|each| {
                    hole_of(class).is_some()
                        || simple_name(raw(*each).text()) == simple_name(raw(class).text())
                });
                named.is_some_and(|named| self.part(class, named))
            }),
            (kind, role) => {
                let mut own = site.children().filter(|each| each.role() == role);
                own.find(|each| role != Role::Other || each.kind() == kind)
                    .is_some_and(|own| self.part(part, own))
            }
        })
    }

    /// A class without type arguments stands for that class with any.
    fn part(&mut self, wanted: Node<'_>, site: Node<'t>) -> bool {
        let is_raw = wanted.kind() == Kind::TypeName && hole_of(wanted).is_none();
        self.node(wanted, if is_raw { raw(site) } else { site })
    }
}

fn raw(written: Node<'_>) -> Node<'_> {
    written.parts().next().filter(|_| written.kind() == Kind::GenericType).unwrap_or(written)
}

/// The types after `extends`, `implements` or `throws`.
fn listed(list: Node<'_>) -> Vec<Node<'_>> {
    list.child_of_kind(Kind::Supertypes).unwrap_or(list).parts().collect()
}
