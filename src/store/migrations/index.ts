import type { Db } from "../database.ts";
import { createAuthTables } from "./auth.ts";
import { createBrokerTables } from "./broker.ts";
import { addCompanySignIn } from "./company-sign-in.ts";
import { createExportTables } from "./exports.ts";
import { createPriceTable } from "./prices.ts";
import { createQuestionTable } from "./questions.ts";

/** The format version is the length of this list. A released migration never changes: add one at the end. */
export const MIGRATIONS: ((db: Db) => Promise<void>)[] = [
  createBrokerTables,
  createAuthTables,
  createPriceTable,
  addCompanySignIn,
  createQuestionTable,
  createExportTables,
];
