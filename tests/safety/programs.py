"""Generates Java methods in which the rules of rules.py match, in surroundings that can tell a wrong patch."""

from random import Random

TOOLS = """package yard;

import java.util.*;

/** Whatever a method can observe goes into the trace. */
class Tools {
    static final StringBuilder trace = new StringBuilder();
    static final String HOME = "2";
    static String AWAY;
    static int served;

    static int getServed() { return served; }
    static int getNumber() { return ++served; }
    static int issueTicket() { return served += 2; }
    static int twice(int n) { return n + n; }
    static int minus(int a, int b) { return a - b; }
    static int subtractFrom(int b, int a) { return a - b; }
    static int first(int a, int b) { return a; }
    static int pick(boolean which, int a, int b) { return which ? a : b; }
    static void rest() {}

    static void show(int n) { trace.append(" int ").append(n); }
    static void show(long n) { trace.append(" long ").append(n); }
    static void show(Object any) { keep(any); }
    static void keep(Object any) {
        trace.append(' ').append(any == null ? "" : any.getClass().getSimpleName()).append(' ').append(any);
    }

    static void run(String name, java.util.concurrent.Callable<Object> method) {
        trace.setLength(0);
        served = 0;
        try {
            keep(method.call());
        } catch (Exception e) {
            keep(e.getClass());
        }
        System.out.println(name + " " + served + trace.toString().replace("\\n", "|"));
    }
}
"""

HEADER = """package yard;

import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.locks.*;
import java.util.function.*;

"""

LOCALS = """int n = 1;
int fixed = 2;
boolean yes = Tools.served == 0, no = Tools.served > 0;
Integer missing = Map.<String, Integer>of().get("");
String text = "2";
List<Integer> ids = new ArrayList<>(List.of(3, 2, 1, 0, 4, 6));
Map<String, String> prices = new TreeMap<>(Map.of("soup", "4"));
ByteBuffer bytes = ByteBuffer.wrap("abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz".getBytes());
StringBuffer out = new StringBuffer();
Lock lock = new ReentrantLock();"""

# In every form below, INT, TEST, CALL and STEP stand for further generated code, and ID for a fresh number.
READS = ["1", "3", "fixed", "fixed + 1", "Tools.served", "Tools.getServed()", "ids.size()", "text.length()"]
EFFECTS = ["Tools.getNumber()", "Tools.issueTicket()", "bytes.get() % 3", "Tools.served++"]
CALLS = [
    "Integer.valueOf(text)",
    "Math.negateExact(INT)",
    "Tools.twice(INT)",
    "Tools.minus(INT, INT)",
    "Tools.first(INT, INT)",
    "Tools.pick(TEST, INT, INT)",
]
TESTS = [
    "yes",
    "no",
    "ids.size() == 0",
    "text.equals(Tools.HOME)",
    "text.equals(Tools.AWAY)",
    "!(TEST)",
    "yes && (TEST || TEST)",
    "INT > 1",
]
USES = [
    "Tools.show(CALL);",
    "Tools.keep(CALL);",
    "ids.remove(CALL);",
    "ids.add(CALL);",
    "out.append(CALL);",
    "n += CALL;",
    "n = 9-CALL * INT;",
    "Tools.keep((Integer) CALL);",
    "Tools.keep(TEST ? CALL : missing);",
    "Tools.keep(CALL + text + CALL);",
    "var vID = CALL;\nTools.show(vID);",
    "IntSupplier sID = () -> CALL;\nTools.show(sID.getAsInt());",
    "Runnable rID = () -> CALL;\nrID.run();",
    "for (int iID = 0; iID < 2; CALL) iID++;",
    "Tools.show(new Long(INT));",
    "long wID = new Long(INT);\nTools.show(wID);",
    "Tools.keep(1 + String.valueOf(fixed) + text);",
    "Tools.keep(text + String.valueOf(fixed));",
    "Tools.keep(Objects.toString(ids));",
    'Tools.keep(Objects.toString(text.toCharArray()).startsWith("["));',
    "for (Object eID : prices.values()) Tools.keep(eID);",
    "for (String eID : prices.values()) Tools.keep(eID);",
    "Tools.show(prices.values().size());",
]
BLOCKS = [
    "if (TEST) {\n    STEP\n} else {\n    STEP\n}",
    "if (TEST)\n    if (TEST) { n++; } else { }\nelse\n    n--;",
    'synchronized (out) {\n    out.append("""\n<<menu\n<<    soup\n<<""");\n}',
    "lock.lock();\nSTEP\nlock.unlock();",
    "lock.lock();\nint kID = INT;\nlock.unlock();\nTools.show(kID);",
    "for (Integer xID : ids) {\n    Tools.show(xID);\n    EXIT\n}",
    "do {\n    try {\n        Integer.parseInt(out + text + 'x');\n    } catch (NumberFormatException eID) {\n"
    "        EXIT\n    }\n} while (no);",
    "String tID;\ntID = text.trim();\nTools.keep(tID);",
    'String tID = "";\ntID = text.trim();\nTools.keep(tID);',
    # The built-in detectors' repairs, where the mistake happens to do no harm.
    'Tools.keep(no || text == "2" && TEST);',
    'Tools.show(text != "3" ? INT : 0);',
    "try {\n    try {\n        new StringReader(text).reset();\n        Tools.show(1 / (fixed - 2));\n"
    '    } catch (Exception eID) {\n        throw new IllegalStateException("no " + text);\n    }\n'
    "} catch (IllegalStateException fID) {\n    Tools.keep(fID.getMessage());\n}",
]
EXITS = ["Tools.show(fixed);", "Tools.show(fixed); // as usual", "break;", "if (yes) continue;", "if (yes) return 7;"]

