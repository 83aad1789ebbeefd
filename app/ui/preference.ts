import { useSyncExternalStore } from 'react';

export interface Preference {
  use(): string;
  set(value: string): void;
}

/** A choice that this browser remembers, and that its other tabs follow. */
export function createPreference(key: string, fallback: string): Preference {
  const listeners = new Set<() => void>();
  // A browser that refuses storage still keeps the choice until the page closes.
  let unsaved: string | undefined;

  function read(): string {
    try {
      return unsaved ?? localStorage.getItem(key) ?? fallback;
    } catch {
      return fallback;
    }
  }
  function subscribe(listener: () => void): () => void {
    listeners.add(listener);
    addEventListener('storage', listener);
    return () => {
      listeners.delete(listener);
      removeEventListener('storage', listener);
    };
  }
  return {
    use: () => useSyncExternalStore(subscribe, read, () => fallback),
    set(value) {
      try {
        localStorage.setItem(key, value);
      } catch {
        unsaved = value;
      }
      for (const listener of listeners) listener();
    },
  };
}
