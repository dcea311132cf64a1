// Redirects: those made by hand, and those that publishing made when an address changed.

import { CornerUpRight, Globe, Pencil, Plus, SearchX, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { StatusChip } from "../app";
import { command, type ToolOutput, useCan, useQuery } from "../data";
import { Button, Card, type Column, Empty, Field, FormDialog, Input, Loaded, MenuItem, plural, RowMenu, SearchInput, Select, Table } from "../kit";
import { openPublish } from "../publish/open";

type Redirect = ToolOutput<"redirect_list">["redirects"][number];

const SHOWN = 200;
const CODES = { 301: "Permanent", 302: "Temporary", 307: "Temporary, keeps the method", 308: "Permanent, keeps the method" };

export default function Redirects() {
  const can = useCan();
  const list = useQuery("redirect_list", {});
  const [search, setSearch] = useState("");
  const [dialog, setDialog] = useState<ReactNode>();
  const onClose = () => setDialog(undefined);
  const edit = (redirect?: Redirect) => setDialog(<RedirectDialog redirect={redirect} baseSeq={list.data?.seq} onClose={onClose} />);
  const remove = ({ from }: Redirect) =>
    setDialog(
      <FormDialog danger title={`Remove the redirect from ${from}?`} description="It stops at once." submitLabel="Remove" action={() => command("redirect_set", { from, remove: true })} onClose={onClose} />,
    );
  const all = list.data?.redirects ?? [];
  const rows = all.filter(({ from, to }) => `${from} ${to ?? ""}`.toLowerCase().includes(search.trim().toLowerCase()));
  const documentIds = all.filter(({ state }) => state !== "published").map(({ id }) => id);

  const columns: Column<Redirect>[] = [
    { header: "From", cell: ({ from }) => <code title={from}>{from}</code> },
    { header: "To", cell: ({ to }) => (to ? <code title={to}>{to}</code> : <span className="faint">A page that is offline</span>) },
    { header: "Kind", width: 100, wideOnly: true, cell: ({ automatic, status }) => <span className="soft">{automatic ? "Automatic" : status}</span> },
    { header: "Status", width: 106, cell: ({ state }) => <StatusChip status={state} /> },
    {
      header: "Actions",
      quiet: true,
      width: 48,
      cell: (redirect) =>
        can("pages.edit") && (
          <RowMenu label={`Actions for ${redirect.from}`}>
            <MenuItem icon={Pencil} onSelect={() => edit(redirect)}>Edit…</MenuItem>
            {(redirect.state === "draft" || can("pages.publish")) && <MenuItem danger icon={Trash2} onSelect={() => remove(redirect)}>Remove…</MenuItem>}
          </RowMenu>
        ),
    },
  ];

  return (
    <>
      <div className="toolbar">
        <SearchInput label="Search redirects" value={search} onChange={({ target }) => setSearch(target.value)} />
        <div className="row">
          {documentIds.length > 0 && can("pages.publish") && (
            <Button icon={Globe} onClick={() => openPublish(documentIds)}>Publish {plural(documentIds.length, "change")}</Button>
          )}
          {can("pages.edit") && <Button variant="primary" icon={Plus} onClick={() => edit()}>New redirect</Button>}
        </div>
      </div>
      <Card footer={rows.length > SHOWN && <span className="grow faint">The first {SHOWN} of {rows.length.toLocaleString()}. Search to find the others.</span>}>
        <Loaded query={list}>
          {() => {
            if (rows.length > 0) return <Table label="Redirects" columns={columns} rows={rows.slice(0, SHOWN)} rowKey={({ id }) => id} />;
            if (all.length > 0) return <Empty icon={SearchX} title={`No redirect matches “${search}”`} />;
            return <Empty icon={CornerUpRight} title="No redirects">When you publish a page at a new address, Daybook adds one by itself.</Empty>;
          }}
        </Loaded>
      </Card>
      {dialog}
    </>
  );
}

function RedirectDialog({ redirect, baseSeq, onClose }: { redirect?: Redirect; baseSeq?: number; onClose: () => void }) {
  return (
    <FormDialog
      title={redirect ? "Edit redirect" : "New redirect"}
      submitLabel="Save"
      action={(value) => command("redirect_set", { from: value("from"), to: value("to"), status: Number(value("status")), baseSeq })}
      onClose={onClose}
    >
      <Field label="From" hint="A path. /old/* takes everything beneath it.">
        <Input name="from" defaultValue={redirect?.from} readOnly={!!redirect} placeholder="/old-address" required autoComplete="off" spellCheck={false} />
      </Field>
      <Field label="To" hint="A path or a full URL. /new/* keeps the rest of the path.">
        <Input name="to" defaultValue={redirect?.to ?? ""} placeholder="/new-address" required autoComplete="off" spellCheck={false} />
      </Field>
      <Field label="Kind">
        <Select name="status" defaultValue={redirect?.status}>
          {Object.entries(CODES).map(([code, words]) => <option key={code} value={code}>{words} ({code})</option>)}
        </Select>
      </Field>
    </FormDialog>
  );
}
