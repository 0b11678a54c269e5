//! Calls that need another before them or after them, taught and mined.

use miner::teach;
use miner::{State, TemplateSet};

use crate::conventions::shop_of;
use crate::repo::Repo;
use crate::shop::{SITE, Shop, path_of};

const TRACE: &str = "package shop;
class Trace {
    static void enter(String key) {}
    static void leave(String key) {}
    static boolean admits(String key) { return key.isEmpty(); }
    static void finish(String name) { leave(name); }
    static void sometimes(String name) { if (name.isEmpty()) leave(name); }
}";

fn tracing(before: &str, after: &str) -> Shop {
    let shop =
        shop_of(&teach::from_calls("import shop.Trace; Trace.enter(key)", before, after, &[]).unwrap());
    shop.repo.write(&path_of("Trace"), TRACE);
    shop
}

fn paired(key: &str) -> String {
    format!(
        "Trace.enter({key});\ntry {{\n    dir.getCanonicalPath();\n}} finally {{\n    Trace.leave({key});\n}}"
    )
}

#[test]
fn a_path_without_the_call_after_is_named() {
    let shop = tracing("", "Trace.leave(key);");
    let template = shop.only_template();
    assert_eq!(
        (template.title(), template.family()),
        ("Call `Trace.leave()` after `Trace.enter()`", "paired-call")
    );
    let (end, throws) = ("to the end of the method", "If `getCanonicalPath()` on line 17 throws");
    for (rest, reason) in [
        ("", end),
        ("Trace.leave(other);", end),
        ("Trace.sometimes(text);", end),
        ("if (names.isEmpty()) Trace.leave(text);", end),
        ("names.forEach(name -> Trace.leave(text));", end),
        ("if (names.isEmpty()) return;\nTrace.leave(text);", "The `return` on line 17"),
        ("if (names.isEmpty()) throw new Error();\nTrace.leave(text);", "The `throw` on line 17"),
        ("dir.getCanonicalPath();\nTrace.leave(text);", throws),
        ("dir.getCanonicalPath();\ntry { names.clear(); } finally { Trace.leave(text); }", throws),
        ("try { names.clear(); Trace.leave(text); } catch (RuntimeException e) { }", end),
        ("try { names.clear(); } finally { if (names.isEmpty()) Trace.leave(text); }", end),
    ] {
        let said = shop.advice(&format!("Trace.enter(text);\n{rest}"));
        assert!(said.message.contains(reason), "{rest}: {}", said.message);
        assert!(said.example.unwrap().ends_with("finally {\n    Trace.leave(text);\n}"));
    }
}

#[test]
fn code_that_makes_the_call_on_every_path_gets_nothing() {
    let shop = tracing("", "Trace.leave(key)");
    for body in [
        &paired("text"),
        "try { Trace.enter(text); if (names.isEmpty()) return; dir.getCanonicalPath(); } finally { Trace.leave(this.text); }",
        "Trace.enter(text); names.clear(); shop.Trace.leave(text);",
        "Trace.enter(text); if (names.isEmpty()) { Trace.leave(text); return; } Trace.leave(text);",
        "Trace.enter(text); try { dir.getCanonicalPath(); } catch (IOException e) { } Trace.leave(text);",
        "Trace.enter(text); try { throw new IOException(); } catch (IOException e) { Trace.leave(text); }",
        "try { try { Trace.enter(text); names.clear(); } finally { Trace.leave(text); } } catch (Exception e) { }",
        "boolean on = dir.exists(); if (on) Trace.enter(text); try { dir.getCanonicalPath(); } finally { if (on) Trace.leave(text); }",
        "boolean on = false; try { Trace.enter(text); on = true; dir.getCanonicalPath(); } finally { if (on) Trace.leave(text); }",
        "try { for (String name : names) Trace.enter(name); } finally { for (String name : names) Trace.leave(name); }",
        "try { Trace.enter(text); } finally { if (text != null) Trace.leave(text); }",
        "try { Trace.enter(text); dir.getCanonicalPath(); } finally { Trace.finish(text); }",
    ] {
        shop.check_silent(body);
    }
}

#[test]
fn a_private_method_may_leave_the_call_to_all_of_its_callers() {
    let shop = tracing("", "Trace.leave(key)");
    let found = |more: &str| {
        let text = format!(
            "package shop;\nclass Site {{\nprivate void begin(String key) {{ Trace.enter(key); }}\n\
             void end(String name) {{ Trace.leave(name); }}\n\
             void run(String id) {{ try {{ begin(id); }} finally {{ end(id); }} }}\n{more}}}"
        );
        shop.check_file(SITE, &text).len()
    };
    assert_eq!(["", "void rush() { begin(\"a\"); }"].map(found), [0, 1]);
}

