BEGIN;
CREATE TYPE pair AS (x int, y text);
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
-- Every alignment; short, long, compressed and external strings; NULLs in every seventh row or so.
CREATE TABLE t AS
SELECT n, n % 2 = 0 AS even, (n % 11)::int2 AS small, repeat('ab', n % 90) AS words,
       nullif(n % 7, 0)::int8 AS big, (n % 200 - 100)::"char" AS byte, n / 4.0 AS exact,
       CASE WHEN n % 500 = 0 THEN (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 400) i)
            WHEN n % 300 = 0 THEN repeat('z', 9000) ELSE 'x' END AS long,
       (n / 8.0)::float4 AS single, md5(n::text)::uuid AS id, (n / 2.0)::float8 AS double,
       CASE WHEN n % 5 > 0 THEN n % 3 = 0 END AS maybe, date '2000-01-01' + n AS day,
       ARRAY[n, n + 1] AS list, ROW(n, 'p')::pair AS pair
FROM generate_series(1, 2000) AS n;
ALTER TABLE t ADD late int DEFAULT 42, DROP single;
INSERT INTO t (n, late) VALUES (2001, 7);

CREATE FUNCTION digest(query text, OUT result text) AS $$
BEGIN
    EXECUTE format('SELECT count(*) || '' '' || md5(string_agg(q::text, '''' ORDER BY q::text))
                    FROM (%s OFFSET 0) AS q', query) INTO result;
END $$ LANGUAGE plpgsql;

SELECT query, digest(query) FROM unnest(ARRAY[
    'SELECT pair, day, double, id, length(long), exact, byte, big, words FROM t WHERE small > 2',
    'SELECT late, n + 1 FROM t WHERE words <> ''ab''',
    'SELECT list, maybe, length(long) FROM (SELECT * FROM t ORDER BY big NULLS FIRST OFFSET 0) s
     WHERE n % 3 > 0',
    'SELECT maybe AND big > 3 AND even, maybe OR big > 3 OR even, NOT maybe, maybe IS TRUE,
            maybe IS NOT TRUE, maybe IS FALSE, maybe IS NOT FALSE, big IS NULL, big IS NOT NULL,
            n + (maybe OR even)::int FROM t',
    'SELECT CASE small WHEN 1 THEN big WHEN 2 THEN n ELSE -n END, coalesce(big, small, 0),
            CASE words WHEN ''ab'' THEN 1 WHEN '''' THEN 2 END, nullif(small, big), nullif(3, small),
            nullif(words, ''ab''), greatest(big, small), big IS DISTINCT FROM small,
            words IS NOT DISTINCT FROM ''abab'', big::text::int, (big, small) < (3, 5) FROM t',
    'SELECT list[2], list[big], list::int8[], (pair).y, pair IS NULL, ROW(n, big), ctid, t,
            small IN (1, 2, 3), small IN (1, 2, 3, 4, 5, 6, 7, 8, 20, 30), n::positive FROM t',
    'SELECT small, count(*), count(big), sum(n), sum(small), sum(big), sum(double), avg(double),
            min(big), max(day), max(words), sum(n) FILTER (WHERE maybe), count(DISTINCT big),
            array_agg(n ORDER BY big, n), bool_and(maybe), max(3) FROM t GROUP BY small',
    'SELECT big, even, grouping(big, even), sum(small), min(n), count(maybe), max(exact)
     FROM t GROUP BY CUBE (big, even)',
    'WITH w AS (SELECT n, big FROM t WHERE n < 9) SELECT a.n + b.big FROM w a, w b',
    'SELECT x + 1 FROM (SELECT generate_series(1, 5) AS x) s',
    'SELECT n, rank() OVER (ORDER BY big) + sum(n) OVER (PARTITION BY small) FROM t',
    'SELECT a.n, b.words, (SELECT max(n) FROM t WHERE small = a.big) FROM t a
     LEFT JOIN t b ON a.big = b.n WHERE a.n < 30 AND a.small NOT IN (SELECT n FROM t WHERE n < 3)'
]) AS query;

UPDATE t SET list[1] = small, pair.x = big WHERE n < 9 RETURNING list, pair;
SAVEPOINT before;
SELECT small::positive FROM t;
ROLLBACK TO before;
COMMIT;

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
SELECT even, count(*), sum(n), avg(exact), max(day) FROM t GROUP BY 1 ORDER BY 1;

\echo only with JIT
EXPLAIN (ANALYZE, VERBOSE) SELECT sum(n + 1) FROM t WHERE small > 2;

SET max_parallel_workers_per_gather = 0;
CREATE FUNCTION mappings_after(rounds int) RETURNS int AS $$
BEGIN
    FOR i IN 1..rounds LOOP
        PERFORM day + 1 FROM t WHERE n > 0 LIMIT 1;
        BEGIN
            PERFORM double, day, list, n / (n - n) FROM t;
        EXCEPTION WHEN division_by_zero THEN
        END;
    END LOOP;
    RETURN regexp_count(pg_read_file('/proc/self/maps'), ' r-x');
END $$ LANGUAGE plpgsql;
SELECT mappings_after(10) AS few \gset
SELECT 'mappings stay flat', mappings_after(2000) <= :few + 2;

SET tjit.warm_up = 100;
\echo cold
EXPLAIN (ANALYZE, TIMING off) SELECT n FROM t WHERE n > 0 LIMIT 100;
\echo hot
EXPLAIN (ANALYZE, TIMING off) SELECT n FROM t WHERE n > 0 LIMIT 101;
SELECT 'switched midway', sum(n), count(big), min(words) = '' FROM t WHERE small >= 0;

SET client_min_messages = warning;
DROP TABLE t;
DROP FUNCTION digest, mappings_after;
DROP TYPE pair, positive;
