import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts and authenticates stored values with keys drawn from the server's secret. */
export class Sealer {
  readonly #secret: string;
  readonly #key: Buffer;

  constructor(secret: string) {
    this.#secret = secret;
    this.#key = this.keyFor("sealing");
  }

  /** A 32-byte key for one purpose, unrelated to the key for any other. */
  keyFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync("sha256", this.#secret, "equinix-fabric-mcp", purpose, 32));
  }

  /** `owner` names the row that the value belongs to, so that it cannot be moved to another. */
  seal(value: unknown, owner: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#key, nonce).setAAD(Buffer.from(owner));
    const encrypted = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString("base64url");
  }

  /** Gives `undefined` for a value that was altered, moved, or sealed with another secret. */
  open<T>(sealed: string, owner: string): T | undefined {
    try {
      const bytes = Buffer.from(sealed, "base64url");
      const decipher = createDecipheriv("aes-256-gcm", this.#key, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return JSON.parse(
        Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString(),
      );
    } catch {
      return undefined;
    }
  }
}
