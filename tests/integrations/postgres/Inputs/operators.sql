CREATE TEMP TABLE operands (type regtype, texts text[]);
INSERT INTO operands VALUES
    ('bool', '{NULL,t,f}'),
    ('oid', '{NULL,1,4294967295}'),
    ('int2', '{NULL,0,-1,7,32767,-32768}'),
    ('int4', '{NULL,0,-1,7,2147483647,-2147483648}'),
    ('int8', '{NULL,0,-1,7,9223372036854775807,-9223372036854775808}'),
    ('float4', '{NULL,-0,-1.5,3e38,1e-40,NaN,Infinity}'),
    ('float8', '{NULL,0,-1.5,1e308,1e-320,NaN,-Infinity}'),
    ('time', '{NULL,00:00,24:00}'),
    ('date', '{NULL,2000-01-02,4714-11-24 BC,294277-01-01,5874897-12-31,infinity,-infinity}'),
    ('timestamp', '{NULL,2000-01-02,2000-01-01 23:59,infinity,-infinity}'),
    ('timestamptz', '{NULL,2000-01-02,infinity}');

-- OFFSET 0 keeps the planner from folding the call.
CREATE FUNCTION pg_temp.outcome(call text, x text, y text, OUT result text) AS $$
BEGIN
    EXECUTE call INTO result USING x, y;
    result := coalesce(result, 'null');
EXCEPTION WHEN data_exception THEN
    result := SQLERRM;
END $$ LANGUAGE plpgsql;

WITH calls AS (
    SELECT p.oid, proname, a.texts AS xs, coalesce(b.texts, '{NULL}') AS ys,
           format('SELECT %I(%s) FROM (SELECT $1::%s AS x, $2::%s AS y OFFSET 0) AS s', proname,
                  CASE pronargs WHEN 1 THEN 'x' ELSE 'x, y' END, a.type,
                  coalesce(b.type, 'text')) AS call
    FROM pg_proc p JOIN operands a ON a.type = proargtypes[0]
         LEFT JOIN operands b ON b.type = proargtypes[1]
    WHERE prokind = 'f' AND provolatile = 'i' AND prorettype IN (SELECT type FROM operands)
      AND (pronargs = 1 OR pronargs = 2 AND b.type IS NOT NULL)
      AND proname ~ '^(int[248]|float[48]|date_|time|bool|oid)')
SELECT proname, string_agg(pg_temp.outcome(call, x, y), ',' ORDER BY x, y)
FROM calls, unnest(xs) AS x, unnest(ys) AS y GROUP BY oid, proname ORDER BY proname, oid;

-- A comparison with a constant has code of its own.
WITH calls AS (
    SELECT proname, a.texts AS xs, y,
           format('SELECT %I(%s) FROM (SELECT $1::%s AS x, $2 OFFSET 0) AS s', proname,
                  format(CASE side WHEN 0 THEN 'x, %L::%s' ELSE '%L::%s, x' END, y, b.type),
                  a.type) AS call
    FROM pg_proc p, generate_series(0, 1) AS side, operands a, operands b, unnest(b.texts) AS y
    WHERE a.type = proargtypes[side] AND b.type = proargtypes[1 - side]
      AND proname ~ '^(float[48]+(eq|ne|[lg][te])|date_.._timestamp|timestamp_.._date)$')
SELECT 'constant', proname, string_agg(pg_temp.outcome(call, x, y), ',' ORDER BY call, x)
FROM calls, unnest(xs) AS x GROUP BY proname ORDER BY proname;
