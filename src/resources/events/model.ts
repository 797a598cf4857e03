import { projectIdOf } from "../../query/item.ts";
import { textAt } from "../../util/json.ts";

export interface CloudEvent {
  id?: string;
  time: number;
  /** Without `equinix.fabric.`, such as `connection.state.provisioned`. */
  type: string;
  /** What it is about, such as `connections/<uuid>/routingProtocol/<uuid>`. */
  subject: string;
  /** The first two steps of the subject. */
  owner: string;
  projectId?: string;
  severity?: string;
  /** Who did it, if a person or their API key did. */
  user?: string;
  /** Every way in which that person is named. */
  userNames: string[];
  message?: string;
  name?: string;
  state?: string;
}

export function eventOf(row: unknown): CloudEvent {
  const subject = (textAt(row, "subject") ?? "").replace(/^.*?\/v\d+\//, "");
  const auth = (field: string) => textAt(row, "data", "auth", field);
  const isUser = (textAt(row, "authtype") ?? auth("authtype") ?? auth("type"))?.toLowerCase() === "user";
  const names = [auth("email"), auth("name"), textAt(row, "authid") ?? auth("authid") ?? auth("id")];
  const userNames = isUser ? names.filter((name) => name !== undefined) : [];
  return {
    id: textAt(row, "id"),
    time: Date.parse(textAt(row, "time") ?? ""),
    type: (textAt(row, "type") ?? "").replace(/^equinix\.(fabric\.)?/, ""),
    subject,
    owner: subject.split("/", 2).join("/"),
    projectId: projectIdOf(row),
    severity: textAt(row, "severitytext"),
    user: isUser ? (userNames[0] ?? "an unnamed user") : undefined,
    userNames,
    message: textAt(row, "data", "message"),
    name: textAt(row, "data", "resource", "name"),
    state: textAt(row, "data", "resource", "state"),
  };
}

/** Sessions and links going up and down, reminders, alerts, maintenance, pings and refreshes are not changes. */
export function isChange({ type, user }: CloudEvent): boolean {
  if (/[._]status\.|^router_(command|action)\.|maintenance\./.test(type)) return false;
  return user !== undefined || (/\.(state|attribute|attachment_?status)\./.test(type) && !/expir/.test(type));
}

export function isFailure({ type, severity }: CloudEvent): boolean {
  return /^(ERROR|FATAL)/i.test(severity ?? "") || /failed|rejected|not_(de)?provisioned/.test(type);
}
