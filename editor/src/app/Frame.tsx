// The navigation around every screen: a sidebar, which on a phone slides in from a top bar.

import { ArrowUpRight, ChevronsUpDown, LogOut, Menu as MenuIcon, Monitor, Moon, Search, Sun, UserRound } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";

import { useSession } from "../data";
import { signOut } from "../data/session";
import { Avatar, Button, Kbd, Menu, MenuItem, MenuSeparator, Modal, ModalTitle, toastError } from "../kit";
import { openPalette } from "./commands";
import { Logo } from "./Logo";
import { useNavigation } from "./routes";
import { SaveStatus } from "./SaveStatus";
import { setTheme } from "./theme";

export function Frame({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  const [drawerIsOpen, setDrawerOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const section = path.split("/")[1];
  useEffect(() => {
    setDrawerOpen(false);
    main.current?.scrollTo(0, 0);
  }, [section]);

  return (
    <div className="frame">
      <Button className="skip-link" onClick={() => main.current?.focus()}>Skip to content</Button>
      <header className="top-bar">
        <Button className="icon-button" variant="ghost" icon={MenuIcon} aria-label="Menu" onClick={() => setDrawerOpen(true)} />
        <strong className="grow truncate">{useSession().site.name}</strong>
        <SaveStatus />
        <Button className="icon-button" variant="ghost" icon={Search} aria-label="Search" onClick={openPalette} />
      </header>
      <Sidebar />
      {drawerIsOpen && (
        <Modal className="drawer" onClose={() => setDrawerOpen(false)}>
          <ModalTitle className="visually-hidden">Menu</ModalTitle>
          <Sidebar onLeave={() => setDrawerOpen(false)} />
        </Modal>
      )}
      <div className="sheet">
        <main ref={main} tabIndex={-1}>{children}</main>
      </div>
    </div>
  );
}

const reveal = (link: HTMLElement | null) => void link?.scrollIntoView({ block: "nearest" });

function Sidebar({ onLeave }: { onLeave?: () => void }) {
  const [path, navigate] = useLocation();
  const { user, site } = useSession();
  const groups = Map.groupBy(useNavigation(), ({ group }) => group);
  const isCurrent = (link: string) => path === link || path.startsWith(`${link}/`);
  const account = (
    <button type="button" className="sidebar-item grow" aria-label={`Account: ${user.name}`}>
      <Avatar name={user.name} size={22} />
      <span className="truncate">{user.name}</span>
      <ChevronsUpDown aria-hidden />
    </button>
  );

  return (
    <nav className="sidebar" aria-label="Main">
      <a className="sidebar-item sidebar-site" href={site.url} target="_blank" rel="noreferrer" title="Open the live site">
        <Logo size={22} />
        <span className="grow truncate">{site.name}</span>
        <ArrowUpRight aria-hidden />
      </a>
      <button type="button" className="sidebar-item sidebar-search" onClick={openPalette}>
        <Search aria-hidden />
        <span className="grow">Search</span>
        <Kbd keys="Mod+K" />
      </button>
      <div className="sidebar-links">
        {[...groups].map(([group, links]) => (
          <div key={group ?? ""} role="group" aria-label={group}>
            {group && <p className="sidebar-group" aria-hidden>{group}</p>}
            {links.map(({ path, label, icon: Icon }) => (
              <Link key={path} href={path} className="sidebar-item" onClick={onLeave} ref={isCurrent(path) ? reveal : undefined} aria-current={isCurrent(path) ? "page" : undefined}>
                <Icon aria-hidden />
                {label}
              </Link>
            ))}
          </div>
        ))}
      </div>
      <div className="row">
        <Menu trigger={account} align="start" side="top">
          <MenuItem icon={UserRound} onSelect={() => navigate("/account")}>Your account</MenuItem>
          <MenuSeparator />
          <MenuItem icon={Sun} onSelect={() => setTheme("light")}>Light theme</MenuItem>
          <MenuItem icon={Moon} onSelect={() => setTheme("dark")}>Dark theme</MenuItem>
          <MenuItem icon={Monitor} onSelect={() => setTheme("system")}>System theme</MenuItem>
          <MenuSeparator />
          <MenuItem icon={LogOut} onSelect={() => void signOut().catch(toastError)}>Sign out</MenuItem>
        </Menu>
        <SaveStatus />
      </div>
    </nav>
  );
}
