import { launchNotice, storage, token } from "./session.ts";

// A launch counts only in the tab that began its login, so that no other site can sign a visitor in
// as somebody else. A frame without storage cannot tell, but only a registered platform can have
// framed it.
function beganHere(key: string): boolean {
  if (!storage) return window !== window.top;
  const began = storage.getItem(key) !== null;
  storage.removeItem(key);
  return began;
}

// Takes the next step from a page of an LTI login or launch. Returns whether the console may open.
export function followLaunch(page: HTMLElement): boolean {
  const { state, next, token: secret, notice = "" } = page.dataset;
  token.forget();
  if (!state || !next) return false;
  const key = `cogd-login-${state}`;
  if (!secret) {
    storage?.setItem(key, "");
    location.replace(next);
    return false;
  }
  if (!beganHere(key)) {
    const fault = "This sign-in did not begin in this tab. Open cogd again from your platform.";
    page.querySelector("p")?.replaceChildren(fault);
    return false;
  }
  token.set(secret);
  launchNotice.set(notice);
  // Loading another page could lose the token, so this one becomes the console.
  history.replaceState(null, "", next);
  page.remove();
  return true;
}
