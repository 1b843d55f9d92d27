import assert from "node:assert/strict";
import { hitList, hitOf } from "../../../core/trials/hits.ts";

const text = (value) => ({ type: "text", text: JSON.stringify(value) });

const RESPONSES = {
  "Chroma": { ids: [["a"]], documents: [["Tents."]], metadatas: [[{ page: 1 }]], distances: [[0.1]] },
  "Chroma, for one query": { ids: ["a"], documents: ["Tents."] },
  "Weaviate": { objects: [{ uuid: "a", properties: { content: "Tents." }, metadata: { distance: 0.1 } }] },
  "Pinecone's search": { result: { hits: [{ _id: "a", _score: 1, fields: { chunk_text: "Tents." } }] } },
  "Vespa": { root: { id: "toplevel", children: [{ id: "a", relevance: 1, fields: { body: "Tents." } }] } },
  "Azure AI Search": { value: [{ "@search.score": 1, id: "a", content: "Tents." }] },
  "Bedrock": { retrievalResults: [{ content: { text: "Tents." }, location: { s3Location: { uri: "a" } } }] },
  "OpenAI": { data: [{ file_id: "a", filename: "t.md", content: [{ type: "text", text: "Tents." }] }] },
  "MCP, a block for a hit": { content: [text({ id: "a", text: "Tents." })] },
  "MCP, a block for the list": { content: [text([{ id: "a", text: "Tents." }])] },
};

for (const [name, response] of Object.entries(RESPONSES)) {
  Deno.test(`hits from ${name}`, () => {
    assert.deepEqual(hitList(response).map((hit) => hitOf(hit)), [{ id: "a", doc: undefined, text: "Tents." }]);
  });
}

Deno.test("an MCP result's blocks are its hits, but an apology or an unknown response is no hit", () => {
  assert.deepEqual(hitList({ content: [text({ id: "a" }), text({ id: "b" })] }), [{ id: "a" }, { id: "b" }]);
  assert.equal(hitList({ content: [{ type: "text", text: "Try later." }] }), undefined);
  assert.equal(hitList({ content: [text({ id: "request", found: ["a"] })] }), undefined);
  assert.throws(() => hitList({ ids: [["a"], ["b"]], documents: [["x"], ["y"]] }), /several queries/);
});
