//! A patch runs the code in its holes as the defect did, unless nobody could tell the difference.

use crate::shop::{SITE, Shop, class, path_of};

const DESK: &str = "package shop;
class Desk {
    static final String OWNER = \"ana\";
    static final String DEPUTY = System.getenv(\"DEPUTY\");
    static String GUEST;
    int served;
    String label;
    String label() { return label; }
    String issueTicket() { return \"T\" + served++; }
    String getNext() { served++; return label; }
    String stamp(String... marks) { return \"S\" + served++; }
    String hook() { return \"\"; }
}";

fn with_desk(shop: Shop) -> Shop {
    shop.repo.write(&path_of("Desk"), DESK);
    shop
}

#[test]
fn a_call_is_repeated_only_if_its_source_or_the_jdk_shows_that_it_reads() {
    let shop = with_desk(Shop::rewriting("$1.trim()", "$1 == null ? null : $1.trim()"));
    let declarations = "Desk desk = null;\njava.nio.ByteBuffer bytes = null;\nLibrary far = null;\n";
    let trimming = |value: &str| format!("{declarations}other = {value}.trim();");
    for query in ["dir.getParent()", "desk.label()", "map.get(text)", "text.substring(1)"] {
        let guarded = format!("{declarations}other = {query} == null ? null : {query}.trim();");
        shop.check_fix(&trimming(query), &guarded);
    }
    for unproven in ["desk.issueTicket()", "desk.getNext()", "desk.stamp()", "desk.hook()", "far.getName()"] {
        assert!(shop.advice(&trimming(unproven)).message.contains("more often"));
    }
    for action in ["names.iterator().next()", "names.get(bytes.getInt())", "names.get(desk.served++)"] {
        shop.check_silent(&trimming(action));
    }
}

#[test]
fn a_getter_of_the_same_file_is_read_too() {
    let shop = Shop::rewriting("$1.trim()", "$1 == null ? null : $1.trim()");
    let file = class("Site", "other = title().trim();")
        .replace("    Lock lock;", "    String title() { return text; }");
    assert!(shop.fixed_file(SITE, &file).contains("title() == null ? null : title().trim()"));
}

#[test]
fn arguments_swap_only_if_neither_can_disturb_the_other() {
    let shop = with_desk(Shop::rewriting("Library.copy($1, $2)", "Library.paste($2, $1)"));
    let call = |name: &str, first: &str, second: &str| {
        format!("Desk desk = null;\nint n = 0;\nLibrary.{name}({first}, {second});")
    };
    for (first, second) in [("text", "desk.label()"), ("desk.issueTicket()", "n"), ("n++", "Desk.OWNER")] {
        shop.check_fix(&call("copy", first, second), &call("paste", second, first));
    }
    for (first, second) in [
        ("desk.issueTicket()", "desk.getNext()"),
        ("desk.served", "desk.getNext()"),
        ("n++", "n"),
        ("Desk.GUEST", "desk.getNext()"),
    ] {
        assert!(shop.advice(&call("copy", first, second)).message.contains("evaluated before"));
    }
}

#[test]
fn what_was_skipped_does_not_start_to_run() {
    let shop = Shop::rewriting("$1.containsKey($2) ? $1.get($2) : $3", "$1.getOrDefault($2, $3)");
    shop.check_fix(
        "other = map.containsKey(text) ? map.get(text) : other;",
        "other = map.getOrDefault(text, other);",
    );
    shop.advice("other = map.containsKey(text) ? map.get(text) : names.get(0);");
}

#[test]
fn capitals_do_not_make_a_constant() {
    let shop = with_desk(Shop::with_rule(
        "defect = '$1.equals($2)'\npatch = '$2.equals($1)'\nholes.'$2'.is = 'constant'\nalways = true",
    ));
    shop.check_fix("text.equals(Desk.OWNER);", "Desk.OWNER.equals(text);");
    shop.check_fix("text.equals(Locale.ROOT);", "Locale.ROOT.equals(text);");
    for unset in ["Desk.GUEST", "Desk.DEPUTY"] {
        assert!(shop.advice(&format!("text.equals({unset});")).message.contains("never null"));
    }
}

#[test]
fn a_jump_does_not_move_into_a_lambda() {
    let shop =
        Shop::rewriting("for (String $1 : $2) { $$3; }", "for (;;) { $2.forEach($1 -> { $$3; }); break; }");
    let repeating = |body: &str| format!("for (String name : names) {{ {body} }}");
    shop.check_fix(
        &repeating("sb.append(name);"),
        "for (;;) { names.forEach(name -> { sb.append(name); }); break; }",
    );
    shop.check_silent(&repeating("if (name == null) return;"));
    shop.check_silent(&repeating("if (name == null) continue;"));
}

#[test]
fn a_wrap_needs_something_to_wrap() {
    let shop =
        Shop::rewriting("$1.lock(); $$2; $1.unlock();", "$1.lock(); try { $$2; } finally { $1.unlock(); }");
    shop.check_silent("lock.lock();\nlock.unlock();");

    let shop = Shop::rewriting("$1.set($2); $$3;", "try { $1.set($2); $$3; } finally { $1.remove(); }");
    assert!(
        shop.advice("ThreadLocal<String> user = null;\nuser.set(text);\nmap.clear();")
            .message
            .contains("belongs inside")
    );
    shop.check_silent("ThreadLocal<String> user = null;\nuser.set(text);");
}

#[test]
fn a_wrap_lasts_as_long_as_what_is_made_from_its_resource() {
    let shop = Shop::rewriting(
        "Reader $1 = new FileReader($2); $3 = $4;",
        "try (Reader $1 = new FileReader($2)) { $3 = $4; }",
    );
    let opening = "Object got;\nReader in = new FileReader(dir); ";
    shop.check_fix(
        &format!("{opening}got = in.read();\nsb.append(got);"),
        "Object got;\ntry (Reader in = new FileReader(dir)) { got = in.read(); }\nsb.append(got);",
    );
    let advice = shop.advice(&format!("{opening}got = new Scanner(in);\nsb.append(got);"));
    assert!(advice.message.contains("as long as `in` is needed"), "{}", advice.message);
}
