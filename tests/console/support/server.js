import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { eventually } from "./browser.js";

// Settings meant for a real installation must not reach the tests' servers.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^COGD_(?!POSTGRES_BIN)/.test(name)),
);

// A real `cogd serve` on its embedded Postgres, with the cogd on PATH.
export class Server {
  folder = mkdtempSync(join(tmpdir(), "cogd-console-"));
  url = "http://127.0.0.1:0";

  constructor(...flags) {
    this.flags = flags;
    chmodSync(this.folder, 0o755); // Under root, Postgres runs as nobody.
    process.on("exit", () => this.process?.kill());
  }

  // A restart keeps the HTTP port, so that an open page finds the server again.
  async start() {
    const ports = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
    const words = ["serve", ...ports, "--http-listen", new URL(this.url).host, ...this.flags];
    this.process = spawn("cogd", words, {
      cwd: this.folder,
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.exited = once(this.process, "exit");
    let log = "";
    this.process.stderr.on("data", (text) => {
      log += text;
    });
    while (!/listening on \S+\s/.test(log)) {
      assert.equal(this.process.exitCode ?? this.process.signalCode, null, log);
      await sleep(20);
    }
    this.url = log.match(/HTTP at (\S+)/)[1];
    this.address = log.match(/listening on (\S+)/)[1];
    return this;
  }

  async stop() {
    this.process.kill();
    await this.exited;
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  async bytesOf(...words) {
    const settings = { COGD_SERVER: this.address, ...(this.token && { COGD_TOKEN: this.token }) };
    const options = { cwd: this.folder, env: { ...env, ...settings }, encoding: "buffer" };
    return (await promisify(execFile)("cogd", words, options)).stdout;
  }

  async cogd(...words) {
    return `${await this.bytesOf(...words)}`.trim();
  }

  async sql(statement) {
    const [, , , port, socketFolder] = readFileSync(
      globSync(`${this.folder}/**/postmaster.pid`)[0],
      "utf8",
    ).split("\n");
    await promisify(execFile)("psql", [
      "-h",
      socketFolder,
      "-p",
      port,
      "-U",
      "cogd",
      "-d",
      "postgres",
      "-c",
      statement,
    ]);
  }

  // Returns once the server knows the token.
  async createToken(role, ...scope) {
    const words = ["--role", role, ...(scope.length ? scope : ["--all-courses"])];
    const token = await this.cogd("tokens", "create", ...words);
    await eventually(() => this.call("CourseService/GetAccess", {}, token));
    return token;
  }

  async call(method, request, token = this.token) {
    const response = await fetch(`${this.url}/cogd.v1.${method}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
      body: JSON.stringify(request),
    });
    const reply = await response.json();
    assert.ok(response.ok, `${method}: ${reply.message}`);
    return reply;
  }

  // The exercise's given and ruled-out concepts.
  async labelsOf(courseId, exerciseId) {
    const request = { courseId, exerciseIds: [exerciseId] };
    const [exercise] = (await this.call("ExerciseService/BatchGetExercises", request)).exercises;
    const given = (exercise.concepts ?? []).filter(({ source }) => source === "SOURCE_GIVEN");
    return {
      labels: given.map(({ conceptId }) => conceptId).sort(),
      ruledOut: exercise.ruledOutConceptIds ?? [],
    };
  }
}
