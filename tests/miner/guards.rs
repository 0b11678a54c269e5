//! Guards and wraps, learned from where a value came from.

use miner::TemplateShape;

use crate::shop::{SITE, Shop, class, path_of};

fn listing_shop() -> Shop {
    let loop_over = "for (File file : files) file.delete();";
    Shop::learning(&[
        (
            &format!("File[] files = dir.listFiles();\n{loop_over}"),
            &format!("File[] files = dir.listFiles();\nif (files == null) return;\n{loop_over}"),
        ),
        (
            "int n = dir.listFiles().length;",
            "File[] all = dir.listFiles();\nint n = all == null ? 0 : all.length;",
        ),
        (
            "File[] kids = dir.listFiles(File::isFile);\nkids.clone();",
            "File[] kids = dir.listFiles(File::isFile);\nif (kids != null) {\n    kids.clone();\n}",
        ),
    ])
}

#[test]
fn checks_in_three_styles_teach_one_guard() {
    let shop = listing_shop();
    assert_eq!(shop.only_template().title(), "`File.listFiles()` can return null");

    let advice =
        shop.advice("File[] logs = new File(text).listFiles();\nsb.append(text);\nsb.append(logs[0]);");
    assert_eq!(advice.original.trim(), "File[] logs = new File(text).listFiles();");
    assert!(
        advice.example.unwrap().starts_with("File[] logs = new File(text).listFiles();\nif (logs == null) {")
    );
    assert!(advice.message.ends_with(&format!("line {}.", advice.start_line + 2)));
}

#[test]
fn an_existing_check_is_seen_in_any_form() {
    let shop = listing_shop();
    for checked in [
        "File[] all = dir.listFiles();\nif (null == all) throw new IOException();\nall.clone();",
        "File[] all = dir.listFiles();\nboolean any = all != null && all.length > 0;",
        "File[] all = dir.listFiles();\nObjects.requireNonNull(all);\nall.clone();",
        "File[] all = dir.listFiles();\nAssert.notNull(all, \"listing\");\nall.clone();",
        "File[] all = dir.listFiles();\nassert all != null;\nall.clone();",
        "File[] all = dir.listFiles();\nif (Lists.isEmpty(all)) return;\nall.clone();",
        "File[] all;\nif ((all = dir.listFiles()) != null) all.clone();",
        "int n = Objects.requireNonNull(dir.listFiles()).length;",
        "if (dir.listFiles() != null) dir.listFiles().clone();",
        "if (this.dir.listFiles() != null) dir.listFiles().clone();",
        "if (this.dir.canRead()) dir.listFiles().clone();",
        "for (File[] all = {}; all != null; all = dir.listFiles()) all.clone();",
        "try { dir.listFiles().clone(); } catch (NullPointerException gone) { return; }",
    ] {
        shop.check_silent(checked);
    }
}

#[test]
fn a_guard_needs_the_right_type_and_a_use_that_fails() {
    let shop = listing_shop();
    shop.check_silent("Bucket bucket = null;\nbucket.listFiles().clone();");
    shop.check_silent("File[] all = dir.listFiles();\nsb.append(all);");
    shop.check_silent("File[] all = dir.listFiles();\nall = new File[0];\nall.clone();");
}

#[test]
fn asking_the_same_object_first_is_a_check() {
    let shop = Shop::with_rule("defect = '$1.get($$2)'\nresult_must_be = 'not-null'");
    shop.advice("map.get(text).trim();");
    shop.check_silent("if (map.containsKey(text)) map.get(text).trim();");
    shop.check_silent("for (String key : map.keySet()) map.get(key).trim();");
    shop.check_silent("map.put(text, other);\nmap.get(text).trim();");
}

#[test]
fn an_indexed_result_of_unknown_type_is_measured_as_an_array() {
    let shop = Shop::with_rule("defect = 'Csv.split($1)'\nresult_must_be = 'long-enough'\nalways = true");
    assert!(shop.advice("sb.append(Csv.split(text)[1]);").example.unwrap().contains("result.length <= 1"));
}

