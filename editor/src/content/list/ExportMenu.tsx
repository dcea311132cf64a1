// Downloads the entries that a list shows.

import { Download, FileJson, Sheet } from "lucide-react";

import { Button, Menu, MenuItem } from "../../kit";
import type { Listing } from "./view";

export function ExportMenu({ listing, disabled }: { listing: Listing; disabled?: boolean }) {
  function download(format: "csv" | "json") {
    const { collection, where, status, sort } = listing;
    const query = new URLSearchParams({ format, where: JSON.stringify(where ?? {}), status: status ?? "", sort: sort ?? "" });
    Object.assign(document.createElement("a"), { href: `/api/v1/export/${encodeURIComponent(collection)}?${query}`, download: "" }).click();
  }

  return (
    <Menu trigger={<Button icon={Download} disabled={disabled}>Export</Button>}>
      <MenuItem icon={Sheet} onSelect={() => download("csv")}>CSV, for a spreadsheet</MenuItem>
      <MenuItem icon={FileJson} onSelect={() => download("json")}>JSON</MenuItem>
    </Menu>
  );
}
