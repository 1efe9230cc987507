// Calls the public API with Connect's JSON. The types come from the protos and leave no code behind.
import type { MessageJsonType } from "@bufbuild/protobuf";
import type { GenService } from "@bufbuild/protobuf/codegenv2";
import type { CourseService } from "proto/course_pb";
import type { DiagnosisService } from "proto/diagnosis_pb";
import type { ExamService } from "proto/exam_pb";
import type { ExerciseService } from "proto/exercise_pb";
import type { FeedService } from "proto/feed_pb";
import type { GroupService } from "proto/group_pb";
import type { ImportService } from "proto/import_pb";
import type { PlatformService } from "proto/platform_pb";
import type { ResponseService } from "proto/response_pb";
import type { StudentService } from "proto/student_pb";
import type { TokenService } from "proto/token_pb";
import type { TrainingService } from "proto/training_pb";
import { token } from "./session.ts";

type UnaryMethods<Name extends string, Service> =
  Service extends GenService<infer Methods>
    ? {
        [Method in keyof Methods & string as Methods[Method]["methodKind"] extends "unary"
          ? `${Name}/${Capitalize<Method>}`
          : never]: {
          request: MessageJsonType<Methods[Method]["input"]>;
          reply: MessageJsonType<Methods[Method]["output"]>;
        };
      }
    : never;

type Api = UnaryMethods<"CourseService", typeof CourseService> &
  UnaryMethods<"DiagnosisService", typeof DiagnosisService> &
  UnaryMethods<"ExerciseService", typeof ExerciseService> &
  UnaryMethods<"GroupService", typeof GroupService> &
  UnaryMethods<"ImportService", typeof ImportService> &
  UnaryMethods<"ExamService", typeof ExamService> &
  UnaryMethods<"FeedService", typeof FeedService> &
  UnaryMethods<"PlatformService", typeof PlatformService> &
  UnaryMethods<"ResponseService", typeof ResponseService> &
  UnaryMethods<"StudentService", typeof StudentService> &
  UnaryMethods<"TokenService", typeof TokenService> &
  UnaryMethods<"TrainingService", typeof TrainingService>;

// TypeScript lets a variable have fields that a request lacks, but the server refuses them.
type OnlyFieldsOf<Known, Given> = Given extends (infer Item)[]
  ? OnlyFieldsOf<Extract<Known, unknown[]>[number], Item>[]
  : {
      [Field in keyof Given]: Field extends keyof Known
        ? OnlyFieldsOf<NonNullable<Known[Field]>, Given[Field]>
        : never;
    };

const TIMEOUT_MS = 60_000;
// The work of these grows with the course, and a deadline would stop it every time.
const LONG_METHODS =
  /\/(ActivateModel|DeleteCourse|EraseStudent|ImportFile|RegradeExercise|UndoImport)$/;

export class ApiError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

// Whether a write was refused because what it meant to replace had changed.
export const isConflict = (error: unknown): boolean =>
  error instanceof ApiError && error.code === "aborted";

export async function call<Method extends keyof Api, Request extends Api[Method]["request"]>(
  method: Method,
  request: Request & NoInfer<OnlyFieldsOf<Api[Method]["request"], Request>>,
): Promise<Api[Method]["reply"]> {
  const timeout = LONG_METHODS.test(method) ? 30 * TIMEOUT_MS : TIMEOUT_MS;
  const headers = new Headers({
    "Content-Type": "application/json",
    // Behind a proxy without HTTPS, nothing else tells the server that this is its own page.
    "Cogd-Same-Origin": "1",
    "Connect-Protocol-Version": "1",
    "Connect-Timeout-Ms": String(timeout),
  });
  if (token.get()) headers.set("Authorization", `Bearer ${token.get()}`);
  const response = await fetch(`cogd.v1.${method}`, {
    method: "POST",
    headers,
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(timeout + TIMEOUT_MS),
  }).catch(() => {
    throw new ApiError("unavailable", "The server did not answer.");
  });
  // A proxy on the way may reply with a page of its own.
  const reply = await response.json().catch(() => {
    throw new ApiError("unavailable", `The reply (HTTP ${response.status}) is not from cogd.`);
  });
  if (response.ok) return reply;
  if (reply.code === "unauthenticated") dispatchEvent(new Event("unauthenticated"));
  throw new ApiError(reply.code, reply.message);
}

type Page<Item> = [items: Item[] | undefined, nextPageToken: string | undefined];
export type PageReader<Item> = (page: {
  pageToken: string;
  pageSize: number;
}) => Promise<Page<Item>>;

// Reads the start of a list, or without `count` all of it.
export async function readList<Item>(
  readPage: PageReader<Item>,
  count = Infinity,
): Promise<{ items: Item[]; hasMore: boolean }> {
  const items: Item[] = [];
  let pageToken = "";
  do {
    const pageSize = Math.min(1000, count - items.length);
    const [page = [], next = ""] = await readPage({ pageToken, pageSize });
    items.push(...page);
    pageToken = next;
  } while (pageToken && items.length < count);
  return { items, hasMore: pageToken !== "" };
}
