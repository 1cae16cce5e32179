// Prints whether each item of `documents.json` meets `schema.json`.

import { readFileSync } from "node:fs";
import Ajv from "ajv";

const read = (name) => JSON.parse(readFileSync(name, "utf8"));
const validate = new Ajv({ unknownFormats: "ignore", logger: false }).compile(read("schema.json"));
console.log(JSON.stringify(read("documents.json").map((document) => validate(document))));