#[test]
fn a_lock_that_was_not_got_needs_no_release() {
    let shop = shop_of(&teach::from_calls("$1.tryLock()", "", "$1.unlock()", &[]).unwrap());
    shop.check_silent("if (!lock.tryLock()) return;\ntry { names.clear(); } finally { lock.unlock(); }");
    shop.check_silent(
        "boolean got = lock.tryLock();\ntry { names.clear(); } finally { if (got) lock.unlock(); }",
    );
    shop.advice("if (lock.tryLock()) names.clear();");
}

#[test]
fn a_variable_that_the_first_call_fills_is_shared_too() {
    let shop =
        shop_of(&teach::from_calls("String s = Pool.borrow();", "", "Pool.giveBack(s);", &[]).unwrap());
    shop.check_silent("String one = Pool.borrow();\nPool.giveBack(one);");
    shop.advice("String one = Pool.borrow();\nPool.giveBack(text);");
}

#[test]
fn the_call_before_must_be_on_every_path_to_it() {
    let shop = tracing("Trace.leave(key)", "");
    for wrong in ["", "Trace.leave(other);", "if (names.isEmpty()) Trace.leave(text);"] {
        let said = shop.advice(&format!("{wrong}\nTrace.enter(text);\nTrace.leave(text);"));
        assert_eq!(said.example.unwrap(), "Trace.leave(text);\nTrace.enter(text);");
    }
    shop.check_silent("if (names.isEmpty()) Trace.leave(text); else Trace.finish(text);\nTrace.enter(text);");
    shop.check_silent("Trace.leave(text);\nRunnable later = () -> Trace.enter(text);");
}

#[test]
fn a_call_that_a_condition_may_skip_is_not_on_every_path() {
    let shop = tracing("Trace.admits(key)", "");
    let after = |condition: &str| format!("if ({condition}) names.clear();\nTrace.enter(text);");

    assert!(shop.advice(&after("names.isEmpty() && Trace.admits(text)")).original.contains("Trace.enter"));
    shop.check_silent(&after("Trace.admits(text) && names.isEmpty()"));
}

#[test]
fn a_change_that_breaks_a_pair_is_told_on_its_own_line() {
    let mut shop = tracing("", "Trace.leave(key)");
    let mut said = |old: &str, new: &str| {
        let body = |end: &str| format!("Trace.enter(text);\n{}{end}", "names.clear();\n".repeat(8));
        shop.repo.write_class("Site", &body(old));
        let base = shop.repo.commit("ana", "Before");
        shop.repo.write_class("Site", &body(new));
        let head = shop.repo.commit("bo", "After");
        let review = shop.reviewer().review(&shop.repo.open(), shop.repo.key(), base, head).unwrap();
        assert!(review.suggestions.iter().all(|each| each.message.contains("the call on line 16")));
        Vec::from_iter(review.suggestions.iter().map(|each| each.original.trim().to_owned()))
    };
    let (leave, early) = ("Trace.leave(text);", "if (dir == null) return;");

    assert_eq!(said(&format!("{leave}\nmap.clear();"), "map.clear();"), ["map.clear();"]);
    assert_eq!(said(leave, &format!("{early}\n{leave}")), [early]);
    assert_eq!(said(leave, &format!("map.clear();\n{leave}")), [""; 0]);
    assert_eq!(said("map.clear();", early), [""; 0]);
}

#[test]
fn explain_says_which_part_of_a_convention_silences_it() {
    let mut draft =
        teach::from_calls("import shop.Trace; Trace.enter(a)", "", "Trace.leave(a)", &[]).unwrap();
    draft.rule.except_in.push("Old.java".to_owned());
    let shop = shop_of(&draft);
    shop.repo.write_class("Site", &paired("text"));
    shop.repo.write(&path_of("Trace"), TRACE);
    shop.repo.write_class("Old", "Trace.enter(text);");
    let files = miner::Snapshot::of_files(shop.repo.path(), &["Site", "Old", "Trace"].map(path_of));
    let explained = |path: &str| {
        shop.reviewer().explain("shop", None, &files, (path, 16)).unwrap().verdicts[0].reasons.join("; ")
    };

    assert!(explained(SITE).contains("`Trace.leave($1)` runs after it on every path, as `needs_after` asks"));
    assert!(explained(&path_of("Old")).contains("its `except_in` lists `Old.java`"));
}

