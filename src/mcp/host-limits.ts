export interface HostLimits {
  /** It cuts a form's message short, and gives no way to read the rest. */
  clipsForms?: boolean;
  /** It declines a link that is not https by itself, without showing it. */
  httpsLinksOnly?: boolean;
}

/** What a host is known not to show, by the name that it gives in the protocol or registers for OAuth. */
export function limitsOf(clientName = ""): HostLimits {
  if (/^claude[ -]code\b/i.test(clientName)) return { clipsForms: true };
  if (/^codex\b/i.test(clientName)) return { clipsForms: true, httpsLinksOnly: true };
  return {};
}
