// Holds a report against the SARIF 2.1.0 schema.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv";

const read = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url)));
const ajv = new Ajv({ schemaId: "auto" }).addMetaSchema(read("node_modules/ajv/lib/refs/json-schema-draft-04.json"));
const fits = ajv.compile(read("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
const report = JSON.parse(readFileSync(process.argv[2]));

assert.ok(fits(report), ajv.errorsText(fits.errors));
report.runs[0].results[0].level = "fatal";
assert.ok(!fits(report));
