// An owner's first visit, by way of Caddy. tests/app/hosts/deployed.rs starts it.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";

const [link, github] = process.argv.slice(2);
const server = new URL(link).origin;

const onlyLoopback = "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic", "--no-proxy-server", onlyLoopback] });
// Caddy's authority is in no trust store. The Rust side checks the certificate.
const context = await browser.newContext({ ignoreHTTPSErrors: true });
const page = await context.newPage();

/** @param {"link" | "button"} role @param {string} name */
const click = (role, name) => page.getByRole(role, { name, exact: true }).first().click();

/** @param {string} words */
const expectText = (words) => page.getByText(words).first().waitFor();

await page.goto(link);
await page.getByLabel("Organization").fill("acme");
await page.getByLabel("GitHub", { exact: true }).fill(github);
await click("button", "Continue");
await page.locator(`form[action^="${github}/organizations/acme/"]`).waitFor();
const installing = page.waitForRequest((request) => request.url().endsWith("/installations/new"));
await click("button", "Create the App on GitHub");
await installing;
console.log("registered");

// The link in the first comment leads through GitHub and back.
const comment = JSON.parse(await text(process.stdin));
const evidence = comment.match(/\[see its evidence\]\((.*?)\)/)[1];
assert.ok(evidence.startsWith(`${server}/`), evidence);
await page.goto(evidence);
await click("link", "Sign in with GitHub");
await click("button", "Authorize");
await expectText("Supporting fixes");

// Chromium keeps a cookie with this prefix only if it is secure, has no domain, and is for every path.
const cookies = (await context.cookies()).map(({ name, domain, secure, httpOnly }) => ({ name, domain, secure, httpOnly }));
assert.deepEqual(cookies, [{ name: "__Host-precfix-session", domain: "localhost", secure: true, httpOnly: true }]);

await page.getByLabel("Why, for the record").first().fill("We never get a null here");
await click("button", "Retire");
await expectText("It will not be suggested there again");

await click("button", "Sign out");
await expectText("Sign in with GitHub");
assert.deepEqual(await context.cookies(), []);

await browser.close();
