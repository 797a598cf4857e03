import type { Db } from "../store/database.ts";

/** Someone who has signed in. `person` is their Equinix user name, or their issuer and subject at a company's provider. */
export interface Person {
  person: string;
  /** The address that their company's provider last vouched for. It can change, so nothing is stored under it. */
  address?: string | null;
}

/** What to call someone on a page or in a listing. */
export const nameOf = ({ person, address }: Person) => address ?? person;

export async function recordAddress(db: Db, person: string, address: string | null): Promise<void> {
  await db
    .insertInto("people")
    .values({ person, address })
    .onConflict((conflict) => conflict.column("person").doUpdateSet({ address }))
    .execute();
}

export async function addressesByPerson(db: Db): Promise<Map<string, string | null>> {
  const people = await db.selectFrom("people").selectAll().execute();
  return new Map(people.map(({ person, address }) => [person, address]));
}
