import * as z from "zod";

// The page's policy forbids compiling code. This must run before any schema is built.
z.config({ jitless: true });
