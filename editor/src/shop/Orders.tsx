// The orders, newest first.

import { CircleAlert, Download, Receipt, SearchX } from "lucide-react";
import { Link } from "wouter";

import { useQuery } from "../data";
import { Card, type Column, Empty, LinkButton, Loaded, SearchInput, Select, Table, Time } from "../kit";
import { useUrlState } from "../kit/url-state";
import { money, ON_SHOP, type Order, OrderChip, PAGE_SIZE, STATUSES, usePaging } from "./model";

const COLUMNS: Column<Order>[] = [
  { header: "Order", width: 72, cell: ({ id, number }) => <Link href={`/shop/orders/${id}`} className="row-link">{number}</Link> },
  { header: "Customer", cell: ({ name, email }) => name ?? email ?? <span className="faint">Erased</span> },
  { header: "Items", wideOnly: true, cell: ({ items }) => <span className="soft">{items.map(({ quantity, title }) => `${quantity} × ${title}`).join(", ")}</span> },
  { header: "Placed", width: 130, wideOnly: true, cell: ({ placedAt }) => <span className="soft"><Time at={placedAt} /></span> },
  { header: "Total", width: 110, wideOnly: true, cell: ({ total, currency }) => money(total, currency) },
  {
    header: "Status",
    width: 118,
    cell: ({ status, problem }) => <span className="row"><OrderChip status={status} />{problem && <CircleAlert className="order-problem" role="img" aria-label="Needs a look" />}</span>,
  },
];

export function Orders() {
  const [state, change] = useUrlState();
  const [email, chosen] = [state.get("email") ?? "", state.get("status") ?? ""];
  const status = Object.hasOwn(STATUSES, chosen) ? (chosen as Order["status"]) : undefined;
  const { cursor, footer } = usePaging(`${chosen} ${email}`);
  const list = useQuery("commerce_list_orders", { status, email: email.trim() || undefined, limit: PAGE_SIZE, cursor }, ON_SHOP);
  const collection = useQuery("commerce_get_shop", { limit: 1 }, ON_SHOP).data?.ordersCollection;
  return (
    <>
      <div className="toolbar">
        <SearchInput label="Search by email" value={email} onChange={({ target }) => change({ email: target.value })} />
        <div className="row">
          <Select aria-label="Status" value={status ?? ""} onChange={({ target }) => change({ status: target.value })}>
            <option value="">Any status</option>
            {Object.entries(STATUSES).map(([value, [label]]) => <option key={value} value={value}>{label}</option>)}
          </Select>
          {collection && <LinkButton external download icon={Download} href={`/api/v1/export/${collection}?format=csv`}>Export all</LinkButton>}
        </div>
      </div>
      <Card footer={footer(list.data, "order")}>
        <Loaded query={list}>
          {({ orders }) => {
            if (orders.length > 0) return <Table label="Orders" columns={COLUMNS} rows={orders} rowKey={({ id }) => id} />;
            return email || status ? <Empty icon={SearchX} title="No order matches" /> : <Empty icon={Receipt} title="No orders yet">They appear here as they come in.</Empty>;
          }}
        </Loaded>
      </Card>
    </>
  );
}
