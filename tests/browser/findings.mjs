// A team lead reads the findings and the figures. tests/app/dashboard/figures.rs starts it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { control, expectPage, leave, page, press, signIn } from "./person.mjs";

await signIn("/i/1");
await press(control("link", "Findings"));
// The page follows the sweeps by itself, unless one of its controls has the focus.
await expectPage(/^32 findings in today's code/);

await page.getByLabel("Family").selectOption("wrong-name");
await press(control("button", "Show"));
await expectPage(/^31 findings in today's code/);
await press(control("link", "Next"));
await expectPage("Page 2 of 2");
assert.equal(await page.getByRole("article").count(), 6);

const [download] = await Promise.all([page.waitForEvent("download"), press(control("link", "Download as SARIF"))]);
/** @type {{ runs: { results: unknown[] }[] }} */
const { runs } = JSON.parse(await readFile(await download.path(), "utf8"));
assert.equal(runs.flatMap((run) => run.results).length, 31);

await page.getByRole("article").last().getByRole("link").first().click();
await page.getByRole("button", { name: "Retire", exact: true }).first().click();
await press(control("link", "Findings"));
await expectPage(/^31 findings in today's code/);

await press(control("link", "Audit log"));
await expectPage("retired");
await page.setViewportSize({ width: 360, height: 800 });
assert.match(await page.getByRole("table").innerText(), /acme\/vault/, "a phone shows where a change applied");

await press(control("link", "Back-test"));
await expectPage("By repository");
await press(control("link", "Study"));
await expectPage("Too few to tell");

await leave();