MAX_DEPTH = 2


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.names = 0

    def choose(self, placeholder: str, depth: int) -> str:
        is_deep = depth >= MAX_DEPTH
        match placeholder:
            case "INT":
                forms = self.random.choice([READS, READS, READS, EFFECTS, READS if is_deep else CALLS])
            case "TEST":
                forms = TESTS[:5] if is_deep else TESTS
            case "STEP":
                forms = USES if is_deep or self.random.random() < 0.55 else BLOCKS
            case "CALL":
                forms = CALLS
            case _:
                forms = EXITS
        self.names += 1
        return self.expand(self.random.choice(forms).replace("ID", str(self.names)), depth + 1)

    def expand(self, form: str, depth: int) -> str:
        found = [(form.find(name), name) for name in ("INT", "TEST", "CALL", "STEP", "EXIT") if name in form]
        if not found:
            return form
        start, name = min(found)
        line = form[:start].rpartition("\n")[2]
        code = self.choose(name, depth).replace("\n", "\n" + line[: len(line) - len(line.lstrip())])
        rest = self.expand(form[start + len(name) :], depth)
        return form[:start] + code + rest

    def method(self, name: str) -> str:
        steps = [self.choose("STEP", 0) for _ in range(3)]
        lines = "\n".join([LOCALS, *steps, 'return n + " " + ids + out;']).split("\n")
        # The lines of a text block stay at the margin.
        body = "\n".join(line.partition("<<")[2] if "<<" in line else f"        {line}" for line in lines)
        return f"    static Object {name}() throws Exception {{\n{body}\n    }}\n"


def sources(seed: int, classes: int, methods: int) -> dict[str, str]:
    """The text of each class by its name. `Main` prints a line for each method."""
    generator = Generator(seed)
    files = {"Tools": TOOLS}
    calls = []
    for number in range(classes):
        owner, names = f"Lot{number}", [f"step{each}" for each in range(methods)]
        members = "\n".join(generator.method(name) for name in names)
        files[owner] = f"{HEADER}class {owner} {{\n{members}}}\n"
        calls += [f'        Tools.run("{owner}.{name}", {owner}::{name});\n' for name in names]
    main = f"    public static void main(String[] args) {{\n{''.join(calls)}    }}\n"
    files["Main"] = f"package yard;\n\npublic class Main {{\n{main}}}\n"
    return files
