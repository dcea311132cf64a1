// The audit: what every connector and person did, and proof that the record is whole.

import "./audit.css";

import { Compass, Lock } from "lucide-react";
import { useParams } from "wouter";

import { Screen } from "../app";
import { useCan } from "../data";
import { Empty, LinkTabs } from "../kit";
import { Chain } from "./Chain";
import { Erase } from "./Erase";
import { Events } from "./Events";

const VIEWS = [
  { href: "/audit", label: "Connector calls", needs: "audit.read", content: <Events key="connectors" stream="ai.mcp_connector" /> },
  { href: "/audit/log", label: "Whole log", needs: "audit.read", content: <Events key="all" stream="all" /> },
  { href: "/audit/chain", label: "Integrity", needs: "audit.read", content: <Chain /> },
  { href: "/audit/erase", label: "Erasure", needs: "audit.erase", content: <Erase /> },
] as const;

export default function Audit() {
  const { view: name } = useParams();
  const can = useCan();
  const tabs = VIEWS.filter(({ needs }) => can(needs));
  const view = name ? VIEWS.find(({ href }) => href === `/audit/${name}`) : tabs[0];
  return (
    <Screen title="Audit" description="Every call and every change, in a log that cannot be rewritten unnoticed.">
      <LinkTabs label="Audit" tabs={tabs} current={view?.href} />
      {!view ? <Empty icon={Compass} title="There is nothing at this address" /> : can(view.needs) ? view.content : <Empty icon={Lock} title="Your role cannot open this" />}
    </Screen>
  );
}
