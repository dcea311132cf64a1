// Whether the code view is open, and on what.

import { createStore } from "../../kit/store";

export const codeView = createStore<"html" | "css" | undefined>(undefined);
