/** Whether a person may use this server. It is asked on every request, so taking a name off the list ends their access. */
export type Admits = (person: string) => boolean;

export function admitting(allowedUsers: readonly string[] = ["*"]): Admits {
  const allowed = new Set(allowedUsers.map((name) => name.toLowerCase()));
  return (person) => allowed.has("*") || allowed.has(person.toLowerCase());
}
