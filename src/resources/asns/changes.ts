import * as field from "../../change/fields.ts";
import { rawCreate, rawUpdate } from "../../change/raw-body.ts";
import { noPriceFor, readSubject } from "../../change/subject.ts";
import { ASNS } from "./search.ts";

export const SIGNATURE_PATH = "/ownershipChallengeDetails/signature";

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
    assess({ type, number }) {
      if (type === "PUBLIC_ASN" && number === undefined) throw field.checkFailed("A PUBLIC_ASN needs body.number.");
      const effect =
        type === "PUBLIC_ASN"
          ? `AS${number} stays PENDING until you prove that it is yours.`
          : "Equinix chooses the number.";
      return { ...noPriceFor("an ASN"), effects: [effect] };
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
  }),
];
