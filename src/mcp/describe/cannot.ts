// What people ask for that this server does not do, so that an assistant says so and does not look for a way round.

/** A question is about a limit if it fits every one of its patterns. */
const LIMITS: { asked: RegExp[]; answer: string }[] = [
  {
    asked: [
      /\b(delete|cancel(?! the drain)|terminate|deprovision|decommission|destroy|disconnect|retire|reject|tear(ing)?\b.*\bdown|teardown|get rid of|stop paying|remove\b(?!.*\b(filter|aggregat|stream|traffic)))\b/,
    ],
    answer:
      "Delete, cancel or reject anything. That is done in the Equinix portal. A filter or a stream's asset can be detached.",
  },
  {
    asked: [/\b(drain|shut|disable|fail ?over|maintenance|traffic off)/, /\b(layer[ -]?2|l2|evpl|epl|evplan|vlans?)\b/],
    answer: "Drain or shut a layer-2 link. Fabric has no switch for one, so move its traffic on your own routers.",
  },
  {
    asked: [
      /\b(console|vpcs?|vnets?|vcn|drg|vifs?|virtual interface|(transit|direct connect|virtual network) gateway|access keys?)\b|\baccept\b.*\b(aws|hosted)\b|\bcreate\b.*\bexpressroute circuit|\bazure portal/,
    ],
    answer:
      "Act in a cloud's console: accept an AWS link, or make a circuit, interface or gateway there. fabric_get_change says what is left to do.",
  },
  {
    asked: [
      /\b(config\w*|ssh|log ?in|reboot|restart|create|deploy|order)\b/,
      /\b(cisco|juniper|arista|fortinet|palo alto|firewall|on[- ]?prem\w*|cpe|network edge|virtual device|(my|our) own)\b/,
    ],
    answer: "Configure your own equipment, or order or change a Network Edge device. Those devices can only be read.",
  },
  {
    asked: [
      /\b(communit(y|ies)|local[- ]?pref\w*|static routes?|route[- ]maps?|as[- ]path filter|blackhole|(deny|block)\b.*(prefix|route|\d\/\d))/,
    ],
    answer:
      "Deny one prefix, or set communities, local preference or static routes. A filter only allows prefixes, and BGP has MED and prepending.",
  },
  {
    asked: [/\b(schedule|tonight|tomorrow|at midnight|at \d+(:\d\d)? ?[ap]m)\b/],
    answer: "Schedule a change. It is sent when a person approves it.",
  },
  {
    asked: [/\b(e-?mail|sms|text) me\b|\b(alerts?|alarms?)\b.*\b(e-?mail|sms)\b|\b(e-?mail|sms) (alert|alarm)/],
    answer:
      "Send alerts by email or SMS. They go to Slack, Teams, PagerDuty, ServiceNow, Splunk, Datadog, Pub/Sub or a webhook.",
  },
  {
    asked: [/\b(invoices?|refund|pay (the|my|our)|tickets?|support case|smart hands|cross[- ]connects?|cabinets?)\b/],
    answer:
      "Handle invoices, support tickets, cross connects or anything else in the data centre. Those are in the Equinix portal.",
  },
  {
    asked: [/\b(add|create|invite|new|rotate|grant)\b.{0,12}\b(users?|roles?|api keys?|projects?)$/],
    answer: "Manage users, roles, projects or API keys. Those are in the Equinix portal.",
  },
  {
    asked: [/\b(packet capture|pcap|tcpdump|netflow|sflow|top talkers)\b/],
    answer: "Capture packets or show flows. Fabric has only each link's totals.",
  },
];

export const ALL_LIMITS = LIMITS.map(({ answer }) => answer);

/** What this server cannot do of what a question asks, if anything. */
export function limitsOn(question: string): string[] | undefined {
  const met = LIMITS.filter(({ asked }) => asked.every((pattern) => pattern.test(question.toLowerCase())));
  return met.length ? met.map(({ answer }) => answer) : undefined;
}
