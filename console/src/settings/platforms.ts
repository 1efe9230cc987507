import type {
  Platform_StudentKeyJson,
  PlatformJson,
  SkippedStatements_CauseJson,
  SkippedStatementsJson,
} from "proto/platform_pb";
import { ApiError, call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, dateAndTime } from "../format.ts";
import { ask, askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import { type Field, linesOf, type Values } from "../ui/fields.ts";
import { Live } from "../ui/live.ts";
import { table } from "../ui/table.ts";
import { button, card, command, emptyState, muted } from "../ui/widgets.ts";

const CAUSES: Record<SkippedStatements_CauseJson, string> = {
  CAUSE_UNSPECIFIED: "",
  CAUSE_NO_ANSWER: "No graded answer",
  CAUSE_TOTAL: "The total of several questions",
  CAUSE_NO_SCORE: "No score",
  CAUSE_BLANK: "Left blank",
  CAUSE_INVALID: "Faulty",
  CAUSE_CONFLICTING: "The id of another answer",
};

const ownAddress = (): string => new URL(".", location.href).href.replace(/\/$/, "");

function fieldsOf(platform: PlatformJson): Field[] {
  const address = (name: "issuer" | "authUrl" | "keysUrl", label: string): Field => ({
    name,
    label,
    value: platform[name],
    required: true,
  });
  const keys: Field["options"] = [
    ["STUDENT_KEY_SUB", "The platform's own id of the user"],
    ["STUDENT_KEY_EMAIL", "The email address"],
    ["STUDENT_KEY_SOURCEDID", "The id in the institution's records"],
  ];
  return [
    ...(platform.platformId
      ? []
      : [
          {
            name: "platformId",
            label: "Short name",
            required: true,
            hint: "Letters, digits and hyphens.",
          },
        ]),
    address("issuer", "Issuer (platform id)"),
    { name: "clientId", label: "Client id", value: platform.clientId, required: true },
    {
      name: "deploymentIds",
      label: "Deployment ids",
      value: platform.deploymentIds?.join(", "),
      required: true,
      hint: "With commas between them.",
    },
    address("authUrl", "Authentication address"),
    address("keysUrl", "Public keys' address"),
    {
      name: "tokenUrl",
      label: "Access token address",
      value: platform.tokenUrl,
      hint: "With it, cogd reads each class's roster.",
    },
    {
      name: "toolUrl",
      label: "This console's address",
      value: platform.toolUrl ?? ownAddress(),
      required: true,
    },
    {
      name: "studentKey",
      label: "A student's id is",
      options: keys,
      value: platform.studentKey,
      hint: "It must be what the answers have.",
    },
  ];
}

async function register(courseId: string, earlier: PlatformJson, values: Values): Promise<Child> {
  const platformId = earlier.platformId ?? values.platformId;
  const { platforms = [] } = await call("PlatformService/GetPlatforms", { courseId });
  if (
    JSON.stringify(platforms.find((each) => each.platformId === platformId) ?? {}) !==
    JSON.stringify(earlier)
  ) {
    throw earlier.platformId
      ? new ApiError("aborted", "This platform has changed meanwhile.")
      : new ApiError("already_exists", "The course has such a platform.");
  }
  const platform: PlatformJson = {
    ...earlier,
    ...values,
    deploymentIds: linesOf(values.deploymentIds, /,/),
    studentKey: values.studentKey as Platform_StudentKeyJson,
  };
  const {
    loginUrl = "",
    launchUrl = "",
    keysUrl = "",
  } = await call("PlatformService/UpdatePlatform", { courseId, platform });
  const addresses = {
    "Login address": loginUrl,
    "Tool and redirection address": launchUrl,
    "Public keys": keysUrl,
  };
  return [
    h("p", {}, "Enter these in the platform."),
    Object.entries(addresses).map(([name, url]) => h("div", {}, name, command(url))),
  ];
}

function registrationsCard({ courseId, access }: Context, platforms: PlatformJson[]): Child {
  // The server will call a platform's addresses, so it takes them only from an admin of every course.
  const mayRegister = !access.courseIds;
  const edit = (title: string, platform: PlatformJson) => (): void =>
    ask({ title, fields: fieldsOf(platform), verb: "Save" }, (values) =>
      register(courseId, platform, values),
    );
  const buttons = (platform: PlatformJson): Child => {
    const { platformId } = platform;
    const question = {
      title: `Delete ${platformId}?`,
      text: "Its users are signed out. Its groups stay.",
      verb: "Delete",
      isHardToUndo: true,
    };
    return h(
      "div",
      { class: "buttons" },
      askingButton(
        "Delete",
        question,
        () => call("PlatformService/DeletePlatform", { courseId, platformId }),
        { name: `Delete ${platformId}` },
      ),
      mayRegister &&
        button("Edit", edit("Edit the platform", platform), { name: `Edit ${platformId}` }),
    );
  };
  const controls =
    mayRegister &&
    button("Register a platform", edit("Register a platform", {}), { primary: true });
  return card(
    {
      title: "Sign-in by LTI",
      subtitle: "A launch from a platform opens a teacher's class, or a student's own page.",
      controls,
    },
    platforms.length === 0
      ? emptyState(
          "No platforms",
          mayRegister
            ? "Register one with what its settings for LTI 1.3 show."
            : "An admin of all courses can register one.",
        )
      : table("Platforms", platforms, [
          {
            title: "Platform",
            loose: true,
            cell: ({ platformId, issuer }) => [platformId, muted(issuer)],
          },
          { title: "Action", numeric: true, cell: buttons },
        ]),
  );
}

function statementsCard(courseId: string, skipped: SkippedStatementsJson[]): Child {
  return card(
    {
      title: "Answers by xAPI",
      subtitle: "Give the platform this endpoint, and as its password a token that may write.",
    },
    command(`${ownAddress()}/xapi/${encodeURIComponent(courseId)}/`),
    skipped.length > 0 &&
      table("Statements that gave no answer", skipped, [
        {
          title: "Skipped because",
          loose: true,
          cell: ({ cause = "CAUSE_UNSPECIFIED", examples = [] }) => [
            CAUSES[cause],
            examples.map((each) => muted(each)),
          ],
        },
        { title: "Statements", numeric: true, cell: (each) => count(each.count) },
        { title: "Last", numeric: true, minor: true, cell: (each) => dateAndTime(each.lastTime) },
      ]),
  );
}

export function platformsCard(context: Context): Child {
  const { courseId } = context;
  return new Live(context.signal, {
    load: () =>
      Promise.all([
        call("PlatformService/GetPlatforms", { courseId }),
        call("PlatformService/GetSkippedStatements", { courseId }),
      ]),
    draw: ([{ platforms = [] }, { skipped = [] }]) => [
      registrationsCard(context, platforms),
      statementsCard(courseId, skipped),
    ],
  }).element;
}
