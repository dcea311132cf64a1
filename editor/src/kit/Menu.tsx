// Menus and popovers.

import { Ellipsis, type LucideIcon } from "lucide-react";
import { ContextMenu as Context, DropdownMenu as Dropdown, Popover as RadixPopover } from "radix-ui";
import { createContext, type ReactElement, type ReactNode, useContext } from "react";

import { Button } from "./Button";
import { Kbd } from "./Tooltip";

/** The same items serve both kinds of menu. */
const Parts = createContext<typeof Dropdown | typeof Context>(Dropdown);

interface Anchored {
  trigger: ReactElement;
  align?: "start" | "center" | "end";
  side?: "top" | "right" | "bottom" | "left";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", side, children }: Anchored) {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{trigger}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="popup" align={align} side={side} sideOffset={4} collisionPadding={8}>
          <Parts value={Dropdown}>{children}</Parts>
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

/** The "…" at the end of a row. */
export function RowMenu({ label, children }: { label: string; children: ReactNode }) {
  return <Menu trigger={<Button className="icon-button" variant="ghost" size="sm" icon={Ellipsis} aria-label={label} />}>{children}</Menu>;
}

export function ContextMenu({ trigger, children }: Pick<Anchored, "trigger" | "children">) {
  return (
    <Context.Root modal={false}>
      <Context.Trigger asChild>{trigger}</Context.Trigger>
      <Context.Portal>
        <Context.Content className="popup" collisionPadding={8}>
          <Parts value={Context}>{children}</Parts>
        </Context.Content>
      </Context.Portal>
    </Context.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  shortcut?: string;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, shortcut, danger, children, ...rest }: MenuItemProps) {
  const { Item } = useContext(Parts);
  return (
    <Item className="menu-item" data-danger={danger || undefined} {...rest}>
      {Icon && <Icon aria-hidden />}
      <span className="grow">{children}</span>
      {shortcut && <Kbd keys={shortcut} />}
    </Item>
  );
}

export function MenuSeparator() {
  const { Separator } = useContext(Parts);
  return <Separator className="menu-separator" />;
}

type PopoverProps = Anchored & { label: string; open?: boolean; onOpenChange?: (open: boolean) => void };

export function Popover({ trigger, label, align = "start", side, children, ...root }: PopoverProps) {
  return (
    <RadixPopover.Root {...root}>
      <RadixPopover.Trigger asChild>{trigger}</RadixPopover.Trigger>
      <RadixPopover.Portal>
        <RadixPopover.Content className="popup popover" aria-label={label} align={align} side={side} sideOffset={6} collisionPadding={8}>
          {children}
        </RadixPopover.Content>
      </RadixPopover.Portal>
    </RadixPopover.Root>
  );
}
