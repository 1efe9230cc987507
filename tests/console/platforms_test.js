// Open edX's own code for LTI and xAPI, against a real server, and in Chromium.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { launchChromium, shows, skipBecause } from "./support/browser.js";
import { createCourse, GROUP, marked, STUDENT, STUDENTS } from "./support/course.js";
import { Server } from "./support/server.js";

const python = process.env.COGD_PLATFORMS_PYTHON;
if (!python)
  skipBecause("COGD_PLATFORMS_PYTHON must name a Python with tests/platforms/requirements.txt");
const runPython = (name, ...words) =>
  spawn(python, ["-B", "-Wignore", join(import.meta.dirname, "../platforms", name), ...words], {
    stdio: ["ignore", "pipe", "inherit"],
  });

const browser = await launchChromium("--test-third-party-cookie-phaseout");
const server = await new Server("--require-tokens").start();
server.token = await server.createToken("admin");
const courseId = marked("course");
await createCourse(server, courseId);
await server.cogd("train", "--course", courseId, "--wait");

const tool = `${server.url}/lti/${encodeURIComponent(courseId).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`)}`;
const platform = runPython("lti_platform.py", tool);
process.on("exit", () => platform.kill());
after(() => Promise.all([platform.kill(), browser.close(), server.remove()]));
const issuer = String(await once(platform.stdout, "data")).trim();

const register = (studentKey = "sub") =>
  server.cogd(
    ..."platforms register --platform edx --client-id client --deployment-id 1".split(" "),
    ...Object.entries({
      course: courseId,
      issuer,
      "auth-url": `${issuer}/auth`,
      "keys-url": `${issuer}/keys`,
      "token-url": `${issuer}/token`,
      "tool-url": server.url,
      "student-key": studentKey,
    }).flatMap(([flag, value]) => [`--${flag}`, value]),
  );
assert.ok((await register()).includes(`${tool}/launch`));

const setRoster = (roster) =>
  fetch(`${issuer}/members`, { method: "POST", body: JSON.stringify(roster) });
const learners = (ids) => ids.map((id) => ({ user_id: id, roles: "student" }));
const members = async () =>
  (await server.call("GroupService/GetGroup", { courseId, groupId: "edx:7b" })).studentIds;
const claim = (name) => `https://purl.imsglobal.org/spec/lti/claim/${name}`;

async function newPage(t) {
  const context = await browser.newContext();
  t.after(() => context.close());
  const page = await context.newPage();
  page.on("request", (request) => {
    const { authorization } = request.headers();
    if (authorization) tokens.set(page, authorization.replace("Bearer ", ""));
  });
  return page;
}

async function launch(page, wishes, site = issuer) {
  const reply = page.waitForResponse("**/launch");
  await page.goto(
    `${site}/frame?${new URLSearchParams({ user: STUDENT, role: "student", ...wishes })}`,
  );
  return { reply: await reply, main: page.frameLocator("iframe").locator("main") };
}

const unescaped = (html, pattern) => html.match(pattern)[1].replaceAll("&amp;", "&");
const tokens = new WeakMap();
const tokenOf = (page) => tokens.get(page) ?? null;
const refuses = (token, studentId, why) =>
  assert.rejects(server.call("DiagnosisService/Diagnose", { courseId, studentId }, token), why);

test("an instructor sees the class that the roster gives, in a frame without cookies", async (t) => {
  await setRoster({
    members: [
      ...learners(GROUP.studentIds),
      { user_id: "teacher", roles: "staff" },
      { user_id: STUDENTS[50], roles: "student", status: "Inactive" },
    ],
  });
  const page = await newPage(t);
  const { main } = await launch(page, { user: "teacher", role: "staff" });
  await shows(main, "Year <b>7</b> (12 students)");
  await shows(main, GROUP.studentIds[11]);
  assert.deepEqual(await members(), GROUP.studentIds);
  assert.equal(
    await page
      .frames()[1]
      .evaluate('document.cookie = "a=b; SameSite=None; Secure"; document.cookie'),
    "",
  );
  await refuses(tokenOf(page), STUDENTS[50], /not for the student/);
  await main.getByRole("link", { name: STUDENT }).first().click();
  await shows(main, "Learn next");
});

test("a roster that leads to another host is not followed, and the class stays", async (t) => {
  await setRoster({ members: learners(STUDENTS), host: issuer.replace("localhost", "127.0.0.1") });
  const { main } = await launch(await newPage(t), { user: "teacher", role: "staff" });
  await shows(main, "a host that is not registered");
  assert.deepEqual(await members(), GROUP.studentIds);
});

test("a learner sees only their own page, also if they assist in a forum", async (t) => {
  const page = await newPage(t);
  const { main } = await launch(page, { role: "Community TA" });
  await shows(main, "Learn next");
  await shows(main.locator("h1"), "Your progress");
  await shows(main, STUDENT);
  assert.equal(await main.getByRole("alert").count(), 0);
  await refuses(tokenOf(page), STUDENTS[1], /not for the student/);
});

