"""Templates whose patches keep the behaviour of the generated programs wherever they are safe."""

import json
from typing import NamedTuple


class Rule(NamedTuple):
    defect: str
    patch: str
    # Text that each application of the patch adds or takes away, by which they are counted.
    mark: str
    restrictions: str = ""


RULES = [
    Rule("Integer.valueOf($1)", "Integer.parseInt($1)", "Integer.valueOf("),
    Rule("new Long($1)", "$1", "new Long("),
    Rule("Math.negateExact($1)", "-$1", "negateExact("),
    Rule("Tools.twice($1)", "$1 + $1", "Tools.twice("),
    Rule("Tools.minus($1, $2)", "Tools.subtractFrom($2, $1)", "Tools.minus("),
    Rule("Tools.first($1, $2)", "$1", "Tools.first("),
    Rule("Tools.pick($1, $2, $3)", "$1 ? $2 : $3", "Tools.pick("),
    Rule("$1.size() == 0", "$1.isEmpty()", ".isEmpty()"),
    Rule("$1.equals($2)", "$2.equals($1)", "HOME.equals(", "holes.'$2'.is = 'constant'"),
    Rule("$1 + String.valueOf($2)", "$1 + $2", "String.valueOf(fixed)"),
    Rule("Objects.toString($1)", "String.valueOf($1)", "Objects.toString("),
    Rule("$1.values()", "$1.entrySet()", ".entrySet()"),
    Rule("if ($1) { $$2; } else { }", "if ($1) { $$2; }", "else { }"),
    Rule("synchronized (out) {\n    $1.append($2);\n}", "$1.append($2);", "synchronized"),
    Rule("$1.lock();\n$$2;\n$1.unlock();", "$1.lock();\ntry {\n    $$2;\n} finally {\n    $1.unlock();\n}", "finally"),
    Rule("for (Integer $1 : $2) { $$3; }", "for (;;) { $2.forEach($1 -> { $$3; }); break; }", ".forEach("),
    Rule(
        "catch (NumberFormatException $1) { $$2; }",
        "catch (NumberFormatException $1) { $$2; Tools.rest(); }",
        "Tools.rest()",
    ),
    Rule("$1 = $2.trim();", "if ($2 != null) { $1 = $2.trim(); }", "text != null"),
]

# The built-in detectors, each with the mark of its repair.
DETECTORS = {"string-identity": "Objects.equals(", "dropped-cause": '"no " + text, '}

MARKS = [*(rule.mark for rule in RULES), *DETECTORS.values()]


def template_file() -> str:
    def template(name: str, body: str) -> str:
        head = f"id = '{name}'\ntitle = '{name}'\nstate = 'active'\npatch_type = 'bug'\nconfidence = 0.9"
        return f"[[templates]]\n{head}\n{body}\n"

    def table(rule: Rule) -> str:
        sides = f"defect = {json.dumps(rule.defect)}\npatch = {json.dumps(rule.patch)}"
        return f"[templates.rule]\n{sides}\nalways = true\n{rule.restrictions}"

    rules = [template(f"rule-{number}", table(rule)) for number, rule in enumerate(RULES)]
    detectors = [template(name, f"[templates.detector]\nid = '{name}'") for name in DETECTORS]
    return "\n".join(["version = 1", *rules, *detectors])
