/** Whether a person may use this server. It is asked on every request, so taking a name off the list ends their access. */
export type AllowList = (person: string) => boolean;

export function allowListOf(allowedUsers: readonly string[] = ["*"]): AllowList {
  const allowed = new Set(allowedUsers.map((name) => name.toLowerCase()));
  return (person) => allowed.has("*") || allowed.has(person.toLowerCase());
}
