import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

/** The running server that `npm run dev` gets its data from. */
const target = process.env.DAYBOOK_URL ?? "http://127.0.0.1:3000";

export default defineConfig({
  base: "/admin/",
  plugins: [react()],
  build: { target: ["chrome123", "firefox128", "safari17.5"], assetsInlineLimit: 0, reportCompressedSize: false },
  server: { proxy: { "^/(?!admin(/|$))": { target, changeOrigin: true, headers: { origin: target } } } },
});
