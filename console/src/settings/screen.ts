import type { Context } from "../context.ts";
import { courseLink } from "../routes.ts";
import type { Child } from "../ui/dom.ts";
import { heading, segments, tab } from "../ui/widgets.ts";
import { conceptsCard } from "./concepts.ts";
import { generalCard } from "./general.ts";
import { groupsCard } from "./groups.ts";
import { platformsCard } from "./platforms.ts";
import { prerequisitesCard } from "./prerequisites.ts";
import { tokensCard } from "./tokens.ts";

type Part = [title: string, draw: (context: Context) => Child];

const FOR_ALL: Part[] = [
  ["General", generalCard],
  ["Concepts", conceptsCard],
  ["Prerequisites", prerequisitesCard],
  ["Groups", groupsCard],
];
const FOR_ADMINS: Part[] = [
  ["Tokens", tokensCard],
  ["Platforms", platformsCard],
];

export function settingsScreen(context: Context, part: string | undefined): Child {
  const parts = context.isAdmin ? [...FOR_ALL, ...FOR_ADMINS] : FOR_ALL;
  const [current, draw] = parts.find(([title]) => title.toLowerCase() === part) ?? [
    "General",
    generalCard,
  ];
  const tabs = parts.map(([title]) =>
    tab(title, courseLink(context.courseId, "settings", title.toLowerCase()), title === current),
  );
  return [heading("Settings", undefined, segments("Settings", tabs)), draw(context)];
}