#[test]
fn bounds_are_learned_like_null_checks() {
    let parts = "String[] parts = text.split(\":\");";
    let shop = Shop::learning_thrice(
        &format!("{parts}\nother = parts[1];"),
        &format!("{parts}\nif (parts.length < 2) return;\nother = parts[1];"),
    );
    assert!(
        shop.advice("sb.append(other.split(\",\")[2]);").example.unwrap().contains("if (result.length <= 2)")
    );
    shop.check_silent("sb.append(other.split(\",\")[0]);");

    let at = "int at = text.indexOf('=');";
    let shop = Shop::learning_thrice(
        &format!("{at}\ntext.substring(0, at);"),
        &format!("{at}\nif (at >= 0) text.substring(0, at);"),
    );
    shop.advice("other.substring(0, other.indexOf(':'));");
    shop.check_silent("if (other.contains(\":\")) other.substring(0, other.indexOf(\":\"));");
}

fn closing_shop() -> Shop {
    Shop::learning_thrice(
        "InputStream in = new FileInputStream(dir);\nin.read();\nin.close();",
        "try (InputStream in = new FileInputStream(dir)) {\n    in.read();\n}",
    )
}

#[test]
fn a_leaking_resource_is_wrapped_up_to_its_last_use() {
    closing_shop().check_fix(
        "Reader lines = new InputStreamReader(new FileInputStream(text));\n// the header\nlines.skip(4);\n\nsb.append(lines.read());\nlines.close();\nsb.reverse();",
        "try (Reader lines = new InputStreamReader(new FileInputStream(text))) {\n    // the header\n    lines.skip(4);\n\n    sb.append(lines.read());\n}\nsb.reverse();",
    );
}

#[test]
fn a_wrap_takes_in_the_uses_of_its_variables_and_names_its_resource() {
    let shop = closing_shop();
    shop.check_fix(
        "InputStream in = new FileInputStream(dir);\nint first = in.read();\nsb.append(first);\nsb.reverse();",
        "try (InputStream in = new FileInputStream(dir)) {\n    int first = in.read();\n    sb.append(first);\n}\nsb.reverse();",
    );
    shop.check_fix(
        "new Properties().load(new FileInputStream(dir));",
        "try (FileInputStream in = new FileInputStream(dir)) {\n    new Properties().load(in);\n}",
    );
    shop.advice(
        "InputStream in = new FileInputStream(dir);\nint first = in.read();\nin.close();\nsb.append(first);",
    );
}

#[test]
fn a_resource_that_is_closed_or_handed_on_is_left_alone() {
    let shop = closing_shop();
    shop.check_silent(
        "InputStream in = new FileInputStream(dir);\ntry { in.read(); } finally { in.close(); }",
    );
    shop.check_silent("try (Reader r = new InputStreamReader(new FileInputStream(dir))) { r.read(); }");
    shop.check_silent("InputStream in = new FileInputStream(dir);\nin.skip(4);\nUploads.queue(in);");
}

#[test]
fn a_release_moves_into_finally_around_any_statements() {
    let shop = Shop::learning_thrice(
        "lock.lock();\nnames.clear();\nlock.unlock();",
        "lock.lock();\ntry {\n    names.clear();\n} finally {\n    lock.unlock();\n}",
    );
    assert_eq!(shop.only_template().shape(), TemplateShape::Wrap);
    shop.check_fix(
        "lock.lock();\n// both at once\nmap.clear();\nif (text != null) {\n    sb.reverse();\n}\nlock.unlock();",
        "lock.lock();\ntry {\n    // both at once\n    map.clear();\n    if (text != null) {\n        sb.reverse();\n    }\n} finally {\n    lock.unlock();\n}",
    );
}

