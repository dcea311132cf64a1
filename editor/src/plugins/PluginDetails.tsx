// One plugin: its status, settings, grant and log, and switching it on and off.

import { Pause, Play, ScrollText, SearchX, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";

import { Screen } from "../app";
import { command, touchesAccess, useQuery } from "../data";
import { Button, Card, Checkbox, Empty, FormDialog, LinkButton, Loaded, Notice, Time, toastError } from "../kit";
import { FileButton } from "../media/DropZone";
import { Grant } from "./Approval";
import { PluginSettings } from "./PluginSettings";
import { type Plugin, PluginStatus } from "./PluginStatus";

export function PluginDetails({ id, onFiles }: { id: string; onFiles: (files: File[]) => void }) {
  const [, navigate] = useLocation();
  const [asking, setAsking] = useState<"enable" | "remove">();
  const listing = useQuery("plugin_list", { name: id }, { on: touchesAccess, everyMs: 2_000 });
  const plugin = listing.data?.plugins[0];
  if (!plugin) {
    return <Loaded query={listing}>{() => <Empty icon={SearchX} title="There is no such plugin" action={<LinkButton href="/plugins">All plugins</LinkButton>} />}</Loaded>;
  }
  const { name, description, version, status, owner, lastUsedAt, lastError, settings, log } = plugin;
  const isOn = status === "enabled" || status === "needsSettings";
  const close = () => setAsking(undefined);
  return (
    <Screen
      title={name}
      description={description}
      heading={<span className="row"><Link href="/plugins" className="crumb">Plugins</Link><span className="truncate">{name}</span></span>}
      actions={
        <>
          <Button icon={Trash2} onClick={() => setAsking("remove")}>Remove</Button>
          <FileButton accept=".zip" onFiles={onFiles}>Update</FileButton>
          {isOn ? (
            <Button icon={Pause} onClick={() => void command("plugin_disable", { name: id }).catch(toastError)}>Disable</Button>
          ) : (
            <Button icon={Play} variant="primary" onClick={() => setAsking("enable")}>Enable</Button>
          )}
        </>
      }
    >
      {status === "suspended" && <Notice tone="warning">The account of {owner}, who approved it, is disabled. Enable it to take it over.</Notice>}
      {lastError && (
        <Notice tone={status === "stopped" ? "danger" : "warning"}>
          <strong>Last error, <Time at={lastError.at} /></strong>
          <p className="plugin-message">{lastError.message}</p>
        </Notice>
      )}
      <dl className="card figures">
        <div><dt>Status</dt><dd><PluginStatus status={status} /></dd></div>
        <div><dt>Version</dt><dd>{version}</dd></div>
        <div><dt>Last logged call</dt><dd>{lastUsedAt ? <Time at={lastUsedAt} /> : "None"}</dd></div>
        <div><dt>Follows changes</dt><dd>{plugin.followsEvents ? "Yes" : "No"}</dd></div>
      </dl>
      {settings && settings.length > 0 && <PluginSettings key={JSON.stringify(settings)} id={id} settings={settings} />}
      <Card padded title="Access" description={`Approved by ${owner}. It can never do more than they can.`}>
        <Grant {...plugin} />
      </Card>
      <Card title="Log" actions={<LinkButton size="sm" href={`/history?connector=${id}`}>Its changes</LinkButton>}>
        <Lines log={log} />
      </Card>
      {asking === "enable" && (
        <FormDialog
          title={`Enable “${name}”?`}
          description="It runs with the access that it asked for, and you answer for it."
          submitLabel="Enable"
          action={(value) => command("plugin_enable", { name: id, skipMissed: !value("catchUp") })}
          onClose={close}
        >
          {plugin.followsEvents && <Checkbox name="catchUp" label="Catch up on the changes that it missed" defaultChecked />}
        </FormDialog>
      )}
      {asking === "remove" && (
        <FormDialog
          danger
          title={`Remove “${name}”?`}
          description="Its settings, storage and log go with it. What it has changed on the site stays."
          submitLabel="Remove"
          action={() => command("plugin_remove", { name: id }).then(() => navigate("/plugins"))}
          onClose={close}
        />
      )}
    </Screen>
  );
}

function Lines({ log }: Pick<Plugin, "log">) {
  if (!log) return <Empty icon={ScrollText} title="Not for you to read">Its log and settings are for those who hold all of its access.</Empty>;
  if (log.length === 0) return <Empty icon={ScrollText} title="Nothing yet">What it prints, and any error, shows here.</Empty>;
  return (
    <ol className="list plugin-log">
      {log.map(({ at, level, message }) => (
        <li key={at + message}>
          <span className="plugin-level" data-level={level}>{level}</span>
          <code className="plugin-message grow">{message}</code>
          <span className="faint"><Time at={at} /></span>
        </li>
      ))}
    </ol>
  );
}
