// The Ctrl+K palette: the open views' commands, then every screen and page, then what a search finds.

import { Command } from "cmdk";
import { FileText, LogOut, Monitor, Moon, Search, Sun } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";

import { useCan, useQuery } from "../data";
import { signOut } from "../data/session";
import { Kbd, Modal, ModalTitle, toastError } from "../kit";
import { offeredCommands, type PaletteCommand, paletteIsOpen } from "./commands";
import { useFound } from "./found";
import { useNavigation } from "./routes";
import { setTheme } from "./theme";

const SHOWN_PER_GROUP = 12;

const GENERAL: PaletteCommand[] = [
  { group: "General", label: "Use the light theme", icon: Sun, run: () => setTheme("light") },
  { group: "General", label: "Use the dark theme", icon: Moon, run: () => setTheme("dark") },
  { group: "General", label: "Use the system's theme", icon: Monitor, run: () => setTheme("system") },
  { group: "General", label: "Sign out", icon: LogOut, run: () => void signOut().catch(toastError) },
];

export function Palette() {
  const [, navigate] = useLocation();
  const [search, setSearch] = useState("");
  const [offered] = useState(offeredCommands);
  const documents = useQuery("site_list_documents", useCan()("site.read") ? {} : null).data?.documents ?? [];
  const close = () => paletteIsOpen.set(false);

  const commands: (PaletteCommand & { id?: string })[] = [
    ...offered,
    ...useNavigation().map(({ path, label, icon }) => ({ group: "Go to", label, icon, run: () => navigate(path) })),
    ...documents
      .filter(({ kind, status }) => ["page", "template", "component"].includes(kind) && status !== "deleted")
      .map(({ id, title, kind }) => ({ id, group: "Open in the editor", label: title, detail: kind, icon: FileText, run: () => navigate(`/pages/${id}`) })),
    ...GENERAL,
  ];
  const words = search.toLowerCase().split(/\s+/);
  const startsWithSearch = ({ label }: PaletteCommand) => Number(label.toLowerCase().startsWith(search.toLowerCase()));
  const matching = commands
    .map((command, index) => ({ ...command, value: String(index) }))
    .filter(({ label, detail }) => words.every((word) => `${label} ${detail ?? ""}`.toLowerCase().includes(word)))
    .sort((a, b) => startsWithSearch(b) - startsWithSearch(a));
  // These come last, so nothing moves under the user's hand when they arrive.
  const searched = useFound(search, new Set(matching.flatMap(({ id }) => id ?? [])));
  const found = [...matching, ...searched.commands.map((command, index) => ({ ...command, value: `found ${index}` }))];

  return (
    <Modal className="dialog palette" size="md" onClose={close}>
      <ModalTitle className="visually-hidden">Search and commands</ModalTitle>
      <Command label="Search and commands" shouldFilter={false} vimBindings={false} loop>
        <div className="palette-search">
          <Search aria-hidden />
          <Command.Input placeholder="Search or run a command…" value={search} onValueChange={setSearch} />
          <Kbd keys="Esc" />
        </div>
        <Command.List>
          {[...Map.groupBy(found, ({ group }) => group ?? "Here")].map(([group, members]) => (
            <Command.Group key={group} heading={group}>
              {members.slice(0, SHOWN_PER_GROUP).map(({ value, label, detail, icon: Icon, shortcut, run }) => (
                <Command.Item key={value} value={value} className="menu-item" onSelect={() => { close(); setTimeout(run); }}>
                  {Icon && <Icon aria-hidden />}
                  <span className="truncate">{label}</span>
                  <span className="grow truncate faint">{detail}</span>
                  {shortcut && <Kbd keys={shortcut} />}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        {found.length === 0 && <p className="palette-empty" role="status">{searched.isSearching ? "Searching…" : `Nothing matches “${search}”.`}</p>}
      </Command>
    </Modal>
  );
}
