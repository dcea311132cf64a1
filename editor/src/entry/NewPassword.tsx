import { Field, Input } from "../kit";

export function NewPassword({ label }: { label: string }) {
  return (
    <Field label={label} hint="A few unrelated words make a good one.">
      <Input name="password" type="password" autoComplete="new-password" required />
    </Field>
  );
}
