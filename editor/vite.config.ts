import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** The running server that `npm run dev` gets its data from. */
const target = process.env.DAYBOOK_URL ?? "http://127.0.0.1:3000";

/** Puts compressed copies beside each text file, so that the server never has to make them. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir = "dist" }, bundle) {
    for (const file of Object.keys(bundle).filter((name) => /\.(js|css|svg)$/.test(name))) {
      const bytes = readFileSync(join(dir, file));
      writeFileSync(join(dir, `${file}.br`), brotliCompressSync(bytes));
      writeFileSync(join(dir, `${file}.gz`), gzipSync(bytes, { level: 9 }));
    }
  },
};

export default defineConfig({
  base: "/admin/",
  plugins: [react(), precompress],
  build: { target: ["chrome123", "firefox128", "safari17.5"], assetsInlineLimit: 0, reportCompressedSize: false },
  server: { proxy: { "^/(?!admin(/|\\?|$))": { target, changeOrigin: true, headers: { origin: target } } } },
});
