// The code view's place beneath the canvas. Its editor is loaded when it is first opened.

import { lazy } from "react";

import { useStore } from "../../kit/store";
import { codeView } from "./open";

const CodeView = lazy(() => import("./CodeView"));

export function CodeDrawer() {
  const language = useStore(codeView);
  return language && <CodeView language={language} />;
}
