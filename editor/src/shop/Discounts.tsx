// Discount codes, with how often each has been used.

import { Plus, TicketPercent } from "lucide-react";
import { type ReactNode, useState } from "react";

import { command, useCan, useQuery } from "../data";
import { Button, Card, Chip, type Column, Empty, exactTime, Field, FormDialog, Input, instantOf, Loaded, localTimeOf, SearchInput, Select, Switch, Table } from "../kit";
import { type Discount, money, ON_SHOP, PAGE_SIZE, type ShopListing, usePaging } from "./model";

export function Discounts() {
  const manages = useCan()("commerce.manage");
  const [search, setSearch] = useState("");
  const [dialog, setDialog] = useState<ReactNode>();
  const { cursor, footer } = usePaging(search);
  const list = useQuery("commerce_get_shop", { list: "discounts", query: search.trim() || undefined, limit: PAGE_SIZE, cursor }, ON_SHOP);
  const edit = (discount?: Discount) => list.data && setDialog(<DiscountDialog shop={list.data} discount={discount} onClose={() => setDialog(undefined)} />);

  const columns = (currency: string): Column<Discount>[] => [
    { header: "Code", cell: (discount) => (manages ? <button type="button" className="row-link" onClick={() => edit(discount)}>{discount.code}</button> : discount.code) },
    { header: "Takes off", cell: ({ percent, amount }) => (amount ? money(amount, currency) : `${percent}%`) },
    { header: "Used", wideOnly: true, cell: ({ uses, maxUses }) => (typeof maxUses === "number" ? `${uses} of ${maxUses}` : uses) },
    { header: "Ends", wideOnly: true, cell: ({ endsAt }) => <span className="soft">{endsAt ? exactTime(endsAt) : "Never"}</span> },
    { header: "Status", width: 110, cell: ({ closed }) => <span title={closed ? `It ${closed}.` : undefined}><Chip dot tone={closed ? "neutral" : "success"}>{closed ? "Not valid" : "Valid"}</Chip></span> },
  ];

  return (
    <>
      <div className="toolbar">
        <SearchInput label="Search codes" value={search} onChange={({ target }) => setSearch(target.value)} />
        <div className="row">{manages && <Button variant="primary" icon={Plus} disabled={!list.data} onClick={() => edit()}>New code</Button>}</div>
      </div>
      <Card footer={footer(list.data, "code")}>
        <Loaded query={list}>
          {({ discounts, settings }) =>
            discounts?.length ? <Table label="Discount codes" columns={columns(settings.currency)} rows={discounts} rowKey={({ code }) => code} />
            : <Empty icon={TicketPercent} title={search ? `No code matches “${search}”` : "No discount codes"}>Buyers enter a code in their cart.</Empty>
          }
        </Loaded>
      </Card>
      {dialog}
    </>
  );
}

function DiscountDialog({ shop, discount, onClose }: { shop: ShopListing; discount?: Discount; onClose: () => void }) {
  const { currency } = shop.settings;
  const save = (value: (name: string) => string) =>
    command("commerce_set_discount", {
      code: value("code"),
      [value("unit")]: value("size"),
      startsAt: instantOf(value("startsAt")) ?? "",
      endsAt: instantOf(value("endsAt")) ?? "",
      maxUses: value("maxUses"),
      minSubtotal: value("minSubtotal"),
      disabled: !value("enabled"),
      // A new code that turns out to exist must not replace it.
      baseSeq: discount ? shop.seq : 0,
    });
  return (
    <FormDialog title={discount ? "Edit code" : "New code"} submitLabel="Save" action={save} onClose={onClose}>
      <Field label="Code" hint="Letters, digits, - and _."><Input name="code" defaultValue={discount?.code} readOnly={!!discount} required autoComplete="off" spellCheck={false} /></Field>
      <div className="columns">
        <Field label="Takes off"><Input name="size" defaultValue={discount?.amount ?? discount?.percent ?? ""} inputMode="decimal" required autoComplete="off" /></Field>
        <Field label="Unit">
          <Select name="unit" defaultValue={discount?.amount ? "amount" : "percent"}>
            <option value="percent">Percent</option>
            <option value="amount">{currency}</option>
          </Select>
        </Field>
      </div>
      <div className="columns">
        <Field label="Starts"><Input name="startsAt" type="datetime-local" defaultValue={localTimeOf(discount?.startsAt ?? "")} /></Field>
        <Field label="Ends"><Input name="endsAt" type="datetime-local" defaultValue={localTimeOf(discount?.endsAt ?? "")} /></Field>
      </div>
      <div className="columns">
        <Field label="Most uses"><Input name="maxUses" type="number" min={0} placeholder="Unlimited" defaultValue={discount?.maxUses ?? ""} /></Field>
        <Field label={`Smallest order in ${currency}`}><Input name="minSubtotal" inputMode="decimal" placeholder="Any" defaultValue={discount?.minSubtotal ?? ""} autoComplete="off" /></Field>
      </div>
      <Switch name="enabled" label="Buyers can use it" defaultChecked={!discount?.disabled} />
    </FormDialog>
  );
}
