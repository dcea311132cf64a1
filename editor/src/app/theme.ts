// Light or dark, by the user's choice or else the system's.

import { createStore } from "../kit/store";

export type Theme = "system" | "light" | "dark";

const KEY = "daybook.theme";
const stored = () => (localStorage.getItem(KEY) ?? "system") as Theme;
const apply = () => (document.documentElement.dataset.theme = theme.get());

export const theme = createStore(stored());

export function setTheme(chosen: Theme) {
  theme.set(chosen);
  localStorage.setItem(KEY, chosen);
}

apply();
theme.subscribe(apply);
addEventListener("storage", ({ key }) => key === KEY && theme.set(stored()));
