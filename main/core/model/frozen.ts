/** Read-only at every depth. */
export type Frozen<Value> = { readonly [Key in keyof Value]: Frozen<Value[Key]> };

/** A copy that may be written to. */
export function thaw<Value>(value: Frozen<Value>): Value {
  return structuredClone(value) as Value;
}
