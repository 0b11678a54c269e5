//! Parses the members of a file that matter, and keeps a broken or huge one from spoiling the rest.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::angles::has_deep_angles;
use super::lex::{Lexer, words};
use super::parse::{MAX_DEPTH, parse, parse_ranges};
use crate::java::{Item, Outline, Tree};

/// Flow analysis is quadratic in a member. The JVM ends a method at 64 KiB of bytecode, which is less.
pub(crate) const MAX_MEMBER_TOKENS: usize = 60_000;

/// A file with more unclosed members is parsed as it is.
const MAX_MENDINGS: usize = 8;

/// Why a member was left out.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Limit {
    #[error("has a syntax error")]
    Syntax,
    #[error("is nested more than 400 deep")]
    Depth,
    #[error("has over 60,000 tokens")]
    Size,
    #[error("takes too long to parse")]
    Effort,
}

pub(crate) struct Member<'m> {
    outline: &'m Outline<'m>,
    item: &'m Item<'m>,
}

impl<'m> Member<'m> {
    pub fn range(&self) -> Range<usize> {
        self.outline.range(self.item)
    }

    pub fn words(&self) -> impl Iterator<Item = &'m str> {
        self.outline.words(self.item)
    }
}

/// Parses a file as if the methods that `is_wanted` refuses were empty. Offsets stay. A member that
/// cannot be parsed is empty too, and marked as broken.
pub(crate) fn parse_file(text: String, is_wanted: impl Fn(&Member<'_>) -> bool) -> Tree {
    read(text, &is_wanted, Purpose::Whole).expect("it is parsed whether or not anything is wanted")
}

/// Only the member around an offset, and of the other methods only those that it names. A file is
/// parsed like this for each patch that is tried in it.
pub(crate) fn parse_member(text: String, offset: usize) -> Tree {
    read(text, &|member| member.range().contains(&offset), Purpose::Trial).expect("it is always parsed")
}

/// Where a file's members are, so that a trial need not read them all again.
pub(crate) struct Layout<'t>(Vec<Stretch<'t>>);

struct Stretch<'t> {
    /// With the comments before it.
    bytes: Range<usize>,
    /// Its name, if it is a method.
    method: Option<&'t str>,
}

impl<'t> Layout<'t> {
    /// Empty unless the braces add up.
    pub fn of(text: &'t str) -> Self {
        let outline = Outline::new(text);
        let stretch = |item: &Item<'t>| Stretch {
            bytes: outline.end_before(item)..outline.range(item).end,
            method: is_method(item).then_some(item.name),
        };
        Self(outline.members().filter(|_| outline.is_balanced).map(stretch).collect())
    }

    /// The methods that [`parse_member`] would pass over once `patch` is written at an offset.
    pub fn needless(&self, text: &str, offset: usize, patch: &str) -> Vec<Range<usize>> {
        let Some(own) = self.0.iter().find(|each| each.bytes.contains(&offset)) else { return Vec::new() };
        let named = FxHashSet::from_iter(words(&text[own.bytes.clone()]).chain(words(patch)));
        let mut runs: Vec<Range<usize>> = Vec::new();
        for Stretch { bytes, .. } in
            self.0.iter().filter(|each| each.method.is_some_and(|name| !named.contains(name)))
        {
            match runs.last_mut().filter(|run| run.end == bytes.start) {
                Some(run) => run.end = bytes.end,
                None => runs.push(bytes.clone()),
            }
        }
        runs
    }
}

/// Not a constructor or an initializer, which tell what fields hold.
fn is_method(item: &Item<'_>) -> bool {
    item.is_code() && !item.name.is_empty() && item.name != item.class
}

