// Downloads the entries that a list shows.

import { Download, FileJson, Sheet } from "lucide-react";

import { Button, download, Menu, MenuItem } from "../../kit";
import type { Listing } from "./view";

export function ExportMenu({ listing, disabled }: { listing: Listing; disabled?: boolean }) {
  function exportAs(format: "csv" | "json") {
    const { collection, where, status, sort } = listing;
    const query = new URLSearchParams({ format, where: JSON.stringify(where ?? {}), status: status ?? "", sort: sort ?? "" });
    download(`/api/v1/export/${encodeURIComponent(collection)}?${query}`);
  }

  return (
    <Menu trigger={<Button icon={Download} disabled={disabled}>Export</Button>}>
      <MenuItem icon={Sheet} onSelect={() => exportAs("csv")}>CSV, for a spreadsheet</MenuItem>
      <MenuItem icon={FileJson} onSelect={() => exportAs("json")}>JSON</MenuItem>
    </Menu>
  );
}
