-- map, mrr, ndcg@10 and recall@1000 of a TREC run, by trec_eval's rules. $qrels and $run are paths.
WITH qrels AS (
  SELECT query, doc, grade
  FROM read_csv($qrels, delim = ' ', header = false, quote = '', auto_detect = false,
    columns = {query: 'VARCHAR', iteration: 'VARCHAR', doc: 'VARCHAR', grade: 'INTEGER'})
  WHERE grade > 0
),
run AS NOT MATERIALIZED (
  SELECT query, doc, score
  FROM read_csv($run, delim = ' ', header = false, quote = '', auto_detect = false,
    columns = {query: 'VARCHAR', q0: 'VARCHAR', doc: 'VARCHAR', rank: 'VARCHAR', score: 'DOUBLE', tag: 'VARCHAR'})
),
-- The rank of each relevant hit. Counting the rows before it takes half the time of a window over the whole run.
hits AS (
  SELECT hit.query, hit.grade,
    1 + count(*) FILTER (run.score > hit.score OR run.score = hit.score AND run.doc > hit.doc) AS rank
  FROM (SELECT * FROM run JOIN qrels USING (query, doc)) AS hit JOIN run USING (query)
  GROUP BY hit.query, hit.doc, hit.grade
),
found AS (
  SELECT query, sum(nth / rank) AS precisions, 1 / min(rank) AS reciprocal,
    sum(grade / log2(rank + 1)) FILTER (rank <= 10) AS gain, count(*) FILTER (rank <= 1000) AS recalled
  FROM (SELECT *, row_number() OVER (PARTITION BY query ORDER BY rank) AS nth FROM hits)
  GROUP BY query
),
ideal AS (
  SELECT query, count(*) AS relevant, sum(grade / log2(nth + 1)) FILTER (nth <= 10) AS best
  FROM (SELECT *, row_number() OVER (PARTITION BY query ORDER BY grade DESC) AS nth FROM qrels)
  GROUP BY query
)
SELECT
  avg(coalesce(precisions, 0) / relevant) AS "map",
  avg(coalesce(reciprocal, 0)) AS "mrr",
  avg(coalesce(gain, 0) / best) AS "ndcg@10",
  avg(coalesce(recalled, 0) / relevant) AS "recall@1000"
FROM ideal LEFT JOIN found USING (query)
