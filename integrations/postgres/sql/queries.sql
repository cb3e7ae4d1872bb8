-- Twenty-two queries that ask TPC-H's business questions of data.sql's tables.

-- q01: totals of what has been shipped
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
       sum(l_extendedprice * (1 - l_discount)), sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
       avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
FROM lineitem WHERE l_shipdate <= date '1998-12-01' - interval '75 days'
GROUP BY 1, 2 ORDER BY 1, 2;

-- q02: the cheapest supplier in a region
SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
FROM part JOIN partsupp ON ps_partkey = p_partkey JOIN supplier ON s_suppkey = ps_suppkey
     JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey
WHERE p_size = 20 AND p_type LIKE '%STEEL' AND r_name = 'ASIA' AND ps_supplycost = (
    SELECT min(ps_supplycost)
    FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey
         JOIN region ON r_regionkey = n_regionkey
    WHERE ps_partkey = p_partkey AND r_name = 'ASIA')
ORDER BY 1 DESC, 3, 2, 4 LIMIT 100;

-- q03: the most valuable orders not yet shipped
SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)), o_orderdate, o_shippriority
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
WHERE c_mktsegment = 'MACHINERY' AND o_orderdate < '1995-03-20' AND l_shipdate > '1995-03-20'
GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10;

-- q04: late orders by priority
SELECT o_orderpriority, count(*) FROM orders
WHERE o_orderdate >= '1994-04-01' AND o_orderdate < date '1994-04-01' + interval '3 months'
  AND EXISTS (SELECT FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
GROUP BY 1 ORDER BY 1;

-- q05: revenue from local suppliers
SELECT n_name, sum(l_extendedprice * (1 - l_discount))
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
     JOIN supplier ON s_suppkey = l_suppkey AND s_nationkey = c_nationkey
     JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey
WHERE r_name = 'EUROPE'
  AND o_orderdate >= '1995-01-01' AND o_orderdate < date '1995-01-01' + interval '1 year'
GROUP BY 1 ORDER BY 2 DESC;

-- q06: what small discounts cost
SELECT sum(l_extendedprice * l_discount) FROM lineitem
WHERE l_shipdate >= '1995-01-01' AND l_shipdate < date '1995-01-01' + interval '1 year'
  AND l_discount BETWEEN 0.04 AND 0.06 AND l_quantity < 25;

-- q07: trade between two nations
SELECT seller.n_name, buyer.n_name, extract(year FROM l_shipdate),
       sum(l_extendedprice * (1 - l_discount))
FROM supplier JOIN lineitem ON l_suppkey = s_suppkey JOIN orders ON o_orderkey = l_orderkey
     JOIN customer ON c_custkey = o_custkey JOIN nation seller ON seller.n_nationkey = s_nationkey
     JOIN nation buyer ON buyer.n_nationkey = c_nationkey
WHERE (seller.n_name = 'JAPAN' AND buyer.n_name = 'PERU'
       OR seller.n_name = 'PERU' AND buyer.n_name = 'JAPAN')
  AND l_shipdate BETWEEN '1995-01-01' AND '1996-12-31'
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- q08: a nation's share of a market
SELECT extract(year FROM o_orderdate),
       sum(CASE WHEN seller.n_name = 'INDIA' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
           / sum(l_extendedprice * (1 - l_discount))
FROM part JOIN lineitem ON l_partkey = p_partkey JOIN supplier ON s_suppkey = l_suppkey
     JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
     JOIN nation buyer ON buyer.n_nationkey = c_nationkey
     JOIN region ON r_regionkey = buyer.n_regionkey
     JOIN nation seller ON seller.n_nationkey = s_nationkey
WHERE r_name = 'ASIA' AND p_type = 'SMALL PLATED COPPER'
  AND o_orderdate BETWEEN '1995-01-01' AND '1996-12-31'
GROUP BY 1 ORDER BY 1;

-- q09: profit on a line of parts
SELECT n_name, extract(year FROM o_orderdate),
       sum(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity)
FROM part JOIN lineitem ON l_partkey = p_partkey JOIN supplier ON s_suppkey = l_suppkey
     JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
     JOIN orders ON o_orderkey = l_orderkey JOIN nation ON n_nationkey = s_nationkey
WHERE p_name LIKE '%olive'
GROUP BY 1, 2 ORDER BY 1, 2 DESC;

-- q10: customers who return goods
SELECT c_custkey, c_name, sum(l_extendedprice * (1 - l_discount)), c_acctbal, n_name, c_address,
       c_phone, c_comment
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
     JOIN nation ON n_nationkey = c_nationkey
WHERE o_orderdate >= '1994-01-01' AND o_orderdate < date '1994-01-01' + interval '3 months'
  AND l_returnflag = 'R'
GROUP BY c_custkey, n_name ORDER BY 3 DESC, 1 LIMIT 20;

-- q11: a nation's most important stock
WITH stock AS NOT MATERIALIZED (
    SELECT ps_partkey, ps_supplycost * ps_availqty AS worth
    FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey
    WHERE n_name = 'KENYA')
SELECT ps_partkey, sum(worth) FROM stock GROUP BY 1
HAVING sum(worth) > (SELECT 3 * avg(worth) FROM stock) ORDER BY 2 DESC, 1;

-- q12: late deliveries by mode and priority
SELECT l_shipmode,
       sum(CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH' THEN 1 ELSE 0 END),
       sum(CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH' THEN 1 ELSE 0 END)
FROM orders JOIN lineitem ON l_orderkey = o_orderkey
WHERE l_shipmode IN ('RAIL', 'TRUCK') AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
  AND l_receiptdate >= '1996-01-01' AND l_receiptdate < date '1996-01-01' + interval '1 year'
GROUP BY 1 ORDER BY 1;

-- q13: customers by their number of orders
SELECT placed, count(*)
FROM (SELECT count(o_orderkey) AS placed
      FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%pending%boxes%'
      GROUP BY c_custkey) AS counts
GROUP BY 1 ORDER BY 2 DESC, 1 DESC;

-- q14: the share of promotions in a month
SELECT 100 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
           / sum(l_extendedprice * (1 - l_discount))
FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipdate >= '1996-03-01' AND l_shipdate < date '1996-03-01' + interval '1 month';

-- q15: a quarter's top supplier
WITH revenue AS (
    SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount)) AS total FROM lineitem
    WHERE l_shipdate >= '1997-01-01' AND l_shipdate < date '1997-01-01' + interval '3 months'
    GROUP BY 1)
SELECT s_suppkey, s_name, s_address, s_phone, total
FROM supplier JOIN revenue ON l_suppkey = s_suppkey
WHERE total = (SELECT max(total) FROM revenue) ORDER BY 1;

-- q16: how many suppliers can meet a specification
SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey)
FROM partsupp JOIN part ON p_partkey = ps_partkey
WHERE p_brand <> 'Brand#31' AND p_type NOT LIKE 'LARGE BRUSHED%'
  AND p_size IN (2, 7, 11, 18, 26, 33, 41, 48)
  AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3;

-- q17: revenue from unusually small quantities
SELECT sum(l_extendedprice) / 7 FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE p_brand = 'Brand#42' AND p_container = 'LG JAR'
  AND l_quantity < (SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey);

-- q18: the largest orders
SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 290)
GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4 LIMIT 100;

