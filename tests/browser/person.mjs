// A person at a browser, for the scripts beside this one. `play` in tests/app/dashboard/browser.rs
// starts a script and answers it. Each script ends with `leave()`.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Locator} Locator */

export const [server, ...given] = process.argv.slice(2);
const input = createInterface({ input: process.stdin });
const answers = input[Symbol.asyncIterator]();

/** Has the Rust test do something, and gives its answer. @param {string} request one line */
export async function ask(request) {
  console.log(request);
  return JSON.parse((await answers.next()).value);
}

/** The App's comments on a new pull request with a line of Java. @type {(java: string) => Promise<string[]>} */
export const review = ask;

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic", "--no-proxy-server"] });
export const context = await browser.newContext();
export const page = await context.newPage();

/** @type {string[]} */
const complaints = [];
page.on("dialog", (dialog) => complaints.push(`a script ran: ${dialog.message()}`) && dialog.dismiss());
page.on("pageerror", (error) => complaints.push(error.message));
page.on("console", (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || complaints.push(`it asked for ${request.url()}`));

/** Reaches a control with the Tab key alone. @param {Locator} control */
export async function tabTo(control) {
  await control.waitFor();
  for (let presses = 0; presses < 200; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`the keyboard cannot reach ${control}`);
}

/** @param {Locator} control @param {string=} text typed before Enter is pressed */
export async function press(control, text = "") {
  await tabTo(control);
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

/** @param {string} label @param {string} text */
export async function type(label, text) {
  await tabTo(page.getByLabel(label).first());
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.type(text);
}

/** @param {"link" | "button"} role @param {string | RegExp} name */
export const control = (role, name) => page.getByRole(role, { name, exact: true }).first();

let pictures = 0;

/**
 * Waits for a text, and then checks the page in both themes and at both widths. With SCREENSHOTS set
 * to a folder, it leaves a picture of each there.
 * @param {string | RegExp} text
 */
export async function expectPage(text) {
  await page.getByText(text).first().waitFor();
  await page.waitForLoadState("networkidle");
  await page.evaluate(axe.source);
  pictures++;
  for (const [colorScheme, width] of /** @type {const} */ ([["dark", 360], ["light", 1280]])) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate("axe.run()");
    for (const { id, nodes } of violations) complaints.push(`${page.url()} ${colorScheme}: ${id} at ${nodes[0].html} ${nodes[0].failureSummary}`);
    if (await page.evaluate("document.documentElement.scrollWidth > innerWidth")) complaints.push(`${page.url()} overflows at ${width}`);
    if (process.env.SCREENSHOTS) {
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${basename(process.argv[1], ".mjs")}-${pictures}-${width}.png`, fullPage: true });
    }
  }
  if (await page.locator("main img").count()) complaints.push(`${page.url()} made an element of text`);
}

/** Opens a page of the server by way of GitHub's sign-in. @param {string} path */
export async function signIn(path, login = "ana", tab = page) {
  await tab.goto(`${server}/auth/login?next=${encodeURIComponent(path)}`);
  await tab.getByLabel("Sign in as").fill(login);
  await tab.getByRole("button", { name: "Authorize" }).click();
  await tab.getByRole("button", { name: "Sign out" }).waitFor();
}

/** Fails if any page had a fault. */
export async function leave() {
  await browser.close();
  input.close();
  assert.ok(complaints.length === 0, complaints.join("\n"));
}
