// What lasts as long as the browser's tab. In a frame it needs no third-party cookies.
function kept(key: string) {
  return {
    get: (): string | null => sessionStorage.getItem(key),
    set: (value: string): void => sessionStorage.setItem(key, value),
    forget: (): void => sessionStorage.removeItem(key),
  };
}

export const token = kept("cogd-token");
// What the server had to say about the last launch.
export const launchNotice = kept("cogd-launch-notice");
// Set between a login and its launch.
export const login = (state: string): ReturnType<typeof kept> => kept(`cogd-login-${state}`);

export const isLaunched = (): boolean => new URLSearchParams(location.search).has("lti");
