// A product's price, picture, variants and stock. Its text is written in the content editor, like any entry's.

import { Package, Plus, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { command, useCan } from "../data";
import { Button, Field, FormDialog, IconButton, Input, Switch, Textarea } from "../kit";
import { MediaPicker, Thumbnail, useFile } from "../media";
import type { Product, ShopListing } from "./model";

const UNLIMITED = -1;
const COUNT = { type: "number", min: 0, step: 1, placeholder: "Unlimited" };

type Row = Partial<Product["variants"][number]> & { key: string | number };

/** Only a count that the user changed is sent, so a sale in the meantime stands. */
function stockChange(typed: string, shown?: number | null): number | undefined {
  if (typed === String(shown ?? "")) return undefined;
  return typed === "" ? UNLIMITED : Number(typed);
}

export function ProductDialog({ shop, product, onClose }: { shop: ShopListing; product?: Product; onClose: () => void }) {
  const can = useCan();
  const [rows, setRows] = useState<Row[]>(product?.variants.map((variant) => ({ ...variant, key: variant.id })) ?? []);
  const [image, setImage] = useState(product?.image);
  const [isPicking, setPicking] = useState(false);
  const { currency } = shop.settings;

  function save(value: (name: string) => string) {
    const variants = rows.map(({ key, id, stock }) => ({ id, name: value(`name-${key}`), price: value(`price-${key}`), stock: stockChange(value(`stock-${key}`), stock) }));
    return command("commerce_set_product", {
      productId: product?.productId,
      title: value("title"),
      price: value("price"),
      stock: rows.length > 0 ? undefined : stockChange(value("stock"), product?.stock),
      variants,
      fields: { image: image ?? null, ...(product ? {} : { description: value("description") }) },
      status: value("onSale") ? "published" : "unpublished",
      baseSeq: product && shop.seq,
    });
  }

  return (
    <FormDialog title={product ? "Edit product" : "New product"} submitLabel="Save" action={save} onClose={onClose}>
      <Field label="Title"><Input name="title" defaultValue={product?.title} required autoComplete="off" /></Field>
      <div className="columns">
        <Field label={`Price in ${currency}`}><Input name="price" defaultValue={product?.price ?? ""} inputMode="decimal" required autoComplete="off" /></Field>
        {rows.length === 0 && <Field label="In stock"><Input name="stock" defaultValue={product?.stock ?? ""} {...COUNT} /></Field>}
      </div>
      {!product && <Field label="Description"><Textarea name="description" rows={3} /></Field>}
      {rows.length > 0 && (
        <div className="variants">
          {["Variant", "Own price", "In stock", ""].map((label) => <span key={label} className="field-label" aria-hidden>{label}</span>)}
          {rows.map(({ key, name, price, stock }, index) => [
            <Input key={`name-${key}`} name={`name-${key}`} aria-label={`Name of variant ${index + 1}`} defaultValue={name} required autoComplete="off" />,
            <Input key={`price-${key}`} name={`price-${key}`} aria-label={`Price of variant ${index + 1}`} defaultValue={price ?? ""} inputMode="decimal" placeholder="Same" autoComplete="off" />,
            <Input key={`stock-${key}`} name={`stock-${key}`} aria-label={`Stock of variant ${index + 1}`} defaultValue={stock ?? ""} {...COUNT} />,
            <IconButton key={`remove-${key}`} icon={X} label={`Remove variant ${index + 1}`} onClick={() => setRows(rows.filter((row) => row.key !== key))} />,
          ])}
        </div>
      )}
      <div className="row wrap">
        <Button icon={Plus} onClick={() => setRows([...rows, { key: Math.random() }])}>Add a variant</Button>
        <div className="row">
          {image && <ProductImage id={image} />}
          {can("media.read") && <Button onClick={() => setPicking(true)}>{image ? "Change picture" : "Choose a picture"}</Button>}
          {image && <IconButton icon={X} label="Remove the picture" onClick={() => setImage(undefined)} />}
        </div>
      </div>
      <Switch name="onSale" label="On sale" hint="Saving then publishes the product, with any other changes to it." defaultChecked={!product || ["published", "changed"].includes(product.status)} />
      {product && can("content.read") && <p className="faint"><Link href={`/content/${shop.collection}/${product.productId}`}>Open it in Content</Link> to write its description, or to delete it.</p>}
      {isPicking && <MediaPicker kind="image" onPick={(file) => setImage(file.id)} onClose={() => setPicking(false)} />}
    </FormDialog>
  );
}

export function ProductImage({ id }: { id?: string | null }) {
  const file = useFile(id);
  return <span className="product-image">{file ? <Thumbnail file={file} /> : <Package aria-hidden />}</span>;
}
