// Every screen, in Chromium, against a real server.
import { after } from "node:test";
import "./screens/access.js";
import "./screens/accessibility.js";
import "./screens/students.js";
import "./screens/labelling.js";
import "./screens/exercise_text.js";
import "./screens/exercises.js";
import "./screens/reports.js";
import "./screens/course.js";
import "./screens/settings.js";
import "./screens/newcomer.js";
import { browser, server } from "./support/fixture.js";

after(() => Promise.all([browser.close(), server.remove()]));
