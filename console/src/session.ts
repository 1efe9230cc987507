// A browser that blocks third-party cookies may give a frame no storage either.
function tabStorage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

export const storage = tabStorage();

// A value that lasts as long as the browser's tab, or without storage, as long as the page.
function kept(key: string) {
  let value = storage?.getItem(key) ?? null;
  return {
    get: (): string | null => value,
    set(text: string): void {
      value = text;
      storage?.setItem(key, text);
    },
    forget(): void {
      value = null;
      storage?.removeItem(key);
    },
  };
}

export const token = kept("cogd-token");
// What the server had to say about the last launch.
export const launchNotice = kept("cogd-launch-notice");

export const isLaunched = (): boolean => new URLSearchParams(location.search).has("lti");

const editor = kept("cogd-editor");

// Tells this tab from those of other editors.
export function editorId(): string {
  if (!editor.get()) editor.set(crypto.getRandomValues(new Uint32Array(3)).join("-"));
  return editor.get() ?? "";
}