test("a launch with any fault is refused", async (t) => {
  const page = await newPage(t);
  const now = Math.floor(Date.now() / 1000);
  const faults = [
    [{ exp: now - 5 }, "has expired"],
    [{ exp: null }, "lacks the claim exp"],
    [{ iat: now - 3000 }, "too old"],
    [{ iat: now + 3000 }, "clock"],
    [{ aud: "other" }, "another client"],
    [{ aud: ["client", "other"] }, "another client"],
    [{ azp: "other" }, "another client"],
    [{ iss: "https://other.example" }, "another issuer"],
    [{ nonce: "other" }, "another login"],
    [{ sub: null }, "anonymous"],
    [{ [claim("version")]: "1.2.0" }, "1.3.0"],
    [{ [claim("message_type")]: "LtiDeepLinkingRequest" }, "resource link"],
    [{ [claim("deployment_id")]: "2" }, "deployment"],
    [{ [claim("resource_link")]: null }, "no resource link"],
    [{ [claim("target_link_uri")]: "other" }, "another target"],
    [{ [claim("roles")]: null }, "no roles"],
    [
      {
        [claim("roles")]: ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"],
      },
      "neither an instructor",
    ],
  ].map(([claims, words]) => [{ claims: JSON.stringify(claims) }, words]);
  for (const [wishes, words] of [
    ...faults,
    [{ forged: "key" }, "wrong signature"],
    [{ forged: "none" }, "wrong signature"],
  ]) {
    const { reply, main } = await launch(page, wishes);
    assert.ok([401, 403].includes(reply.status()), words);
    await shows(main, words);
    assert.equal(tokenOf(page), null);
  }
});

test("a launch counts once, and only in the tab that began it", async (t) => {
  const { reply } = await launch(await newPage(t), {});
  const body = reply.request().postData();
  const again = await fetch(`${tool}/launch`, { method: "POST", body });
  assert.equal(again.status, 401);
  assert.match(await again.text(), /used already/);
  await refuses(new URLSearchParams(body).get("state"), STUDENT, /unknown or revoked/);

  const frame = await (await fetch(`${issuer}/frame?user=other&role=student`)).text();
  const login = await (await fetch(unescaped(frame, /src="(.*?)"/))).text();
  const victim = await newPage(t);
  await victim.goto(unescaped(login, /data-next="(.*?)"/));
  await shows(victim.locator("main"), "did not begin in this tab");
});

test("a launch in a window of its own outlasts a reload", async (t) => {
  const page = await newPage(t);
  const frame = await (await fetch(`${issuer}/frame?user=teacher&role=staff`)).text();
  await page.goto(unescaped(frame, /src="(.*?)"/));
  await shows(page.locator("main"), GROUP.studentIds[11]);
  await page.reload();
  await shows(page.locator("main"), GROUP.studentIds[11]);
});

test("a site that is not registered cannot frame a launch or the console", async (t) => {
  const page = await newPage(t);
  const blocked = page.waitForEvent("console", (message) =>
    message.text().includes("frame-ancestors"),
  );
  await page.goto(`${issuer.replace("localhost", "127.0.0.1")}/frame?user=a&role=student`);
  await blocked;
  const policy = async (query) =>
    (await fetch(`${server.url}/${query}`)).headers.get("content-security-policy");
  assert.match(await policy("?lti=other"), /frame-ancestors 'none'$/);
  assert.ok(
    (await policy(`?lti=${encodeURIComponent(courseId)}`)).endsWith(`frame-ancestors ${issuer}`),
  );
});

test("the registration says which claim is the student's id, and ends its sign-ins", async (t) => {
  await register("email");
  const page = await newPage(t);
  await shows((await launch(page, {})).main, "does not send the claim");
  await shows((await launch(page, { email: "Ann@School.example" })).main, "ann@school.example");
  const token = tokenOf(page);
  const [known, unknown] = learners(["1", "2"]);
  await setRoster({ members: [{ ...known, email: "Bo@School.example" }, unknown] });
  await shows((await launch(page, { role: "staff" })).main, "no student id for 1 of the learners");
  assert.deepEqual(await members(), ["bo@school.example"]);
  await server.cogd("platforms", "delete", "--course", courseId, "--platform", "edx");
  await refuses(token, "ann@school.example", /unknown or revoked/);
});

const data = resolve(
  import.meta.dirname,
  "../..",
  process.env.COGD_DATA ?? "../shared/data",
  "forget-se",
);
test("tincan's statements across a kill give the diagnoses of the CSV file", {
  skip: !existsSync(data) && "there is no forget-se in COGD_DATA",
}, async () => {
  const file = join(server.folder, "responses.csv");
  writeFileSync(
    file,
    readFileSync(join(data, "responses.csv"), "utf8").split("\n").slice(0, 10_001).join("\n"),
  );
  const catalogue = [
    "--concepts",
    join(data, "concepts.csv"),
    "--labels",
    join(data, "labels.csv"),
  ];
  for (const course of ["csv", "xapi"]) {
    await server.cogd("courses", "create", "--course", course, "--retrain-automatically", "false");
    await server.cogd("import", "--course", course, ...catalogue);
  }
  await server.cogd("import", "--course", "csv", "--responses", file);
  const sender = runPython("send_statements.py", `${server.url}/xapi/xapi/`, server.token, file);
  const exit = once(sender, "exit");
  for await (const [line] of on(sender.stdout, "data", { close: ["end"] }))
    if (Number.parseInt(line, 10) > 3000) break;
  server.process.kill("SIGKILL");
  await server.exited;
  await server.start();
  assert.deepEqual(await exit, [0, null]);
  const diagnoses = async (courseId) => {
    await server.cogd("train", "--course", courseId, "--wait");
    return (await server.call("DiagnosisService/ListProficiency", { courseId, pageSize: 1000 }))
      .students;
  };
  const expected = await diagnoses("csv");
  assert.ok(expected.length > 10);
  assert.deepEqual(await diagnoses("xapi"), expected);
});
