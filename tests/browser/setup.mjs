// An owner sets up a server that already has a public URL.

import assert from "node:assert/strict";
import { control, expectPage, given, leave, page, server } from "./person.mjs";

const [link, github] = given;
const address = page.getByLabel("public URL");

await page.goto(link);
await expectPage("Leave it empty");
assert.equal(await control("button", "Create the App on GitHub").count(), 0);
await page.getByLabel("Organization").fill("globex");
await page.getByLabel("GitHub", { exact: true }).fill(github);
await control("button", "Continue").click();
await expectPage("a private App for globex");
assert.equal(await page.getByRole("textbox").count(), 0);

await control("button", "Change something first").click();
assert.equal(await page.getByLabel("Organization").inputValue(), "globex");
await page.getByLabel("Organization").fill("acme");
await address.fill(`${server}/setup`);
await control("button", "Continue").click();
await expectPage("leave out /setup");
await address.fill(server);
await control("button", "Continue").click();
const installing = page.waitForRequest((request) => request.url().endsWith("/installations/new"));
await control("button", "Create the App on GitHub").click();
await installing;

await leave();
