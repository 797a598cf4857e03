/** The part of JSON Schema that the catalogue uses. An object with `properties` takes no others. */
export interface Schema {
  /** A name in the catalogue. */
  ref?: string;
  anyOf?: Schema[];
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  enum?: (string | number | boolean)[];
  /** Values that Equinix documents without ruling out others, such as filter properties. */
  known?: string[];
  format?: "date-time";
  pattern?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
}

export interface RequestSchemas {
  query?: Schema;
  body?: Schema;
  /** For a read: the fields of what it returns, or of each row. */
  returns?: string[];
}
