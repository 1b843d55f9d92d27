import { main } from "./cli/main.ts";

// Not awaited: the bundle's other files import from this one, and would wait for it for ever.
main(Deno.args);
