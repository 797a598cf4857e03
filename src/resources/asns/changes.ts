import * as field from "../../change/fields.ts";
import { rawCreate, rawUpdate } from "../../change/raw-body.ts";
import { named, noPriceFor, readSubject } from "../../change/subject.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import { hasEnded } from "../../fabric/status.ts";
import { ASNS } from "./search.ts";

export const SIGNATURE_PATH = "/ownershipChallengeDetails/signature";

/** Neither private nor reserved (RFC 6996, 7300 and 7607). */
const isPublic = (number: number) => (number > 0 && number < 64_512) || (number > 65_535 && number < 4_200_000_000);

export const CHANGES = [
  rawCreate({
    resource: "asn",
    summary: "Register a public ASN of your own for Internet Access, or be assigned a private one.",
    operation: "createAsn",
    example: {
      type: "PRIVATE_ASN",
      range: "32_BIT",
      location: { metroCode: "DC" },
      project: { projectId: field.exampleId(9) },
    },
    notes: [
      "A PUBLIC_ASN takes number, rirRegion and ownershipChallengeDetails.type. For RPKI, sign the message that fabric_get then shows, and send that with asn_update.",
    ],
    async assess({ type, number, project }, { estate }) {
      if (type !== "PUBLIC_ASN") {
        const warnings = number === undefined ? [] : [`It may not be AS${number}: Equinix assigns a private ASN.`];
        return {
          ...noPriceFor("an ASN"),
          target: "new private ASN",
          headline: { action: "Request a private ASN" },
          effects: ["Equinix chooses the number."],
          warnings,
        };
      }
      if (number === undefined) throw field.checkFailed("A PUBLIC_ASN needs body.number.");
      if (!isPublic(number))
        throw field.checkFailed(`${number} is no public ASN.`, "For a private one, set type to PRIVATE_ASN.");
      const [twin] = (await ifReadable(estate.all(ASNS, { where: { number, project_id: project.projectId } }))) ?? [];
      if (twin && !hasEnded(twin.status))
        throw field.checkFailed(
          `The ${named("ASN", twin)} is registered already in this project, and is ${twin.status}.`,
        );
      const effects = [`AS${number} stays PENDING until you prove that it is yours.`];
      const headline = { action: `Register public ASN ${number}` };
      return { ...noPriceFor("an ASN"), target: `new public ASN AS${number}`, headline, effects };
    },
  }),
  rawUpdate({
    resource: "asn",
    summary: "Prove that a public ASN is yours, with the signature of its RPKI challenge.",
    operation: "patchAsnById",
    example: [{ op: "replace", path: SIGNATURE_PATH, value: "c2lnbmVk" }],
    // PENDING is the state in which it waits for this write, so the usual check that it has settled does not apply.
    async subject(uuid, { estate }) {
      const asn = await readSubject(estate, ASNS, uuid);
      const { proof, status, dead } = asn.view;
      if (dead) throw field.checkFailed(`The ${asn.words} has been deleted.`);
      if (proof !== "RPKI") throw field.checkFailed(`The ${asn.words} has no RPKI challenge to sign.`);
      if (status === "REQUESTED")
        throw field.stillChanging(
          `The ${asn.words} is still REQUESTED.`,
          "Wait until it is PENDING, then propose again.",
        );
      return { ...asn, checks: [`The ${asn.words} has an RPKI challenge.`] };
    },
    assess: ({ target }) => ({ headline: { action: `Prove ownership of ${target}` } }),
  }),
];
