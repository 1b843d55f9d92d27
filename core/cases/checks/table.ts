import { JSON_CHECKS } from "./json.ts";
import { JUDGED_CHECKS } from "./judged.ts";
import { NUMBER_CHECK } from "./number.ts";
import { SIZE_CHECKS } from "./size.ts";
import { TEXT_CHECKS } from "./text.ts";

const TYPES = [...TEXT_CHECKS, ...JSON_CHECKS, NUMBER_CHECK, ...SIZE_CHECKS, ...JUDGED_CHECKS];

export const CHECK_TYPES = new Map(TYPES.map((type) => [type.name, type]));
