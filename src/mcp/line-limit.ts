import { Transform } from "node:stream";
import type { RequestId } from "@modelcontextprotocol/server";

export const LONGEST_LINE_BYTES = 10 * 1024 * 1024;
const EDGE_BYTES = 1024;
const NEWLINE = 0x0a;

const ID = String.raw`"id"\s*:\s*(?:(-?\d+)|"([^"\\]*)")`;
const SHORT_MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const ID_BEFORE_PARAMS = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_MEMBER}\s*,\s*)*${ID}`);
const ID_AFTER_PARAMS = new RegExp(String.raw`,\s*${ID}(?:\s*,\s*${SHORT_MEMBER})*\s*\}\s*$`);

/** A request's id, read from the two ends of its line. Without it the client would wait until it timed out. */
function requestIdOf(head: string, tail: string): RequestId | undefined {
  // A response also has an id, but it is one of ours.
  if (!/"method"\s*:/.test(head + tail)) return undefined;
  const [, number, text] = ID_BEFORE_PARAMS.exec(head) ?? ID_AFTER_PARAMS.exec(tail) ?? [];
  return number === undefined ? text : Number(number);
}

/** Passes whole lines on, and drops each that is too long. The SDK's transport would close on such a line. */
export function limitLines(onDropped: (bytes: number, id: RequestId | undefined) => void): Transform {
  let pieces: Buffer[] = [];
  let bytes = 0;

  function add(piece: Buffer): void {
    pieces.push(piece);
    bytes += piece.length;
    if (bytes <= LONGEST_LINE_BYTES) return;
    const line = Buffer.concat(pieces);
    pieces = [line.subarray(0, EDGE_BYTES), line.subarray(-EDGE_BYTES)];
  }

  function endLine(output: Transform): void {
    if (bytes <= LONGEST_LINE_BYTES) output.push(Buffer.concat(pieces));
    else onDropped(bytes, requestIdOf(String(pieces[0]), String(pieces[1])));
    pieces = [];
    bytes = 0;
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      let rest = chunk;
      for (let end = rest.indexOf(NEWLINE); end !== -1; end = rest.indexOf(NEWLINE)) {
        add(rest.subarray(0, end + 1));
        endLine(this);
        rest = rest.subarray(end + 1);
      }
      if (rest.length) add(rest);
      done();
    },
  });
}
