// What the shop sells, and how much of each is left.

import { Package, Plus, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";

import { StatusChip } from "../app";
import { useCan, useQuery } from "../data";
import { Button, Card, Chip, type Column, Empty, Loaded, plural, SearchInput, Table } from "../kit";
import { money, ON_SHOP, PAGE_SIZE, type Product, usePaging } from "./model";
import { ProductDialog, ProductImage } from "./ProductDialog";

export function Products() {
  const manages = useCan()("commerce.manage");
  const [search, setSearch] = useState("");
  const [dialog, setDialog] = useState<ReactNode>();
  const { cursor, footer } = usePaging(search);
  const list = useQuery("commerce_get_shop", { query: search.trim() || undefined, limit: PAGE_SIZE, cursor }, ON_SHOP);
  const edit = (product?: Product) => list.data && setDialog(<ProductDialog shop={list.data} product={product} onClose={() => setDialog(undefined)} />);
  const add = manages && <Button variant="primary" icon={Plus} disabled={!list.data} onClick={() => edit()}>New product</Button>;

  const columns = (currency: string): Column<Product>[] => [
    {
      header: "Product",
      cell: (product) => (
        <span className="row">
          <ProductImage id={product.image} />
          {manages ? <button type="button" className="row-link truncate" onClick={() => edit(product)}>{product.title}</button> : <span className="truncate">{product.title}</span>}
          {product.variants.length > 0 && <span className="faint wide-only">{plural(product.variants.length, "variant")}</span>}
        </span>
      ),
    },
    {
      header: "Price",
      width: "22%",
      cell: ({ price, livePrice }) => <>{price && money(price, currency)} {livePrice && <span className="faint wide-only">live: {money(livePrice, currency)}</span>}</>,
    },
    { header: "Stock", width: 96, cell: (product) => <Stock product={product} /> },
    { header: "Status", width: 120, wideOnly: true, cell: ({ status }) => <StatusChip status={status} /> },
  ];

  return (
    <>
      <div className="toolbar">
        <SearchInput label="Search products" value={search} onChange={({ target }) => setSearch(target.value)} />
        <div className="row">{add}</div>
      </div>
      <Card footer={footer(list.data, "product")}>
        <Loaded query={list}>
          {({ products, settings }) => {
            if (products?.length) return <Table label="Products" columns={columns(settings.currency)} rows={products} rowKey={({ productId }) => productId} />;
            if (search) return <Empty icon={SearchX} title={`No product matches “${search}”`} />;
            return <Empty icon={Package} title="Nothing is for sale yet">A product gets a page with a cart and a checkout. Prices are in {settings.currency}, which you can change under Settings.</Empty>;
          }}
        </Loaded>
      </Card>
      {dialog}
    </>
  );
}

function Stock({ product }: { product: Product }) {
  const counts = (product.variants.length > 0 ? product.variants : [product]).map(({ stock }) => stock ?? Infinity);
  const left = counts.reduce((sum, count) => sum + count, 0);
  if (left === 0) return <Chip tone="danger">Sold out</Chip>;
  return left === Infinity ? <span className="faint">Unlimited</span> : left.toLocaleString();
}