-- q19: revenue from three kinds of part, delivered by air
SELECT sum(l_extendedprice * (1 - l_discount)) FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipmode IN ('AIR', 'REG AIR') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
       p_brand = 'Brand#14' AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
       AND l_quantity BETWEEN 2 AND 12 AND p_size BETWEEN 1 AND 5
    OR p_brand = 'Brand#25' AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
       AND l_quantity BETWEEN 12 AND 22 AND p_size BETWEEN 1 AND 10
    OR p_brand = 'Brand#53' AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')
       AND l_quantity BETWEEN 22 AND 32 AND p_size BETWEEN 1 AND 15);

-- q20: suppliers with too much of some parts
SELECT s_name, s_address FROM supplier JOIN nation ON n_nationkey = s_nationkey
WHERE n_name = 'BRAZIL' AND s_suppkey IN (
    SELECT ps_suppkey FROM partsupp
    WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'coral%') AND ps_availqty > (
        SELECT 0.5 * sum(l_quantity) FROM lineitem
        WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
          AND l_shipdate >= '1993-01-01' AND l_shipdate < date '1993-01-01' + interval '1 year'))
ORDER BY 1;

-- q21: suppliers who alone kept an order waiting
SELECT s_name, count(*)
FROM supplier JOIN lineitem late ON late.l_suppkey = s_suppkey
     JOIN orders ON o_orderkey = late.l_orderkey JOIN nation ON n_nationkey = s_nationkey
WHERE o_orderstatus = 'F' AND n_name = 'EGYPT' AND late.l_receiptdate > late.l_commitdate
  AND EXISTS (SELECT FROM lineitem WHERE l_orderkey = late.l_orderkey AND l_suppkey <> late.l_suppkey)
  AND NOT EXISTS (SELECT FROM lineitem WHERE l_orderkey = late.l_orderkey
                  AND l_suppkey <> late.l_suppkey AND l_receiptdate > l_commitdate)
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100;

-- q22: wealthy customers who have ordered nothing
WITH nearby AS NOT MATERIALIZED (
    SELECT c_custkey, c_acctbal, left(c_phone, 2) AS code FROM customer
    WHERE left(c_phone, 2) IN ('11', '14', '19', '22', '25', '28', '33'))
SELECT code, count(*), sum(c_acctbal) FROM nearby
WHERE c_acctbal > (SELECT avg(c_acctbal) FROM nearby WHERE c_acctbal > 0)
  AND NOT EXISTS (SELECT FROM orders WHERE o_custkey = c_custkey)
GROUP BY 1 ORDER BY 1;
