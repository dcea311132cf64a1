// A field for a few lines, saved when the user leaves it.

import type { ComponentProps } from "react";

import { Textarea } from "../../kit";
import { type Save, useTyped } from "./typed";

interface TextBoxProps extends Omit<ComponentProps<"textarea">, "value" | "onChange"> {
  value: string;
  onSave: Save;
  /** Hears of the text, and of nothing if the user takes it back. */
  onPreview?: (text?: string) => void;
}

export function TextBox({ value, onSave, onPreview, ...rest }: TextBoxProps) {
  const typed = useTyped(value, onSave);
  return (
    <Textarea
      className="text-area"
      value={typed.text}
      onChange={({ target }) => {
        typed.type(target.value);
        onPreview?.(target.value);
      }}
      onBlur={typed.commit}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing) return;
        if (event.key === "Escape") {
          typed.cancel();
          onPreview?.();
        } else if (event.key === "Enter" && !event.shiftKey) {
          event.preventDefault();
          typed.commit();
        }
      }}
      {...rest}
    />
  );
}
