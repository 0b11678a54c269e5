// A maintainer's visit. tests/app/dashboard/browser.rs starts it, and opens its pull requests.

import assert from "node:assert/strict";
import { control, expectPage, given, leave, page, press, review, server, type } from "./person.mjs";

const [markup] = given;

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
await expectPage(/(?<!\d)1 template\b/);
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

await leave();
