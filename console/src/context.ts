import type { CourseJson } from "proto/course_pb";
import type { JobJson } from "proto/training_pb";
import { type Access, isLimited } from "./access.ts";
import { call } from "./api.ts";
import { ConceptTree } from "./concept_tree.ts";

const RECENT_JOBS = 8;
// Groups, names and the time of day change without a trace in the course.
const MAX_AGE_MS = 30_000;

// What every screen of a course starts from. It follows the server while the screen is open.
export class Context {
  readonly courseId: string;
  readonly access: Access;
  readonly isAdmin: boolean;
  readonly mayWrite: boolean;
  // Aborted when the user leaves the screen.
  readonly signal: AbortSignal;
  course: CourseJson = {};
  leftOutNotice: string | undefined;
  tree = new ConceptTree([]);
  // The newest first.
  jobs: JobJson[] = [];
  #reads = 0;

  constructor(courseId: string, access: Access, signal: AbortSignal) {
    this.courseId = courseId;
    this.access = access;
    this.isAdmin = access.role === "ROLE_ADMIN";
    this.mayWrite = this.isAdmin || access.role === "ROLE_WRITE";
    this.signal = signal;
  }

  get openJob(): JobJson | undefined {
    return this.jobs.findLast((job) => !job.endTime);
  }

  // While this stays the same, a costly view need not be read again.
  readonly stamp = (): string => JSON.stringify([this.course, Math.floor(Date.now() / MAX_AGE_MS)]);

  // The same course, for a part of the screen that ends with `signal`.
  until(signal: AbortSignal): Context {
    return Object.create(this, { signal: { value: AbortSignal.any([this.signal, signal]) } });
  }

  async read(): Promise<void> {
    const { courseId } = this;
    const read = ++this.#reads;
    // The jobs come first, so that one that has ended is never shown without its model.
    const { jobs = [] } = isLimited(this.access)
      ? {}
      : await call("TrainingService/ListJobs", { courseId, pageSize: RECENT_JOBS });
    const { course = {}, leftOutNotice } = await call("CourseService/GetCourse", { courseId });
    const tree =
      course.watermark === this.course.watermark
        ? this.tree
        : new ConceptTree(
            (await call("CourseService/GetConceptTree", { courseId })).concepts ?? [],
          );
    if (read === this.#reads) Object.assign(this, { course, leftOutNotice, tree, jobs });
  }
}
