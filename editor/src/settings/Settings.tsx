// Settings, one tab for each topic. A new topic is one more line in TABS.

import { type ComponentType, lazy, Suspense } from "react";
import { Redirect, useLocation } from "wouter";

import { Screen } from "../app";
import { type Capability, useCan } from "../data";
import { LinkTabs, Loading } from "../kit";

const TABS: { href: string; label: string; needs: Capability[]; content: ComponentType }[] = [
  { href: "/settings", label: "General", needs: ["settings.read", "settings.write"], content: lazy(() => import("./General")) },
  { href: "/settings/redirects", label: "Redirects", needs: ["site.read"], content: lazy(() => import("./Redirects")) },
  { href: "/settings/integrations", label: "Integrations", needs: ["integrations.manage"], content: lazy(() => import("../integrations/Integrations")) },
  { href: "/settings/webhooks", label: "Webhooks", needs: ["integrations.manage"], content: lazy(() => import("../integrations/Webhooks")) },
];

export default function Settings() {
  const [path] = useLocation();
  const can = useCan();
  const tabs = TABS.filter(({ needs }) => can(...needs));
  const tab = tabs.find(({ href }) => href === path);
  if (!tab) return <Redirect to={tabs[0]?.href ?? "/"} replace />;
  return (
    <Screen title="Settings" description="How the site presents itself, and the services that it talks to." width="narrow">
      <LinkTabs label="Settings" tabs={tabs} />
      <Suspense fallback={<Loading />}><tab.content /></Suspense>
    </Screen>
  );
}
