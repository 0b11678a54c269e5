// Teaching, with every way of leaving the editor and coming back.

import assert from "node:assert/strict";
import { ask, control, expectPage, leave, page, signIn } from "./person.mjs";

/** @param {string} name */
const click = (name) => control("button", name).click();

/** @param {string} label */
const field = (label) => page.getByLabel(label).first();

/** @param {string} java @returns {Promise<number[]>} how many comments the shop and the tools get */
const heard = async (java) => [(await ask(`acme/shop: ${java}`)).length, (await ask(`acme/tools: ${java}`)).length];

const counted = "java.util.List<String> all = load(); return all.size() == 0;";

await signIn("/i/1/teach");
await expectPage("From a commit");
await field("Before").fill("$1.size() == 0");
await field("After").fill("$1.isEmpty()");
await field("For the repository").selectOption({ label: "acme/shop" });
await click("Infer the template");
await expectPage("Adjust the template");

// Back leads to the example, and Forward to the editor.
await page.goBack();
assert.equal(await field("Before").inputValue(), "$1.size() == 0");
await page.goForward();
const title = await field("Title").inputValue();
assert.match(title, /isEmpty/);

// A refused Save shows why, and keeps what was typed.
await field("Of the types").fill("java.util.Lsit");
await field("Why the change is worth making").fill("It says what is meant.");
await click("Save");
await expectPage(/This template is refused.*java.util.Lsit/);
assert.equal(await field("Why the change is worth making").inputValue(), "It says what is meant.");

// Preview goes to the preview, and leaves the title.
await field("Of the types").fill("List<String>, Map<String, String>");
await page.setViewportSize({ width: 1280, height: 500 });
await click("Preview");
await page.locator("#preview").waitFor();
await page.waitForFunction("document.getElementById('preview').getBoundingClientRect().bottom < innerHeight");
await expectPage("of type java.util.List or java.util.Map");
assert.equal(await field("Title").inputValue(), title);

// The session ends before Save.
await field("Title").fill("Ask isEmpty");
await ask("expire");
await click("Save");
await expectPage("Your draft is kept");
await control("link", "Sign in with GitHub").click();
await click("Authorize");
assert.equal(await field("Title").inputValue(), "Ask isEmpty");
await click("Save");
await expectPage("It speaks in acme/shop and acme/tools");
assert.deepEqual(await heard(counted), [1, 1]);
await page.goBack();
assert.equal(await field("Title").inputValue(), "Ask isEmpty");
await page.goForward();

await control("link", "Edit").click();
await expectPage("lose what was taught for all");
await field("It speaks in").selectOption({ label: "acme/shop only" });
await click("Save");
await expectPage("It speaks in acme/shop from");
assert.deepEqual(await heard(counted), [1, 0]);

await page.getByText("Delete that").click();
await expectPage("It cannot be brought back");
assert.deepEqual(await heard(counted), [1, 0]);
await click("Delete it for good");
await page.getByRole("heading", { name: "Templates", exact: true }).waitFor();
assert.deepEqual(await heard(counted), [0, 0]);

// A ban, whose class could be either of two.
await control("link", "Teach").click();
await field("Code to ban").fill("new Date(millis)");
await field("Except in these paths").fill("Clock.java");
await field("What to do instead").fill("Ask the clock.");
await page.getByRole("combobox").nth(2).selectOption({ label: "acme/shop" });
await click("Draft the ban");
await expectPage("Choose one, and send the form again");
await page.getByRole("radio", { name: "java.util.Date" }).check();
await click("Draft the ban");
await expectPage("takes in no Java file today");
await click("Save");
await expectPage("It says nothing in Clock.java");
assert.deepEqual(await heard("return new java.util.Date(5L);"), [1, 1]);

await control("link", "Teach").click();
await field("The call").fill("System.setProperty(key, value)");
await field("Needs after it").fill("System.clearProperty(key)");
await click("Draft the rule");
await expectPage("must run after it, on every path");

await leave();
