//! A patch that changes a value's type is offered only where the code around it keeps its meaning.

use crate::shop::{SITE, Shop, path_of};

fn parsing() -> Shop {
    Shop::rewriting("Integer.valueOf($1)", "Integer.parseInt($1)")
}

#[test]
fn a_call_around_the_patch_keeps_its_overload() {
    let (shop, seats) = (parsing(), "List<Integer> seats = null;\n");
    let advice = shop.advice(&format!("{seats}seats.remove(Integer.valueOf(text));"));
    assert!(advice.message.contains("another overload"), "{}", advice.message);
    shop.advice(&format!("{seats}var seat = Integer.valueOf(text);\nseats.remove(seat);"));
    shop.advice(&format!("{seats}seats.remove((Integer.valueOf(text)));"));
    shop.advice("Library.take(Integer.valueOf(text));");
    for call in ["seats.add", "seats.get", "seats.contains", "Math.abs", "sb.append", "System.out.println"] {
        shop.check_fix(
            &format!("{seats}{call}(Integer.valueOf(text));"),
            &format!("{seats}{call}(Integer.parseInt(text));"),
        );
    }
}

#[test]
fn a_call_inside_the_patch_keeps_its_overload() {
    let shop = Shop::rewriting("$1.remove(new Integer($2))", "$1.remove($2)");
    shop.advice("List<Integer> seats = null;\nseats.remove(new Integer(4));");
    shop.check_fix(
        "Set<Integer> seats = null;\nseats.remove(new Integer(4));",
        "Set<Integer> seats = null;\nseats.remove(4);",
    );

    let shop = Shop::rewriting("Objects.toString($1)", "String.valueOf($1)");
    shop.check_fix("other = Objects.toString(dir);", "other = String.valueOf(dir);");
    shop.advice("other = Objects.toString(text.toCharArray());");
    shop.advice("other = Objects.toString(null);");
}

#[test]
fn a_cause_goes_only_to_a_parameter_for_an_exception() {
    let shop = Shop::with_rule(
        "defect = 'new Refusal($1)'\npatch = 'new Refusal($1, $2)'\nholes.'$2'.is = 'caught'\nalways = true",
    );
    let declare = |second: &str| {
        let constructors = format!("Refusal(String why) {{}} Refusal(String why, {second}) {{}}");
        let source = format!("package shop; class Refusal extends RuntimeException {{ {constructors} }}");
        shop.repo.write(&path_of("Refusal"), source);
    };
    let failing = |more: &str| {
        format!("try {{ dir.createNewFile(); }} catch (IOException e) {{ throw new Refusal(text{more}); }}")
    };
    declare("Throwable cause");
    shop.check_fix(&failing(""), &failing(", e"));
    for second in ["Object... details", "Object offender"] {
        declare(second);
        shop.check_silent(&failing(""));
    }
}

#[test]
fn a_number_keeps_its_box_and_its_arithmetic() {
    let shop = Shop::rewriting("new Double($1)", "$1");
    shop.check_fix("double half = new Double(3);", "double half = 3;");
    shop.check_fix("Object half = new Double(0.5);", "Object half = 0.5;");
    shop.check_silent("Double half = new Double(3);");
    for changed in
        ["Object half = new Double(3);", "double half = new Double(3) / 2;", "sb.append(new Double(3));"]
    {
        shop.advice(changed);
    }
}

#[test]
fn a_primitive_does_not_unbox_its_neighbour() {
    let shop = parsing();
    shop.advice("Integer none = null;\nInteger seat = dir.exists() ? Integer.valueOf(text) : none;");
    shop.check_silent("boolean none = Integer.valueOf(text) == null;");
    shop.check_fix(
        "int seat = dir.exists() ? Integer.valueOf(text) : 0;",
        "int seat = dir.exists() ? Integer.parseInt(text) : 0;",
    );
}

#[test]
fn joining_does_not_become_adding() {
    let shop = Shop::rewriting("String.valueOf($1)", "$1");
    shop.check_fix("other = text + String.valueOf(2);", "other = text + 2;");
    shop.advice("other = 1 + String.valueOf(2) + text;");
}

#[test]
fn a_loop_keeps_its_elements() {
    let shop = Shop::rewriting("$1.values()", "$1.entrySet()");
    shop.check_silent("for (String price : map.values()) sb.append(price);");
    shop.advice("for (Object price : map.values()) sb.append(price);");
    shop.advice("map.values().stream().forEach(price -> sb.append(price));");
    shop.check_fix("int count = map.values().size();", "int count = map.entrySet().size();");
}

#[test]
fn a_call_is_not_given_a_second_argument_of_a_class_that_it_has() {
    let shop = Shop::with_rule(
        "defect = 'new Stamp($1)'\npatch = 'new Stamp($1, Zone.UTC)'\nimports = ['org.clock.Zone']",
    );
    let found = |given: &str| {
        let text = format!(
            "package shop; import org.clock.Stamp; import org.clock.Zone; class Site {{ Stamp at({given} value) {{ return new Stamp(value); }} }}"
        );
        shop.check_file(SITE, &text).len()
    };
    assert_eq!(["long", "Zone"].map(found), [1, 0]);
}