#[test]
fn a_catch_gains_its_statement_unless_it_has_it_or_rethrows() {
    let catching =
        |body: &str| format!("try {{\n    Thread.sleep(5);\n}} catch (InterruptedException e) {{\n{body}}}");
    let restore = "    Thread.currentThread().interrupt();\n";
    let shop = Shop::learning_thrice(&catching("    log.warn(\"woken\");\n"), &catching(restore));

    shop.check_fix(&catching("    return; // stop\n"), &catching(&format!("{restore}    return; // stop\n")));
    shop.check_fix(&catching(""), &catching(restore));
    shop.advice(&format!("{}\ndir.delete();", catching("")));
    shop.check_silent(&catching("    throw e;\n"));
    shop.check_silent(&format!("while (dir.exists()) {{ {} }}", catching("")));
}

#[test]
fn the_cause_is_the_exception_of_the_site() {
    let wrapping = |name: &str, cause: &str| {
        format!(
            "try {{ dir.createNewFile(); }} catch (IOException {name}) {{ throw new IllegalStateException(\"no \" + {name}{cause}); }}"
        )
    };
    let shop = Shop::learning_thrice(&wrapping("e", ""), &wrapping("e", ", e"));
    shop.check_fix(&wrapping("failure", ""), &wrapping("failure", ", failure"));
    shop.check_silent("throw new IllegalStateException(text);");
}

#[test]
fn a_helper_that_closes_its_argument_takes_the_resource_over() {
    let shop = closing_shop();
    let helper = |body: &str| {
        format!("package shop; class Texts {{ static void readAll(java.io.InputStream in) {{ {body} }} }}")
    };
    shop.repo.write(&path_of("Texts"), helper("in.read();"));
    shop.check_fix(
        "Texts.readAll(new FileInputStream(dir));",
        "try (FileInputStream in = new FileInputStream(dir)) {\n    Texts.readAll(in);\n}",
    );
    shop.repo.write(&path_of("Texts"), helper("try (in) { in.read(); }"));
    shop.check_silent("Texts.readAll(new FileInputStream(dir));");
}

#[test]
fn a_repeated_call_does_not_make_the_analysis_explode() {
    let calls = "dir.listFiles().clone();\n".repeat(60);
    assert_eq!(listing_shop().check_file(SITE, &class("Site", &calls)).len(), 60);
}

#[test]
fn a_statement_that_does_more_than_close_is_never_deleted() {
    let shop = closing_shop();
    shop.check_silent("InputStream in = new FileInputStream(dir);\nin.skip(4);\nBox.copyAndClose(in, out);");
    shop.repo.write(
        &path_of("Parser"),
        "package shop; class Parser { Object in; void readLater(Object s) { in = s; } }",
    );
    shop.check_silent("InputStream in = new FileInputStream(dir);\nin.read();\nnew Parser().readLater(in);");
}

#[test]
fn a_release_that_cannot_simply_move_becomes_advice() {
    let shop = Shop::rewriting(
        "$1.lock();\n$$2;\n$1.unlock();",
        "$1.lock();\ntry {\n    $$2;\n} finally {\n    $1.unlock();\n}",
    );
    for body in [
        "lock.lock();\nif (names.isEmpty()) { lock.unlock(); return; }\nlock.unlock();",
        "lock.lock();\nint size = names.size();\nlock.unlock();\nsb.append(size);",
        "try { lock.lock();\nString text = names.get(0);\nlock.unlock();\nsb.append(text); } catch (Error e) {}",
    ] {
        assert!(shop.advice(body).example.unwrap().ends_with("} finally {\n    lock.unlock();\n}"));
    }
}

#[test]
fn handing_a_result_to_the_jdk_can_be_the_use_that_fails() {
    let shop = listing_shop();
    shop.offer("Arrays.asList(dir.listFiles());");
    shop.offer("File[] all = dir.listFiles();\nArrays.sort(all);");
}

#[test]
fn a_class_that_became_closeable_late_is_no_resource() {
    let shop = Shop::with_rule("defect = 'new $1()'\nresult_must_be = 'closed'");
    shop.offer("var socket = new java.net.Socket();\nint local = socket.getLocalPort();\nsb.append(local);");
    shop.check_silent("var inflater = new java.util.zip.Inflater();\ninflater.reset();\ninflater.end();");
}

