// Dialogs. One is open for as long as it is rendered, so its state starts afresh each time.

import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";

import { Button } from "./Button";
import { useSubmit } from "./Form";
import { ErrorNotice } from "./states";

interface ModalProps {
  onClose?: () => void;
  className?: string;
  size?: "sm" | "md" | "lg";
  /** A stray click beside it does not close it. */
  sticky?: boolean;
  /** It may open while the user types, so no button takes the focus: the next space would press it. */
  interrupts?: boolean;
  children: ReactNode;
}

function focusDialog(event: Event) {
  event.preventDefault();
  (event.currentTarget as HTMLElement).focus();
}

/** The bare surface, which traps the focus and gives it back. It needs a ModalTitle. */
export function Modal({ onClose, className = "dialog", size, sticky, interrupts, children }: ModalProps) {
  const [opener] = useState(() => {
    // A menu item is gone by the time the dialog closes; its menu's button is not.
    const menuButton = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    return menuButton ? document.getElementById(menuButton) : document.activeElement;
  });
  const giveFocusBack = () => document.activeElement === document.body && opener instanceof HTMLElement && opener.focus();
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim">
          <Radix.Content
            className={className}
            data-size={size}
            aria-describedby={undefined}
            onInteractOutside={(event) => sticky && event.preventDefault()}
            onOpenAutoFocus={interrupts ? focusDialog : undefined}
            onCloseAutoFocus={giveFocusBack}
          >
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const ModalTitle = Radix.Title;

interface DialogProps extends Omit<ModalProps, "children"> {
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
  onSubmit?: ReturnType<typeof useSubmit>["onSubmit"];
}

/** Without `onClose` it can only be left through its own buttons. */
export function Dialog({ title, description, footer, children, onSubmit, ...modal }: DialogProps) {
  const content = (
    <>
      <div className="dialog-body stack">{children}</div>
      {footer && <div className="dialog-footer">{footer}</div>}
    </>
  );
  return (
    <Modal {...modal}>
      <div className="dialog-header">
        <ModalTitle>{title}</ModalTitle>
        {description && <p>{description}</p>}
      </div>
      {onSubmit ? <form onSubmit={onSubmit}>{content}</form> : content}
      {modal.onClose && (
        <Button className="icon-button dialog-close" variant="ghost" size="sm" icon={X} aria-label="Close" onClick={modal.onClose} />
      )}
    </Modal>
  );
}

interface FormDialogProps extends Omit<DialogProps, "footer" | "onSubmit"> {
  submitLabel: string;
  danger?: boolean;
  action: Parameters<typeof useSubmit>[0];
  onClose: () => void;
}

/** A form, or with no children a confirmation. It closes when `action` succeeds and shows why when it fails. */
export function FormDialog({ submitLabel, danger, action, children, ...dialog }: FormDialogProps) {
  const { onSubmit, busy, error } = useSubmit((values, form) => action(values, form).then(dialog.onClose));
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy}>{submitLabel}</Button>
    </>
  );
  return (
    <Dialog sticky {...dialog} onSubmit={onSubmit} footer={footer}>
      {children}
      <ErrorNotice error={error} />
    </Dialog>
  );
}
