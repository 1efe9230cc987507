// Calls a server through Connect's own client, in JSON and in binary.
// Usage: node connect_client.js URL DESCRIPTOR_SET, where the server has the trained course "c".
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";

const [baseUrl, descriptorPath] = process.argv.slice(2);
const registry = createFileRegistry(
  fromBinary(FileDescriptorSetSchema, readFileSync(descriptorPath)),
);

const diagnoses = [];
for (const useBinaryFormat of [false, true]) {
  const transport = createConnectTransport({ baseUrl, useBinaryFormat, defaultTimeoutMs: 60_000 });
  const diagnosis = createClient(registry.getService("cogd.v1.DiagnosisService"), transport);
  const training = createClient(registry.getService("cogd.v1.TrainingService"), transport);

  const reply = await diagnosis.diagnose({
    courseId: "c",
    answers: [{ exerciseId: "exercise-01", score: 1 }],
  });
  assert.equal(reply.modelVersion, 1n);
  diagnoses.push(reply);

  await assert.rejects(diagnosis.diagnose({ courseId: "none" }), { code: Code.NotFound });
  await assert.rejects(diagnosis.diagnose({}), (error) => {
    const [detail] = error.findDetails(registry.getMessage("google.rpc.BadRequest"));
    return error.code === Code.InvalidArgument && detail.fieldViolations[0].field === "course_id";
  });
  const stream = training.watchJob({ courseId: "c", jobId: 1n });
  await assert.rejects(stream[Symbol.asyncIterator]().next(), {
    code: Code.Unimplemented,
    rawMessage: /only over gRPC/,
  });
}
assert.deepEqual(diagnoses[0], diagnoses[1]);
