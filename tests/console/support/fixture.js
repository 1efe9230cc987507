// One browser and one server with a trained course, which the tests of the screens share.
import { launchChromium, openConsole } from "./browser.js";
import { createCourse, marked } from "./course.js";
import { Server } from "./server.js";

export const browser = await launchChromium();
export const server = await new Server("--require-tokens").start();
export const courseId = marked("course");
export const tokens = {};
for (const role of ["read", "write", "admin"]) tokens[role] = await server.createToken(role);
server.token = tokens.admin;
await createCourse(server, courseId);
await server.cogd("train", "--course", courseId, "--wait");

export const open = (test, path, { role = "admin", ...options } = {}) =>
  openConsole(test, browser, server, { path, token: tokens[role], ...options });

export const call = (method, request) => server.call(method, { courseId, ...request });

export const percent = (share = 0) => `${Math.round(100 * share)}%`;