#[test]
fn a_missing_number_that_is_caught_as_a_malformed_one_needs_no_check() {
    let shop = Shop::with_rule("defect = 'System.getProperty($$1)'\nresult_must_be = 'not-null'");
    let parse = "Long.parseLong(System.getProperty(text));";

    shop.advice(parse);
    shop.check_silent(&format!("try {{ {parse} }} catch (NumberFormatException e) {{ return; }}"));
    shop.check_silent("System.getProperty(\"os.name\").trim();");
}

#[test]
fn a_method_that_is_named_for_locking_may_return_with_the_lock() {
    let shop =
        Shop::rewriting("$1.lock(); $$2; $1.unlock();", "$1.lock(); try { $$2; } finally { $1.unlock(); }");
    let source = class("Site", "lock.lock();\nif (text == null) return;\nlock.unlock();");

    assert_eq!(shop.check_file(SITE, &source).len(), 1);
    assert!(shop.check_file(SITE, &source.replace("void work", "void tryLockIfIdle")).is_empty());
}

#[test]
fn a_resource_that_a_catch_or_a_helpers_helper_closes_is_not_a_leak() {
    let shop = Shop::with_rule(
        "defect = 'new FileInputStream($$1)'\nuses = ['java.io.FileInputStream']\nresult_must_be = 'closed'",
    );
    let helper = |body: &str| {
        format!("package shop; class Io {{ static void readAll(java.io.InputStream in) {{ {body} }} }}")
    };
    let read = "Io.readAll(new FileInputStream(dir));";

    shop.repo.write(&path_of("Io"), helper("in.read();"));
    shop.offer(read);
    shop.repo.write(&path_of("Io"), helper("copyAndClose(in);"));
    shop.check_silent(read);
    shop.check_silent(
        "InputStream in = new FileInputStream(dir);\ntry { in.read(); } catch (Throwable e) { in.close(); throw e; }\nin.close();",
    );
}

#[test]
fn a_key_that_the_class_was_asked_about_is_there() {
    let shop = Shop::with_rule("defect = '$1.get($$2)'\nresult_must_be = 'not-null'");
    shop.check_silent("if (hasEntry(text)) {\n    map.get(text).trim();\n}");
    shop.advice("if (hasEntry(other)) {\n    map.get(text).trim();\n}");
}

#[test]
fn a_resource_that_is_returned_or_read_after_the_return_is_not_a_leak() {
    let shop = Shop::with_rule(
        "defect = 'new FileInputStream($1)'\nuses = ['java.io.FileInputStream']\nresult_must_be = 'closed'",
    );
    let opened = "InputStream in = new FileInputStream(dir);\nif (text.isEmpty()) {\n    in.close();\n    return null;\n}";
    shop.check_silent(&format!("{opened}\nreturn in;"));
    shop.check_silent(&format!("{opened}\nUploads.current = in;"));

    let shop = Shop::with_rule("defect = 'java.nio.file.Files.lines($1)'\nresult_must_be = 'closed'");
    let opened = "java.util.stream.Stream<String> all = java.nio.file.Files.lines(dir.toPath());";
    shop.check_silent(&format!("{opened}\nreturn all.iterator();"));
    shop.offer(&format!("{opened}\nlong count = all.count();\nsb.append(count);"));
}

#[test]
fn a_leak_whose_wrap_would_hide_a_local_class_becomes_advice() {
    closing_shop().advice(
        "InputStream in = new FileInputStream(dir);\nrecord Pair(int left) {}\nin.read();\nsb.append(new Pair(1));",
    );
}

#[test]
fn a_result_may_be_tested_through_a_copy() {
    let shop = Shop::with_rule("defect = '$1.list()'\nresult_must_be = 'not-null'");
    let counting = |between: &str| {
        format!("String[] all = dir.list();\n{between}\nif (copy == null) return;\nsb.append(all.length);")
    };
    shop.check_silent(&counting("String[] copy = all;"));
    shop.check_silent(&counting("String[] first = all;\nObject copy;\ncopy = first;"));
    shop.advice(&counting("String[] copy = all;\ncopy = text.split(other);"));
}