#[test]
fn a_rule_that_cannot_have_its_need_is_refused() {
    let refusal = |call, needed| teach::from_calls(call, "", needed, &[]).unwrap_err().to_string();
    assert!(refusal("a.lock()", "a.unlock(").contains("`needs_after` is not one Java call"));
    assert!(refusal("a.lock()", "").contains("say which call"));
    assert!(refusal("@Deprecated", "a.unlock()").contains("an expression or statements"));
}

#[test]
fn one_example_teaches_the_pair() {
    let rule = |before: &str, after: &str| {
        let draft = teach::from_code(&format!("import shop.Trace;\n{before}"), after, &[]).unwrap().remove(0);
        assert_eq!((draft.examples.len(), draft.test(&miner::Snapshot::empty()).unwrap().len()), (1, 0));
        [draft.rule.needs_before, draft.rule.defect, draft.rule.needs_after]
    };
    for (before, after) in [
        (
            "Trace.enter(id);\njob.start();",
            "Trace.enter(id);\ntry { job.start(); } finally { Trace.leave(id); }",
        ),
        ("Trace.enter(id);\nwork();", "try { Trace.enter(id); work(); } finally { Trace.leave(id); }"),
        ("Trace.enter(id);\nwork();", "Trace.enter(id);\nwork();\nTrace.leave(id);"),
    ] {
        assert_eq!(rule(before, after), ["", "Trace.enter($1)", "Trace.leave($1)"], "{after}");
    }
    assert_eq!(
        rule("work();\nstore.erase(user);", "guard.permit(user);\nwork();\nstore.erase(user);"),
        ["$3.permit($2)", "$1.erase($2)", ""]
    );
}

/// One fix, among callers of which `right` pair the calls and `wrong` do not.
fn mined(fixed: &str, right: usize, wrong: usize) -> (Repo, TemplateSet) {
    let mut repo = Repo::new("shop");
    repo.write(&path_of("Trace"), TRACE);
    (0..right).for_each(|number| repo.write_class(&format!("Right{number}"), &paired("other")));
    (0..wrong).for_each(|number| repo.write_class(&format!("Wrong{number}"), "Trace.enter(other);"));
    repo.fix("Part", &[("Trace.enter(text);\nnames.clear();", fixed)]);
    let mut templates = repo.mine().templates;
    templates.retain(|template| template.family() == "paired-call");
    (repo, templates)
}

#[test]
fn a_pair_that_is_added_whole_teaches_nothing_about_the_calls_beside_it() {
    let mut repo = Repo::new("shop");
    let after = "Objects.enterJob(text);\nObjects.enterUser(text);\ntry { names.clear(); } finally { Objects.leaveUser(); }";
    repo.fix("Part", &[("Objects.enterJob(text);\nnames.clear();", after)]);

    assert!(!repo.mine().templates.to_toml().contains("needs_after = \"Objects.leaveUser()\""));
}

#[test]
fn a_pair_is_mined_where_a_fix_added_the_second_call_and_nearly_all_callers_have_it() {
    let in_finally = "Trace.enter(text);\ntry { names.clear(); } finally { Trace.leave(text); }";
    for fixed in [in_finally, "Trace.enter(text);\nnames.clear();\nTrace.leave(text);"] {
        let (repo, templates) = mined(fixed, 5, 1);
        let taught =
            teach::from_calls("import shop.Trace; Trace.enter(a)", "", "Trace.leave(a)", &[]).unwrap();
        assert_eq!(templates.templates()[0].id(), taught.template().unwrap().id());

        let shop = Shop::mined(repo);
        assert!(
            shop.advice("Trace.enter(\"a\");")
                .message
                .contains("6 of 7 such places in this code base pair them")
        );
        shop.check_silent(&paired("\"a\""));
    }
    for (right, wrong) in [(2, 0), (6, 4)] {
        assert_eq!(mined(in_finally, right, wrong).1.templates()[0].state(), State::Shadow);
    }
}

#[test]
fn a_pair_is_mined_only_where_the_second_call_ends_what_the_first_began() {
    let is_mined = |first: &str, second: &str| {
        let mut repo = Repo::new("shop");
        repo.write(
            &path_of("Pipe"),
            "package shop; class Pipe { void open() {} void write() {} void flush() {} void writeStart() {} void writeEnd() {} void send() {} void close() {} }",
        );
        let before = format!("Pipe pipe = Pipes.all[0];\npipe.{first}();\nnames.clear();");
        repo.fix("Part", &[(&before, &format!("{before}\npipe.{second}();"))]);
        repo.mine().templates.templates().iter().any(|template| template.family() == "paired-call")
    };

    assert!(is_mined("open", "close") && is_mined("writeStart", "writeEnd"));
    assert!(!is_mined("write", "close") && !is_mined("write", "flush") && !is_mined("open", "send"));
}
