import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./kit/tokens.css";
import "./kit/base.css";
import "./kit/controls.css";
import "./kit/overlays.css";
import "./kit/display.css";
import "./app/app.css";

import { createRoot } from "react-dom/client";

import { App } from "./app/App";

const container = document.getElementById("app");
if (container) createRoot(container).render(<App />);
