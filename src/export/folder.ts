import { randomUUID } from "node:crypto";
import { type FileHandle, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Failure, messageOf } from "../util/failure.ts";
import type { Destination } from "./destination.ts";

function unwritable(folder: string, error: unknown): Failure {
  return new Failure("export_failed", `No file was made in ${folder}: ${messageOf(error)}`, {
    next: "Make room there, or set EQUINIX_MCP_EXPORT_DIR to a folder that can be written to.",
  });
}

/** Files that only their owner can read. Each gets its name once all of it is on the disk. */
export function folderDestination(folder: string): Destination {
  return async ({ chunks, name }) => {
    const draft = join(folder, `.${randomUUID()}.unfinished`);
    let file: FileHandle | undefined;
    try {
      // Before Fabric is read, so that a folder that cannot be written to is reported at once.
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(draft, "", { flag: "wx" });
      // Reading can take minutes, and a server that is stopped meanwhile should leave nothing behind.
      await rm(draft);
      for await (const chunk of chunks) {
        file ??= await open(draft, "wx", 0o600);
        await file.writeFile(chunk);
      }
      await file?.sync();
      await file?.close();
      const path = resolve(folder, name());
      await rename(draft, path);
      return { path };
    } catch (error) {
      if (file) await file.close().finally(() => rm(draft, { force: true }));
      throw error instanceof Error && "syscall" in error ? unwritable(folder, error) : error;
    }
  };
}
