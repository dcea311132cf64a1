// Form controls. Inside a Field, a control takes its label, hint and error from it.

import { ChevronsUpDown, type LucideIcon, Search } from "lucide-react";
import { ToggleGroup } from "radix-ui";
import { type ComponentProps, createContext, type ReactNode, useContext, useId } from "react";

const FieldContext = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

/** The attributes that tie a custom control to the Field around it. */
export const useField = () => useContext(FieldContext);

export function Field({ label, hint, error, children }: { label: ReactNode; hint?: ReactNode; error?: string; children: ReactNode }) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="field">
      <label className="field-label" htmlFor={id}>{label}</label>
      <FieldContext value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": error ? true : undefined }}>
        {children}
      </FieldContext>
      {note && <p id={`${id}-note`} className={error ? "field-error" : "field-hint"}>{note}</p>}
    </div>
  );
}

type Sized<Tag extends "input" | "select"> = Omit<ComponentProps<Tag>, "size"> & { size?: "sm" | "md" };

export function Input({ size, className = "", ...rest }: Sized<"input">) {
  return <input className={`input ${className}`} data-size={size} {...useField()} {...rest} />;
}

export function Textarea({ className = "", ...rest }: ComponentProps<"textarea">) {
  return <textarea className={`input ${className}`} {...useField()} {...rest} />;
}

export function SearchInput({ label, ...rest }: Sized<"input"> & { label: string }) {
  return (
    <div className="adorned search">
      <Search aria-hidden />
      <Input type="search" aria-label={label} placeholder={label} {...rest} />
    </div>
  );
}

/** The platform's own select, which is the best one on a phone. Its children are `<option>`s. */
export function Select({ size, className = "", ...rest }: Sized<"select">) {
  return (
    <div className={`adorned select ${className}`}>
      <select className="input" data-size={size} {...useField()} {...rest} />
      <ChevronsUpDown aria-hidden />
    </div>
  );
}

type ChoiceProps = ComponentProps<"input"> & { label: ReactNode; hint?: ReactNode };

export function Checkbox({ label, hint, ...rest }: ChoiceProps) {
  return (
    <label className="choice">
      <input type="checkbox" {...rest} />
      <span>
        {label}
        {hint && <span className="field-hint">{hint}</span>}
      </span>
    </label>
  );
}

export function Switch(props: ChoiceProps) {
  return <Checkbox role="switch" {...props} />;
}

export interface Option<Value> {
  value: Value;
  label: string;
  hint?: string;
  icon?: LucideIcon;
  disabled?: boolean;
}

interface OneOf<Value> {
  label: string;
  options: readonly Option<Value>[];
  value: Value | undefined;
  onChange: (value: Value) => void;
}

/** One choice among a few that each need a sentence. */
export function RadioCards<Value extends string>({ label, options, value, onChange }: OneOf<Value>) {
  const name = useId();
  return (
    <fieldset>
      <legend className="field-label">{label}</legend>
      <div className="choice-cards">
        {options.map((option) => (
          <Checkbox
            key={option.value}
            type="radio"
            name={name}
            label={<strong>{option.label}</strong>}
            hint={option.hint}
            disabled={option.disabled}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
        ))}
      </div>
    </fieldset>
  );
}

/** One choice among a few short ones. An option with an icon shows only the icon. */
export function Segmented<Value extends string>({ label, options, value, onChange, size }: OneOf<Value> & { size?: "sm" | "md" }) {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      data-size={size}
      aria-label={label}
      value={value ?? ""}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
    >
      {options.map(({ value, label, icon: Icon, disabled }) => (
        <ToggleGroup.Item key={value} value={value} disabled={disabled} aria-label={Icon && label} title={Icon && label}>
          {Icon ? <Icon aria-hidden /> : label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
