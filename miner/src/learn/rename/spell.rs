//! Visits the qualified names in a pair or a rule, and writes others in their place.

use std::ops::Range;

use smol_str::SmolStr;

use crate::java::{simple_name, spans};
use crate::learn::generalize::Identity;
use crate::learn::pair::{Outcome, Pair};
use crate::model::{Shape, WhenNull, is_hole};

/// Takes a qualified name and whether it may be a method's. Gives another name, or `None` to keep it.
pub(super) type Speller<'a> = &'a mut dyn FnMut(&str, bool) -> Option<String>;

/// Something that names classes and their methods.
pub(super) trait Named {
    fn respell(&mut self, speller: Speller<'_>);
}

impl Named for Pair {
    fn respell(&mut self, speller: Speller<'_>) {
        let types = Vec::from_iter(self.slots.iter().map(|slot| slot.declared.clone()));
        respell_shape(&mut self.shape, &types, speller);
        if let Some(Some(receiver)) = types.first() {
            for method in &mut self.asked {
                if let Some(new) = speller(&format!("{receiver}.{method}"), true) {
                    *method = simple_name(&new).into();
                }
            }
        }
        if let Some(WhenNull::Throw(class)) = &mut self.when_null {
            respell_type(class, speller);
        }
        let result = if let Outcome::NewType(name) = &mut self.outcome { Some(name) } else { None };
        let holes = self.slots.iter_mut().filter_map(|slot| slot.declared.as_mut());
        holes.chain(result).chain([&mut self.context]).for_each(|name| respell_type(name, speller));
    }
}

impl Named for Identity {
    fn respell(&mut self, speller: Speller<'_>) {
        respell_shape(&mut self.shape, &self.hole_types, speller);
        self.hole_types.iter_mut().flatten().for_each(|name| respell_type(name, speller));
        self.receivers.iter_mut().for_each(|name| respell_type(name, speller));
    }
}

fn respell_type<T: AsRef<str> + From<String>>(name: &mut T, speller: Speller<'_>) {
    if let Some(new) = speller(name.as_ref(), false) {
        *name = new.into();
    }
}

fn respell_shape(shape: &mut Shape, hole_types: &[Option<SmolStr>], speller: Speller<'_>) {
    for (code, imports) in [(&mut shape.defect, &mut shape.uses), (&mut shape.patch, &mut shape.imports)] {
        // From the end, so that the ranges before a change stay right.
        for range in dotted_names(code).into_iter().rev() {
            let is_call = code[range.end..].starts_with('(');
            if let Some(new) = respelled(&code[range.clone()], is_call, imports, hole_types, speller) {
                code.replace_range(range, &new);
            }
        }
        for import in imports.iter_mut() {
            let name = import.trim_start_matches("static ");
            if let Some(new) = speller(name, name.len() < import.len()) {
                import.replace_range(import.len() - name.len().., &new);
            }
        }
        imports.sort();
        imports.dedup();
    }
}

/// Each name with the members that are selected from it, such as `$1.find` or `Stock.Item.of`.
/// What is selected from a call's result is left out, since a shape does not have that type.
fn dotted_names(code: &str) -> Vec<Range<usize>> {
    let (mut names, mut previous) = (Vec::<Range<usize>>::new(), "");
    for span in spans(code) {
        let word = &code[span.clone()];
        if word.starts_with(|first: char| first.is_alphabetic() || first == '$' || first == '_') {
            match names.last_mut() {
                _ if previous != "." => names.push(span),
                Some(name) if name.end + 1 == span.start => name.end = span.end,
                _ => {}
            }
        }
        previous = word;
    }
    names
}

/// A name as code writes it: after a hole, through an import, or in full.
fn respelled(
    written: &str,
    is_call: bool,
    imports: &[String],
    hole_types: &[Option<SmolStr>],
    speller: Speller<'_>,
) -> Option<String> {
    let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
    if is_hole(first) {
        let class = hole_types.get(first[1..].parse::<usize>().ok()?.checked_sub(1)?)?.as_ref()?;
        let method = rest.strip_prefix('.').filter(|method| is_call && !method.contains('.'))?;
        return Some(format!("{first}.{}", simple_name(&speller(&format!("{class}.{method}"), true)?)));
    }
    let mut imports = imports.iter().map(|import| import.trim_start_matches("static "));
    let Some(import) = imports.find(|import| simple_name(import) == first) else {
        return speller(written, is_call);
    };
    let new = speller(&[import, rest].concat(), is_call)?;
    let (dot, _) = new.rmatch_indices('.').nth(rest.matches('.').count())?;
    Some(new[dot + 1..].to_owned())
}
