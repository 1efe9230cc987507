// A gradebook as a teacher keeps one, and the way from an empty server to its diagnosis.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { answer, buttonOf, cardOf, linkOf, shows } from "./browser.js";
import { seeded } from "./random.js";

const TRAINING_MS = 300_000;

// Everybody does well at the first three questions, and the first four pupils fail the others.
export function writeGradebook(folder) {
  const random = seeded(5);
  const rows = Array.from({ length: 24 }, (_, pupil) => {
    const marks = [1, 4, 3, 1, 4, 3].map((full, question) =>
      pupil < 4 && question > 2 ? 0 : full - Number(random() < 0.15),
    );
    const total = marks.reduce((sum, mark) => sum + mark);
    return [
      pupil + 1,
      "Pupil",
      `<b>${pupil + 1}</b>`,
      ...marks.with(0, pupil === 9 ? "ill" : marks[0]),
      total,
    ].join(";");
  });
  const path = join(folder, "7b.csv");
  writeFileSync(
    path,
    [
      "\uFEFFWeek 3;;",
      "Student ID;First name;Last name;Q1;Q2 /4;Q3;Q4;Q5 /4;Q6;Total",
      ...rows,
    ].join("\r\n"),
  );
  return path;
}

export async function createCourseAndChoose(page, courseId, path) {
  await buttonOf(page, "New course").click();
  await answer(page, "Create", { Name: courseId });
  await page.getByLabel("File", { exact: true }).setInputFiles(path);
}

export async function importWithConcepts(page, verb) {
  const concepts = {
    Q1: "Sums",
    "Q2 /4": "sums",
    Q3: "Sums",
    Q4: "Ratios",
    "Q5 /4": "Ratios",
    Q6: "Ratios",
  };
  for (const [exercise, name] of Object.entries(concepts))
    await page.getByLabel(exercise, { exact: true }).fill(name);
  await buttonOf(page, verb).click();
  await linkOf(page, "See the diagnosis").click({ timeout: TRAINING_MS });
  await shows(cardOf(page, "Teach together"), "Ratios");
}
