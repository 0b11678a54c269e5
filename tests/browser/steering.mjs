// A maintainer changes the state of a shadow template, and then of its family.

import assert from "node:assert/strict";
import { control, expectPage, leave, page, press, review, signIn, type } from "./person.mjs";

const careless = "return new org.storage.Folder(name).fileNames().length;";
const [reason, place] = [page.getByLabel("Why, for the record"), page.getByLabel("Change it in")];

/** @type {string[]} */
const posted = [];
page.on("request", (request) => request.method() === "POST" && request.url().includes("/state") && posted.push(request.postData() ?? ""));

/** Enter in the reason must send nothing: the only form that is sent is the button's. @param {string} button */
async function pressEnterAndThen(button) {
  posted.length = 0;
  await press(reason, "Not sure yet");
  await press(control("button", button));
  await page.waitForURL(/done=/);
  assert.deepEqual(posted.map((form) => new URLSearchParams(form).get("action")), [button.toLowerCase()]);
}

await signIn("/i/1/templates?type=mined&state=shadow");
await press(control("link", /fileNames/));
await expectPage("Too little to go on");
await place.selectOption({ label: "acme/shop" });
await pressEnterAndThen("Retire");
await expectPage("It will not be suggested there again");

// The chosen repository stays chosen, and restoring does not promote.
assert.equal(await place.locator("option:checked").textContent(), "acme/shop");
await press(control("button", "Restore"));
await expectPage("It does not speak there");
assert.deepEqual(await review(careless), []);

await type("Why, for the record", "It bit us twice");
await press(control("button", "Promote"));
await expectPage("It speaks in acme/shop from the next review on");
assert.equal((await review(careless)).length, 1);

// The way back still has its filters.
await press(page.locator(".crumbs").getByRole("link", { name: "Templates" }));
// The page that is being left has the same words.
await page.waitForURL(/\/templates\?/);
await expectPage("in 1 of 2 repositories");
assert.equal(await page.getByLabel("State").inputValue(), "shadow");

await press(control("link", /fileNames/));
await press(control("link", "null-result"));
await expectPage("Each of its templates has its own state");
await pressEnterAndThen("Retire");
await expectPage("None of its templates speaks there");
assert.deepEqual(await review(careless), []);

await press(control("link", "Audit log"));
await expectPage("retired the family");

await leave();
