import { isLaunched, token } from "./session.ts";
import { type Child, h } from "./ui/dom.ts";
import { command, emptyState, notice } from "./ui/widgets.ts";

export function signInScreen(wasRefused: boolean, proceed: () => void): Child {
  if (isLaunched())
    return emptyState("Your sign-in has ended", "Open cogd again from your platform.");
  const input = h("input", {
    type: "password",
    autocomplete: "off",
    required: true,
    // What an HTTP header can carry.
    pattern: "\\s*[!-~]+\\s*",
    title: "A token has no spaces or accents.",
  });
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    token.set(input.value.trim());
    proceed();
  };
  return h(
    "form",
    { class: "card sign-in", onsubmit },
    h("h1", {}, "This server needs a token"),
    wasRefused &&
      notice(
        "bad",
        "That token is unknown or revoked, or has expired. Check it, or ask for a new one.",
      ),
    h("label", {}, "Token", input),
    h("button", { class: "button primary" }, "Sign in"),
    h(
      "p",
      { class: "muted" },
      "The token stays in this tab. An admin makes one under Settings. Whoever runs the server makes the first, in the folder and with the --data-dir or --database-url of cogd serve:",
    ),
    command("cogd tokens create --role admin --all-courses"),
  );
}
