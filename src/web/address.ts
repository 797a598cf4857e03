import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";

/** Some load balancers write the client's port too, as `192.0.2.1:5000` or `[2001:db8::1]:5000`. */
const withoutPort = (address: string) => address.replace(/^(?:([\d.]+)|\[(.*)\]):\d+$/, "$1$2");

/** Gives the address that a request counts against: the nearest one that is not a proxy of the operator's. */
export function addressReader(trustedProxies: readonly string[]): (request: IncomingMessage) => string {
  const ranges = trustedProxies.map((range) =>
    ipaddr.parseCIDR(range.includes("/") ? range : `${range}/${range.includes(":") ? 128 : 32}`),
  );
  return ({ headers, socket }) => {
    const forwarded = String(headers["x-forwarded-for"] ?? "").split(",");
    let address = ipaddr.process(socket.remoteAddress ?? "0.0.0.0");
    // Each proxy appends the address that it saw. Whatever stands further left is the client's own claim.
    while (ranges.some((range) => range[0].kind() === address.kind() && address.match(range))) {
      const earlier = withoutPort(forwarded.pop()?.trim() ?? "");
      if (!ipaddr.isValid(earlier)) break;
      address = ipaddr.process(earlier);
    }
    // One IPv6 subscriber has a whole /64.
    return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(":") : address.toString();
  };
}
