// Tabs that switch a panel, and tabs that are links.

import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";

interface TabsProps {
  label: string;
  tabs: readonly { value: string; label: ReactNode; content: ReactNode }[];
  value?: string;
  onChange?: (value: string) => void;
  className?: string;
}

export function Tabs({ label, tabs, value, onChange, className = "stack" }: TabsProps) {
  return (
    <Radix.Root className={className} defaultValue={tabs[0]?.value} value={value} onValueChange={onChange}>
      <Radix.List className="tab-list" aria-label={label}>
        {tabs.map((tab) => (
          <Radix.Trigger key={tab.value} value={tab.value}>{tab.label}</Radix.Trigger>
        ))}
      </Radix.List>
      {tabs.map((tab) => (
        <Radix.Content key={tab.value} value={tab.value}>{tab.content}</Radix.Content>
      ))}
    </Radix.Root>
  );
}

interface LinkTabsProps {
  label: string;
  tabs: readonly { href: string; label: ReactNode }[];
  /** The current tab's `href`, where that is not the whole address. */
  current?: string;
}

export function LinkTabs({ label, tabs, current }: LinkTabsProps) {
  const [location] = useLocation();
  return (
    <nav className="tab-list" aria-label={label}>
      {tabs.map(({ href, label }) => (
        <Link key={href} href={href} aria-current={href === (current ?? location) ? "page" : undefined}>{label}</Link>
      ))}
    </nav>
  );
}
