// The shop, with a tab for each of its parts.

import "./shop.css";

import { ExternalLink } from "lucide-react";
import { Redirect, useLocation } from "wouter";

import { Screen } from "../app";
import { useQuery, useSession } from "../data";
import { LinkButton, LinkTabs } from "../kit";
import { Discounts } from "./Discounts";
import { ON_SHOP } from "./model";
import { Orders } from "./Orders";
import { Products } from "./Products";
import { ShopSettings } from "./ShopSettings";

const TABS = [
  { href: "/shop", label: "Products", content: Products },
  { href: "/shop/orders", label: "Orders", content: Orders },
  { href: "/shop/discounts", label: "Discounts", content: Discounts },
  { href: "/shop/settings", label: "Settings", content: ShopSettings },
];

export default function Shop() {
  const [path] = useLocation();
  const { site } = useSession();
  const exists = useQuery("commerce_get_shop", { limit: 1 }, ON_SHOP).data?.collection;
  const tab = TABS.find(({ href }) => href === path);
  if (!tab) return <Redirect to="/shop" replace />;
  return (
    <Screen title="Shop" description="What you sell, and what visitors have ordered." actions={exists && <LinkButton external icon={ExternalLink} href={new URL("/_shop", site.url).href}>View the shop</LinkButton>}>
      <LinkTabs label="Shop" tabs={TABS} />
      <tab.content />
    </Screen>
  );
}
