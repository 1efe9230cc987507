import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { courseLink } from "../../../console/src/routes.ts";

const require = createRequire(new URL("../../../console/package.json", import.meta.url));

// What CTest takes for a skipped test.
export function skipBecause(reason) {
  console.log(`Skipped: ${reason}`);
  process.exit(77);
}

function playwrightAnd(program) {
  try {
    const path = execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" });
    return { ...require("playwright-core"), executablePath: path.trim() };
  } catch {
    skipBecause(`this needs ${program} on PATH, and the packages of \`npm ci --prefix console\``);
  }
}

// The stock Firefox, through WebDriver BiDi. Playwright 1.65 sends a command that Firefox 153 lacks.
export function launchFirefox() {
  const { firefox, executablePath } = playwrightAnd("firefox-esr");
  return firefox.launch({ executablePath, channel: "moz-firefox" });
}

export function launchChromium(...flags) {
  const { chromium, executablePath } = playwrightAnd("chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...flags] });
}

// Opens the console for the length of a test. The test fails if the page throws, breaks its
// content security policy, asks for anything but its own files and the API, or obeys markup.
export async function openConsole(
  test,
  browser,
  server,
  { path = [], token, editor = "editor", ...options },
) {
  const context = await browser.newContext({ locale: "en-GB", timezoneId: "UTC", ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => {
    if (!message.text().startsWith("Failed to load resource")) faults.push(message.text());
  });
  page.on("request", (request) => {
    const path = request.url().replace(server.url, "");
    if (!/^\/(console\.(js|css)|cogd\.v1\.\w+\/\w+)?$/.test(path)) faults.push(`asked for ${path}`);
  });
  await page.exposeFunction("reportFault", (fault) => faults.push(fault));
  await page.addInitScript(
    ({ token, editor }) => {
      if (token) sessionStorage.setItem("cogd-token", token);
      // Otherwise each test would find the last one's exercise reserved.
      if (editor) sessionStorage.setItem("cogd-editor", editor);
      new MutationObserver(() => {
        const element = document.body?.querySelector("b, i, img, script, [href^=javascript]");
        if (element) reportFault(`markup became ${element.outerHTML}`);
      }).observe(document, { childList: true, subtree: true });
    },
    { token, editor },
  );
  // A page's first route turns Chromium's interception on, which can miss a call that follows at
  // once. This one matches nothing, and is there so that `holdNext` never sets the first.
  await page.route("**/nothing", (route) => route.abort());
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${server.url}/${path.length > 0 ? courseLink(...path) : ""}`);
  await settled(page);
  return page;
}

export const settled = (page) =>
  page.waitForFunction(
    () => document.querySelector("main") && !document.querySelector("[aria-busy=true]"),
  );

// Repeats `check` until it stops throwing.
export async function eventually(check, seconds = 30) {
  for (const end = Date.now() + 1000 * seconds; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export function shows(locator, text, seconds) {
  return eventually(async () => {
    const shown = (await locator.allTextContents()).join("\n");
    assert.ok(shown.includes(text), `"${text}" is not in "${shown}"`);
  }, seconds);
}

export const cardOf = (page, name) => page.getByRole("region", { name });

export const buttonOf = (page, name) => page.getByRole("button", { name, exact: true });

export const linkOf = (page, name) => page.getByRole("link", { name, exact: true });

// Fills in the open dialog, presses one of its buttons, and waits until it has closed.
export async function answer(page, verb, values = {}) {
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(values)) {
    const control = dialog.getByLabel(label, { exact: true });
    await (value.label ? control.selectOption(value) : control.fill(value));
  }
  await buttonOf(dialog, verb).click();
  await dialog.waitFor({ state: "detached" });
}

export const exerciseOnDesk = (page) => page.locator(".desk h2").textContent();

// Presses a key that stores a decision or skips, and waits until the desk is ready again.
export async function decide(page, key) {
  const before = await page.locator(".desk h2, .desk .empty").elementHandle();
  await page.keyboard.press(key);
  await before.waitForElementState("hidden");
}

// Stops the page's next call of `method` on its way, until the test lets it continue or aborts it.
export async function holdNext(page, method) {
  let held;
  await page.route(`**/${method}`, (route) => {
    if (held) return route.continue();
    held = route;
  });
  const arrival = () => eventually(() => held ?? assert.fail(`the page did not call ${method}`));
  return {
    arrival,
    continue: async () => (await arrival()).continue(),
    abort: async () => (await arrival()).abort(),
  };
}

export async function accessibilityFaults(page) {
  await page.evaluate(require("axe-core").source);
  const { violations } = await page.evaluate(() => axe.run());
  return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}

export const PHONE = { width: 390, height: 700 };

export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  });
