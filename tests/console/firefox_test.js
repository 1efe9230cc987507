// The main paths, in Firefox.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buttonOf,
  cardOf,
  decide,
  exerciseOnDesk,
  launchFirefox,
  linkOf,
  settled,
  shows,
} from "./support/browser.js";
import { createCourseAndChoose, importWithConcepts, writeGradebook } from "./support/gradebook.js";
import { Server } from "./support/server.js";

const browser = await launchFirefox();

test("a gradebook is uploaded, diagnosed, labelled and reported on", async (t) => {
  const server = await new Server().start();
  t.after(() => Promise.all([browser.close(), server.remove()]));
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(server.url);
  await createCourseAndChoose(page, "maths", writeGradebook(server.folder));
  await importWithConcepts(page, "Import the rest");

  await page.getByLabel("Order").selectOption({ label: "Weakest first" });
  await page.locator("[aria-sort=ascending]", { hasText: "Overall" }).waitFor();
  assert.match(await page.locator(".students th").first().textContent(), /^Pupil <b>[1-4]</);
  await cardOf(page, "Teach together")
    .locator("li", { hasText: "Ratios" })
    .first()
    .locator("a")
    .first()
    .click();
  await cardOf(page, "Estimate in Ratios").getByRole("slider").press("Home");
  await shows(page.locator(".reading"), "After 1 answer");
  await shows(cardOf(page, "Reasons"), "Wrong");

  await linkOf(page, "Exercises").click();
  await page.getByLabel("Find").fill("Q6");
  await page.keyboard.press("Enter");
  await buttonOf(page, "Remove Ratios").click();
  await shows(cardOf(page, "Labels"), "It has no label");
  await linkOf(page, "Labelling").click();
  assert.equal(await exerciseOnDesk(page), "Q6");
  await settled(page);
  await page.keyboard.type("/rat");
  await decide(page, "Enter");
  assert.deepEqual((await server.labelsOf("maths", "Q6")).labels, ["Ratios"]);

  await server.cogd("report", "--course", "maths", "--group", "7b");
  await page.goto(`file://${server.folder}/report.html`);
  await shows(cardOf(page, "Growth and needs"), "Pupil <b>1</b>");
  assert.deepEqual(faults, []);
});