/// As [`parse_file`], but `None` if nothing is wanted.
pub(crate) fn parse_wanted(text: String, is_wanted: impl Fn(&Member<'_>) -> bool) -> Option<Tree> {
    read(text, &is_wanted, Purpose::Search)
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Whole,
    Search,
    Trial,
}

fn read(text: String, is_wanted: &dyn Fn(&Member<'_>) -> bool, purpose: Purpose) -> Option<Tree> {
    let (mut left_out, mut outline) = (Vec::new(), Outline::new(&text));
    let closed;
    if let Some((mended, starts)) = (!outline.is_balanced).then(|| closed_by_layout(text.clone())).flatten() {
        closed = mended;
        outline = Outline::new(&closed);
        left_out.extend(starts.into_iter().map(|start| (start, Limit::Syntax)));
    }
    let member = |item| Member { outline: &outline, item };
    let (wanted, others): (Vec<_>, Vec<_>) = outline.members().partition(|item| is_wanted(&member(item)));
    // An enum's constants can have methods, and are always parsed.
    let is_idle = wanted.is_empty() && !outline.frames().any(|item| is_wanted(&member(item)));
    if purpose == Purpose::Search && is_idle && outline.is_balanced {
        return None;
    }
    let named = (purpose == Purpose::Trial && !wanted.is_empty())
        .then(|| FxHashSet::from_iter(wanted.iter().flat_map(|item| outline.words(item))));
    let (mut gaps, mut kept) = (Vec::new(), wanted);
    for item in others {
        let is_needless = is_method(item) && named.as_ref().is_some_and(|named| !named.contains(item.name));
        match if is_needless { Some(outline.range(item)) } else { outline.inside(item) } {
            Some(gap) => gaps.push(gap),
            None => kept.push(item),
        }
    }
    let mut code = outline.text().to_owned();
    let mut leave_out = |code: &mut String, item: &Item<'_>, limit: Limit| {
        left_out.push((outline.range(item).start, limit));
        blank(code, outline.interior(item).unwrap_or_else(|| outline.range(item)));
    };
    kept.retain(|item| excess(&outline, item).inspect(|limit| leave_out(&mut code, item, *limit)).is_none());

    gaps.push(code.len()..code.len());
    let starts = std::iter::once(0).chain(gaps.iter().map(|gap| gap.end));
    let ranges = Vec::from_iter(starts.zip(&gaps).map(|(start, gap)| start..gap.start));
    let mut tree = parse_ranges(code, &ranges);
    if tree.root().is_broken() {
        // Recovery from an error can swallow the members that follow, so each is tried alone.
        let flaw = |code: &str, item: &Item<'_>| {
            let alone = parse(format!("class A {{ {} }}", &code[outline.range(item)]));
            first_flaw(&alone).map(|(_, limit)| limit)
        };
        let mut code = tree.text;
        for item in kept {
            if let Some(limit) = flaw(&code, item) {
                leave_out(&mut code, item, limit);
                if flaw(&code, item).is_some() {
                    blank(&mut code, outline.range(item));
                }
            }
        }
        tree = parse_ranges(code, &ranges);
    }
    for (start, _) in &left_out {
        if let Some(index) = tree.member_at(*start).map(|member| member.index()) {
            tree.entries[index as usize].broken = true;
        }
    }
    // Of a file that was given up, that is all there is to say.
    if tree.left_out.is_empty() {
        tree.left_out = left_out;
    }
    if tree.left_out.is_empty() {
        tree.left_out.extend(first_flaw(&tree));
    }
    Some(Tree { text, ..tree })
}

/// Where the innermost broken code starts. Long chains of operators nest without any bracket.
fn first_flaw(tree: &Tree) -> Option<(usize, Limit)> {
    let root = Some(tree.root()).filter(|root| root.is_broken());
    let path = std::iter::successors(root, |node| node.children().find(|child| child.is_broken()));
    let (depth, innermost) = path.enumerate().last()?;
    Some((innermost.range().start, if depth >= MAX_DEPTH { Limit::Depth } else { Limit::Syntax }))
}

fn excess<'a>(outline: &Outline<'a>, item: &Item<'a>) -> Option<Limit> {
    // Counting bytes spares nearly every member the reading of its tokens.
    let code = outline.text()[outline.range(item)].as_bytes();
    let openings = || code.iter().filter(|byte| matches!(byte, b'(' | b'{' | b'[' | b'<')).count();
    if code.len() <= MAX_MEMBER_TOKENS && openings() <= MAX_DEPTH {
        return None;
    }
    let mut depths = outline.words(item).scan(0_usize, |depth, word| {
        *depth = (*depth + usize::from(matches!(word, "(" | "{" | "[")))
            .saturating_sub(usize::from(matches!(word, ")" | "}" | "]")));
        Some(*depth)
    });
    let is_deep = outline.size(item) > MAX_DEPTH
        && (depths.any(|depth| depth > MAX_DEPTH) || has_deep_angles([&outline.text()[outline.range(item)]]));
    is_deep.then_some(Limit::Depth).or((outline.size(item) > MAX_MEMBER_TOKENS).then_some(Limit::Size))
}

