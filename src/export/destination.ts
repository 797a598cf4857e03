import type { JsonRecord } from "../util/json.ts";

export interface ExportFile {
  /** Whose it is. Absent on stdio. */
  person?: string;
  mediaType: string;
  /** Fabric is read when the first chunk is asked for. */
  chunks: AsyncIterable<string>;
  /** Call it after the last chunk, since the name says whether the answer is whole. No two files get the same. */
  name(): string;
}

/** Keeps all of a file or none of it, and gives the fields of the result that say where it is. */
export type Destination = (file: ExportFile) => Promise<JsonRecord>;
