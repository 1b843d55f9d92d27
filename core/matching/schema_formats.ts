import formats from "ajv-formats/dist/formats.js";
import * as z from "zod";
import { isJson } from "../input/json.ts";

type Format = (text: string) => boolean;

function anyOf(...schemas: z.ZodType[]): Format {
  return (text) => schemas.some((schema) => schema.safeParse(text).success);
}

const isPath: Format = (text) => text !== "" && !text.includes("\0");
const isEmail = anyOf(z.email());
const v4 = [z.ipv4(), z.cidrv4()];
const v6 = [z.ipv6(), z.cidrv6()];
const UUIDS = ([1, 3, 4, 5, 6, 7, 8] as const).map((n) => [`uuid${n}`, anyOf(z.uuid({ version: `v${n}` }))]);

/** The standard formats, and those that Pydantic writes. */
export const FORMATS = {
  ...formats.fullFormats,
  ...Object.fromEntries(UUIDS),
  "path": isPath,
  "file-path": isPath,
  "directory-path": isPath,
  "base64": anyOf(z.base64()),
  "base64url": /^[\w-]*={0,2}$/,
  "json-string": isJson,
  "name-email": (text: string) => isEmail(/<([^<>]*)>$/.exec(text)?.[1] ?? text),
  "multi-host-uri": /^[a-z][a-z\d+.-]*:\/\/\S*$/i,
  "ipvanyaddress": anyOf(z.ipv4(), z.ipv6()),
  "ipv4interface": anyOf(...v4),
  "ipv4network": anyOf(...v4),
  "ipv6interface": anyOf(...v6),
  "ipv6network": anyOf(...v6),
  "ipvanyinterface": anyOf(...v4, ...v6),
  "ipvanynetwork": anyOf(...v4, ...v6),
  "fraction": /^[-+]?\d+(?:\/\d+|\.\d+)?$/,
  // We have no list of valid values for these, so any text passes.
  "color": true,
  "phone": true,
  "zoneinfo": true,
  "time-delta": true,
};
