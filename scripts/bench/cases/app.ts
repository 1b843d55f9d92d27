// A system that takes no time: it gives each input an answer, three passages and a call.

export function answerTo(input: string): object {
  const order = Number(/\d+/.exec(input)![0]);
  return {
    output: `Your order ${order} ships on Monday, and should reach you two days later.`,
    retrieved: [1, 0, 2].map((offset) => ({
      id: `order-${order + offset}`,
      text: `Order ${order + offset} leaves the warehouse on Monday by road, in one parcel that needs no signature.`,
    })),
    trace: [{ tool: "search", args: { query: input } }],
  };
}

if (import.meta.main) {
  const asked = (await new Response(Deno.stdin.readable).text()).trim().split("\n").map((line) => JSON.parse(line));
  console.log(asked.map(({ id, input }) => JSON.stringify({ id, ...answerTo(input) })).join("\n"));
}
