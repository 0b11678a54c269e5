// A maintainer's visit. tests/app/dashboard/browser.rs starts it, and opens its pull requests.

import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Locator} Locator */

const [server, markup] = process.argv.slice(2);
const input = createInterface({ input: process.stdin });
const answers = input[Symbol.asyncIterator]();

/** The App's comments on a new pull request with this line. @param {string} java @returns {Promise<string[]>} */
async function review(java) {
  console.log(java);
  return JSON.parse((await answers.next()).value);
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic", "--no-proxy-server"] });
const page = await browser.newPage();

/** @type {string[]} */
const complaints = [];
page.on("dialog", (dialog) => complaints.push(`a script ran: ${dialog.message()}`) && dialog.dismiss());
page.on("pageerror", (error) => complaints.push(error.message));
page.on("console", (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || complaints.push(`it asked for ${request.url()}`));

/** Reaches a control with the Tab key alone. @param {Locator} control */
async function tabTo(control) {
  await control.waitFor();
  for (let presses = 0; presses < 200; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`the keyboard cannot reach ${control}`);
}

/** @param {Locator} control @param {string=} text typed before Enter is pressed */
async function press(control, text = "") {
  await tabTo(control);
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

/** @param {string} label @param {string} text */
async function type(label, text) {
  await tabTo(page.getByLabel(label).first());
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.type(text);
}

/** @param {"link" | "button"} role @param {string | RegExp} name */
const control = (role, name) => page.getByRole(role, { name, exact: true }).first();

/** Waits for a text, and then checks the page in both themes and at both widths. @param {string | RegExp} text */
async function expectPage(text) {
  await page.getByText(text).first().waitFor();
  await page.waitForLoadState("networkidle");
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of /** @type {const} */ ([["dark", 360], ["light", 1280]])) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate("axe.run()");
    for (const { id, nodes } of violations) complaints.push(`${page.url()} ${colorScheme}: ${id} at ${nodes[0].html} ${nodes[0].failureSummary}`);
    if (await page.evaluate("document.documentElement.scrollWidth > innerWidth")) complaints.push(`${page.url()} overflows at ${width}`);
  }
  if (await page.locator("main img").count()) complaints.push(`${page.url()} made an element of text`);
}

const unsafe = 'return name.equals("admin");';
const [comment] = await review(unsafe);

// The comment's link leads through GitHub to the template.
await page.goto(comment.match(/\[see its evidence\]\((.*?)\)/)[1]);
await expectPage("Sign in with GitHub");
await press(control("link", "Sign in with GitHub"));
await press(control("button", "Authorize"));
await expectPage("Supporting fixes");
assert.equal(await page.evaluate("document.cookie"), "");

await press(control("link", "Overview"));
await expectPage("What Precfix would have said");
await press(control("link", "Back-test"));
await expectPage("Later fixed that way in");
await press(control("link", "Study"));
await expectPage("How do the repositories compare?");

// Find it again, unfold a fix, and see where it stands.
await press(control("link", "Templates"));
await page.getByLabel("Kind").selectOption("mined");
await press(page.getByRole("searchbox"), "equals");
await expectPage("1 template");
await press(control("link", /on the constant/));
await press(page.locator("summary", { hasText: "AccessPolicy" }));
await expectPage('return "admin".equals(role);');
const download = page.waitForEvent("download");
await press(control("link", "Download the patch"));
assert.match(Buffer.concat(await (await (await download).createReadStream()).toArray()).toString(), /^\+ +return "admin".equals\(buyer\);$/m);

await type("Why, for the record", "We never get a null here");
await press(control("button", "Retire"));
await expectPage("It will not be suggested there again");
assert.deepEqual(await review(unsafe), []);
await press(control("button", "Restore"));
await expectPage("Its votes there count afresh");
assert.equal((await review(unsafe)).length, 1);

// Teach one. Without a restriction it is refused.
const slow = "return name.toString().intern();";
assert.deepEqual(await review(slow), []);
await press(control("link", "Teach"));
await expectPage("From a commit");
await type("Before", "$1.compareTo($2)");
await type("After", "$2.compareTo($1)");
await press(control("button", "Infer the template"));
await expectPage("matches its own patch");
await press(control("link", "Teach"));
await page.getByText("From a commit").waitFor();
await type("Before", "text.toString().intern()");
await type("After", "text.intern()");
await page.getByLabel("For the repository").selectOption({ label: "acme/shop" });
await press(control("button", "Infer the template"));
await expectPage("It would match 0 places today");
await type("Of the types", "String");
await type("Why the change is worth making", "It is a string already.");
await press(control("button", "Preview"));
await expectPage("any expression of type java.lang.String");
await press(control("button", "Save"));
await expectPage("Taught by ana");
const [taught] = await review(slow);
assert.match(taught, /It is a string already[^]*```suggestion\n +return name.intern\(\);/);

await press(control("link", "Audit log"));
await expectPage("We never get a null here");

// A detector's page has an example in place of a rule.
await page.goto(`${server}/i/1/templates?type=built-in`);
await expectPage(/\d+ templates/);
await page.goto(`${server}/i/1/templates/self-assignment`);
await expectPage("An example of the mistake");

// Markup in code, paths and commit messages is shown as it was written.
await page.goto(`${server}/i/1/templates?q=split&type=mined`);
await press(control("link", /split/));
await press(page.locator("summary").first());
await expectPage(`// </pre>${markup}`);

await press(control("button", "Sign out"));
await expectPage("Sign in with GitHub");

await browser.close();
input.close();
assert.ok(complaints.length === 0, complaints.join("\n"));
