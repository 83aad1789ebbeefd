/** Collects the conditions of a WHERE clause with their values. */
export class Conditions {
  readonly values: unknown[] = [];
  private readonly parts: string[] = [];

  /** Skipped when a value is `undefined`, so optional filters need no `if`. */
  add(sql: string, ...values: unknown[]): this {
    if (values.includes(undefined)) return this;
    this.parts.push(`(${sql})`);
    this.values.push(...values);
    return this;
  }

  get sql(): string {
    return this.parts.join(' AND ') || 'TRUE';
  }
}
