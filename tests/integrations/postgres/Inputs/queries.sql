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
     LEFT JOIN t b ON a.big = b.n WHERE a.n < 30 AND a.small NOT IN (SELECT n FROM t WHERE n < 3)',
    'SELECT count(DISTINCT big), sum(DISTINCT big), max(DISTINCT big), count(*) FROM t',
    'SELECT even, string_agg(DISTINCT words, words), count(big) FROM t GROUP BY even',
    'SELECT a.n, b.n FROM t a JOIN t b USING (big, small, words, maybe)',
    'SELECT a.n, b.n FROM t a FULL JOIN t b ON nullif(a.n, 9) = b.n + b.big AND a.maybe = b.maybe',
    'SELECT DISTINCT big, maybe, words FROM t'
]) AS query;

SELECT version >= 16 AS has_16, version >= 17 AS has_17, version >= 18 AS has_18
FROM (SELECT current_setting('server_version_num')::int / 10000) AS v (version) \gset
\if :has_16
SELECT digest('SELECT json_object(n : big, ''k'' : 1), json_array(n, maybe), words IS JSON,
                      big::text IS JSON SCALAR FROM t');
\endif
\if :has_17
CREATE TEMP VIEW documents AS SELECT n, big, CASE WHEN small > 0 THEN
    jsonb_strip_nulls(jsonb_build_object('big', big, 'words', words, 'list', list)) END AS j FROM t;
SELECT query, digest(format('SELECT n, %s FROM documents', query)) FROM unnest(ARRAY[
    'json_value(j, ''$.big'' RETURNING int DEFAULT -1 ON EMPTY) + 1',
    'json_value(j, ''$.words'' RETURNING int DEFAULT 2 ON EMPTY DEFAULT 3 ON ERROR)',
    'json_value(coalesce(j, ''1''), ''$.big'' RETURNING positive DEFAULT 8 ON EMPTY DEFAULT 9 ON ERROR)',
    'json_value(j, ''$.list'' RETURNING int DEFAULT pg_backend_pid()::bool::int::text::int ON ERROR)',
    'json_query(j, ''$.list'' RETURNING int[]), json_query(j, ''$.none'' EMPTY ARRAY ON EMPTY)',
    'json_exists(j, (CASE WHEN n % 3 > 0 THEN ''$.big ? (@ > $x)'' END)::jsonpath PASSING n % 5 AS x)'
]) AS query;
DROP VIEW documents;
MERGE INTO t USING (VALUES (1), (2002)) AS s (n) ON t.n = s.n WHEN MATCHED THEN UPDATE SET late = 8
WHEN NOT MATCHED THEN INSERT (n, small) VALUES (s.n, -1) RETURNING merge_action(), t.n, late;
\endif
\if :has_18
CREATE TEMP VIEW shifted AS SELECT n, big, coalesce(big, 0) + 1 AS next FROM t;
UPDATE shifted SET big = big WHERE n BETWEEN 6 AND 8 RETURNING old.next, new.next;
INSERT INTO shifted (n) VALUES (2003) RETURNING old.next, new.next, old.n, new.n;
UPDATE t SET late = late + n WHERE n < 4 RETURNING old.late, new.late - old.late, old.ctid <> new.ctid;
DELETE FROM shifted WHERE n = 2003 RETURNING old.next, new.next, new IS NULL;
DROP VIEW shifted;
\endif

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
SELECT maybe, small, count(*) FROM t GROUP BY 1, 2 ORDER BY 1, 2;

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
