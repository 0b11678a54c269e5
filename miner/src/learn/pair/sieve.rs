//! Tells from tokens alone that a changed method has no pair, which spares parsing it.

use super::partner::may_finish;

/// False if the body is as it was, or only gained or lost whole statements that are no check and
/// finish nothing.
pub(super) fn may_teach<'a, W>(old: W, new: W) -> bool
where
    W: DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone,
{
    let is_longer = new.len() > old.len();
    let (short, long) = if is_longer { (old, new) } else { (new, old) };
    let start = short.clone().zip(long.clone()).take_while(|(a, b)| a == b).count();
    let end = short.clone().rev().zip(long.clone().rev()).take_while(|(a, b)| a == b).count();
    if start + end < short.len() {
        return true;
    }
    let (extra, long) = (long.len() - short.len(), Vec::from_iter(long));
    if extra == 0 {
        return false;
    }
    // Where the extra tokens repeat their neighbours, they can be said to start at several places.
    let Some(at) = (short.len().saturating_sub(end).max(1)..=start)
        .find(|&at| starts_statement(&long[..at]) && are_statements(&long[at..at + extra]))
    else {
        return true;
    };
    let is_check = |word: &&str| {
        matches!(
            *word,
            "null" | "length" | "size" | "isPresent" | "try" | "finally" | "catch" | "<" | ">" | "!"
        ) || ["Null", "Empty", "Blank"].iter().any(|part| word.contains(part))
    };
    let added = &long[at..at + extra];
    is_longer
        && (added.iter().any(is_check)
            || added.windows(2).any(|two| two == ["=", "="])
            || is_in_catch(&long[..at])
            || finishes_a_call(added, &long[..at]))
}

/// The statement is one call, on what an earlier statement made a call on.
fn finishes_a_call(added: &[&str], before: &[&str]) -> bool {
    let [receiver, ".", name, "(", arguments @ .., ")", ";"] = added else { return false };
    may_finish(name)
        && !arguments.contains(&";")
        && before
            .windows(3)
            .any(|three| matches!(three[0], "{" | "}" | ";") && three[1..] == [*receiver, "."])
}

/// After these tokens a statement of a block can start, and of no expression.
fn starts_statement(before: &[&str]) -> bool {
    matches!(before.last(), Some(&("{" | "}" | ";")))
        && open_brackets(before).all(|at| before[at] == "{" && opens_block(&before[..at]))
}

fn opens_block(before: &[&str]) -> bool {
    let is_class = || {
        before
            .iter()
            .rev()
            .take_while(|word| !matches!(**word, ";" | "{" | "}"))
            .any(|word| matches!(*word, "new" | "=" | "return"))
    };
    matches!(before.last(), None | Some(&(")" | "else" | "try" | "finally" | "do" | ":"))) && !is_class()
}

fn are_statements(words: &[&str]) -> bool {
    let mut depths = words.iter().scan(0_i32, |depth, word| {
        *depth += i32::from(matches!(*word, "{" | "(")) - i32::from(matches!(*word, "}" | ")"));
        Some(*depth)
    });
    let is_balanced = depths.try_fold(0, |_, depth| (depth >= 0).then_some(depth)) == Some(0);
    is_balanced
        && matches!(words.last(), Some(&(";" | "}")))
        && !words.iter().any(|word| matches!(*word, "else" | "case" | "default" | "catch" | "finally"))
}

/// The positions of the brackets that are still open after these tokens, innermost first.
fn open_brackets<'w>(words: &'w [&str]) -> impl Iterator<Item = usize> + 'w {
    let mut closed = 0;
    (0..words.len()).rev().filter(move |&at| {
        closed += i32::from(matches!(words[at], "}" | ")")) - i32::from(matches!(words[at], "{" | "("));
        let is_open = closed < 0;
        closed = closed.max(0);
        is_open
    })
}

/// A statement that a `catch` gains is a pair by itself.
fn is_in_catch(before: &[&str]) -> bool {
    let header = &before[..open_brackets(before).next().unwrap_or(0)];
    header.iter().rev().take_while(|word| !matches!(**word, ";" | "{" | "}")).any(|word| *word == "catch")
}

#[cfg(test)]
mod tests {
    use crate::java::words;

    #[test]
    fn only_plain_statements_that_come_or_go_are_spared() {
        let may_teach = |old, new| {
            super::may_teach(Vec::from_iter(words(old)).into_iter(), Vec::from_iter(words(new)).into_iter())
        };
        assert!(!may_teach("{ a(); }", "{ a(); }"));
        assert!(!may_teach("{ if (x) { a(); } }", "{ if (x) { a(); a(1); } }"));
        assert!(!may_teach("{ if (x == null) return; a(); }", "{ a(); }"));
        assert!(!may_teach("{ a.setB(1); }", "{ a.setB(1); a.setC(2); }"));
        assert!(!may_teach("{ a.add(1); }", "{ a.add(1); a.send(); }"));
        for (old, new) in [
            ("{ a.open(); b(); }", "{ a.open(); b(); a.close(); }"),
            ("{ a(); }", "{ b(); }"),
            ("{ a(x); }", "{ a(x, y); }"),
            ("{ a(); }", "{ if (x == null) return; a(); }"),
            ("{ try { a(); } catch (E e) { } }", "{ try { a(); } catch (E e) { b(); } }"),
            ("{ run(() -> { a(); }); }", "{ run(() -> { a(); b(); }); }"),
        ] {
            assert!(may_teach(old, new), "{new}");
        }
    }
}