fn blank(code: &mut String, bytes: Range<usize>) {
    code.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
}

/// Where braces do not add up, indentation tells which method has too few or too many. Gives the
/// text with those methods emptied, and where they start.
fn closed_by_layout(mut code: String) -> Option<(String, Vec<usize>)> {
    let mut starts = Vec::new();
    while starts.len() <= MAX_MENDINGS {
        let outline = Outline::new(&code);
        if outline.is_balanced {
            return Some((code, starts));
        }
        let (start, inside) = outline.members().filter(|item| item.is_code()).find_map(|item| {
            let range = outline.range(item);
            let open =
                range.start + Lexer::new(&code[range.clone()]).nth(outline.signature(item).count())?.end;
            let end = end_by_layout(&code, open, margin(&code, range.start)?)?;
            // A method on one line has no brace at its margin.
            let is_sound = end + 1 == range.end || end >= range.end && !code[open..range.end].contains('\n');
            (!is_sound).then_some((range.start, open..end))
        })?;
        blank(&mut code, inside.start..inside.end + 1);
        code.replace_range(inside.end..inside.end + 1, "}");
        starts.push(start);
    }
    None
}

/// How far a token is indented, if it is the first on its line.
fn margin(code: &str, token: usize) -> Option<usize> {
    let before = code[..token].trim_end_matches([' ', '\t']);
    before.ends_with('\n').then_some(token - before.len())
}

/// The byte at which a body closes, or should: that of the next brace at its margin, or else the
/// white space before the next line that is indented no further.
fn end_by_layout(code: &str, open: usize, own: usize) -> Option<usize> {
    let mut tokens = Lexer::new(&code[open..]).map(|token| open + token.start);
    let (next, indent) =
        tokens.find_map(|token| Some((token, margin(code, token).filter(|indent| *indent <= own)?)))?;
    Some(if indent == own && code[next..].starts_with('}') { next } else { next - 1 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Kind;

    #[test]
    fn a_trial_keeps_constructors_and_the_methods_that_its_member_names() {
        let text = "class A { A() {} void a() { b(); } void b() { c(); } void c() {} }";
        let tree = parse_member(text.to_owned(), text.find("b()").unwrap());
        let members = tree.root().descendants().filter(|node| node.member() == Some(*node));
        assert_eq!(Vec::from_iter(members.map(|member| member.name())), ["A", "a", "b"]);
    }

    #[test]
    fn a_broken_or_excessive_method_spoils_only_itself() {
        let (deep, long) =
            (format!("f{};\n    }}", "(".repeat(100_000)), format!("{}\n    }}", "f();".repeat(20_000)));
        for (body, limit) in [
            ("int x = ;\n    }", Limit::Syntax),
            ("f(1, \"a);\n    }", Limit::Syntax),
            ("if (x) {\n    }", Limit::Syntax),
            ("f(); }\n        g();\n    }", Limit::Syntax),
            ("f(); // é", Limit::Syntax),
            (&deep, Limit::Depth),
            (&format!("f({}1);\n    }}", "1 + ".repeat(450)), Limit::Depth),
            (&long, Limit::Size),
        ] {
            let text = format!(
                "class A {{\n    int a() {{ return 1; }}\n    void b() {{\n        {body}\n    int c() {{\n        return 2;\n    }}\n}}\n"
            );
            let tree = parse_file(text.clone(), |_| true);
            let methods = tree.root().descendants().filter(|node| node.kind() == Kind::Method);
            assert_eq!(
                Vec::from_iter(methods.map(|method| (method.name(), method.is_broken()))),
                [("a", false), ("b", true), ("c", false)],
                "{body:.40}"
            );
            assert!(
                tree.text() == text && tree.left_out == [(text.find("void").unwrap(), limit)],
                "{body:.40}"
            );
        }
    }
}
