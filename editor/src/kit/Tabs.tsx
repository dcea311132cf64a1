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

export function LinkTabs({ label, tabs }: { label: string; tabs: readonly { href: string; label: ReactNode }[] }) {
  const [location] = useLocation();
  return (
    <nav className="tab-list" aria-label={label}>
      {tabs.map(({ href, label }) => (
        <Link key={href} href={href} aria-current={href === location ? "page" : undefined}>{label}</Link>
      ))}
    </nav>
  );
}
