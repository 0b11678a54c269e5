// Signing in and out in two tabs, while the first mining goes on.

import assert from "node:assert/strict";
import { ask, context, control, expectPage, leave, page, server, signIn } from "./person.mjs";

const other = await context.newPage();

/** @param {import("playwright-core").Page} tab @param {string} name */
const click = (tab, name) => tab.getByRole("button", { name }).click();

// Both tabs are at GitHub before either comes back.
const held = [];
for (const tab of [page, other]) await tab.goto(`${server}/auth/login?next=/i/1/teach`);
for (const tab of [page, other]) {
  await click(tab, "Authorize");
  await tab.getByText("From a commit").waitFor();
  held.push(await context.cookies());
}
await click(page, "Sign out");
await expectPage("Sign in with GitHub");
for (const cookies of held) {
  await context.addCookies(cookies);
  assert.equal((await page.goto(`${server}/i/1`))?.status(), 401);
}

// A tab that still shows the last person signs the present one out.
await signIn("/i/1/teach");
await signIn("/i/1/teach", "bo", other);
await click(page, "Sign out");
await expectPage("Sign in with GitHub");
await other.reload();
await other.getByText("Sign in with GitHub").waitFor();

await signIn("/i/1/teach");
await page.goto(`${server}/i/9`);
await expectPage("Nothing here");
await page.getByRole("banner").getByText("ana").waitFor();

// An open overview says when it cannot follow, and when its session has ended.
await other.goto(`${server}/i/1/teach`);
await page.goto(`${server}/i/1/teach`);
await control("link", "Overview").click();
await page.getByText("This page follows it").waitFor();
await ask("outage");
await expectPage("this may be out of date");
await ask("recovery");
await page.getByText("this may be out of date").waitFor({ state: "detached" });
await click(other, "Sign out");
await page.getByText("Sign in with GitHub").waitFor();

await leave();
