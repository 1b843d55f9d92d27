// The least that any sweep must do. Usage: bare_loop.ts URL QUESTIONS CONCURRENCY BODY...
const [url, questions, concurrency, ...bodies] = Deno.args;

let left = Number(questions);
await Promise.all(Array.from({ length: Number(concurrency) }, async () => {
  while (left-- > 0) for (const body of bodies) await (await fetch(url, { method: "POST", body })).json();
}));
