-- Tables shaped like TPC-H's, filled from a fixed seed. Needs the psql variables `scale` and
-- `money`, the type of prices and quantities.
SELECT setseed(0.5), greatest(10000 * :scale, 4)::int AS suppliers,
       greatest(200000 * :scale, 1)::int AS parts, greatest(150000 * :scale, 3)::int AS customers,
       greatest(1500000 * :scale, 1)::int AS orders \gset

CREATE FUNCTION roll(low int, high int) RETURNS int
    RETURN low + floor(random() * (high - low + 1))::int;
CREATE FUNCTION pick(words text[]) RETURNS text RETURN words[roll(1, cardinality(words))];
CREATE FUNCTION cents(low int, high int) RETURNS :money RETURN (roll(low, high) * 0.01):: :money;
CREATE FUNCTION word() RETURNS text RETURN pick(
    '{special,requests,pending,deposits,quiet,final,bold,parcels,sleep,above,even,ideas,late,boxes}');
CREATE FUNCTION colour() RETURNS text RETURN pick(
    '{green,forest,almond,azure,beige,coral,ivory,khaki,lemon,linen,navy,olive,plum,rose,snow,tan}');
CREATE FUNCTION supplier_of(part int, choice int) RETURNS int
    RETURN (part + choice * (:suppliers / 4)) % :suppliers + 1;

CREATE UNLOGGED TABLE region AS
SELECT n::int - 1 AS r_regionkey, name::char(25) AS r_name, word() AS r_comment
FROM unnest('{AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST}'::text[]) WITH ORDINALITY AS r(name, n);

CREATE UNLOGGED TABLE nation AS
SELECT n::int - 1 AS n_nationkey, name::char(25) AS n_name, (n::int - 1) / 5 AS n_regionkey,
       word() AS n_comment
FROM unnest('{ALGERIA,ETHIOPIA,KENYA,MOROCCO,MOZAMBIQUE,ARGENTINA,BRAZIL,CANADA,PERU,UNITED STATES,
              CHINA,INDIA,INDONESIA,JAPAN,VIETNAM,FRANCE,GERMANY,ROMANIA,RUSSIA,UNITED KINGDOM,
              EGYPT,IRAN,IRAQ,JORDAN,SAUDI ARABIA}'::text[]) WITH ORDINALITY AS r(name, n);

CREATE UNLOGGED TABLE supplier AS
SELECT n AS s_suppkey, ('Supplier#' || n)::char(25) AS s_name, left(md5(n::text), 24) AS s_address,
       roll(0, 24) AS s_nationkey, (roll(10, 34) || '-' || roll(1000000, 9999999))::char(15) AS s_phone,
       cents(-99999, 999999) AS s_acctbal,
       word() || CASE n % 97 WHEN 0 THEN ' Customer sent Complaints ' ELSE ' ' END || word() AS s_comment
FROM generate_series(1, :suppliers) AS n;

CREATE UNLOGGED TABLE part AS
SELECT n AS p_partkey, concat_ws(' ', colour(), colour(), colour()) AS p_name,
       ('Manufacturer#' || roll(1, 5))::char(25) AS p_mfgr,
       ('Brand#' || roll(1, 5) || roll(1, 5))::char(10) AS p_brand,
       concat_ws(' ', pick('{STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO}'),
                 pick('{ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED}'),
                 pick('{TIN,NICKEL,BRASS,STEEL,COPPER}')) AS p_type,
       roll(1, 50) AS p_size,
       (pick('{SM,MED,LG,JUMBO,WRAP}') || ' ' || pick('{CASE,BOX,BAG,JAR,PKG,PACK,CAN,DRUM}'))::char(10)
           AS p_container,
       cents(90000, 200000) AS p_retailprice, word() AS p_comment
FROM generate_series(1, :parts) AS n;

CREATE UNLOGGED TABLE partsupp AS
SELECT n / 4 AS ps_partkey, supplier_of(n / 4, n % 4) AS ps_suppkey, roll(1, 9999) AS ps_availqty,
       cents(100, 100000) AS ps_supplycost, repeat(word() || ' ', 12) AS ps_comment
FROM generate_series(4, 4 * :parts + 3) AS n;

CREATE UNLOGGED TABLE customer AS
SELECT n AS c_custkey, 'Customer#' || n AS c_name, left(md5(n::text), 24) AS c_address,
       roll(0, 24) AS c_nationkey, (roll(10, 34) || '-' || roll(1000000, 9999999))::char(15) AS c_phone,
       cents(-99999, 999999) AS c_acctbal,
       pick('{AUTOMOBILE,BUILDING,FURNITURE,MACHINERY,HOUSEHOLD}')::char(10) AS c_mktsegment,
       repeat(word() || ' ', 8) AS c_comment
FROM generate_series(1, :customers) AS n;

-- A third of the customers have ordered nothing.
CREATE UNLOGGED TABLE orders AS
SELECT n AS o_orderkey, 3 * roll(0, :customers / 3 - 1) + roll(1, 2) AS o_custkey,
       pick('{F,O}')::char(1) AS o_orderstatus, cents(100000, 50000000) AS o_totalprice,
       date '1992-01-01' + roll(0, 2405) AS o_orderdate,
       pick('{1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW}')::char(15) AS o_orderpriority,
       ('Clerk#' || roll(1, 1000))::char(15) AS o_clerk, 0 AS o_shippriority,
       concat_ws(' ', word(), word(), word(), word(), word()) AS o_comment
FROM generate_series(1, :orders) AS n;

CREATE UNLOGGED TABLE lineitem AS
SELECT o_orderkey AS l_orderkey, part AS l_partkey, supplier_of(part, roll(0, 3)) AS l_suppkey,
       line AS l_linenumber, quantity:: :money AS l_quantity,
       (quantity * (900 + part % 1100)):: :money AS l_extendedprice,
       cents(0, 10) AS l_discount, cents(0, 8) AS l_tax,
       (CASE WHEN shipped > '1995-06-01' THEN 'N' ELSE pick('{R,A}') END)::char(1) AS l_returnflag,
       (CASE WHEN shipped > '1995-06-17' THEN 'O' ELSE 'F' END)::char(1) AS l_linestatus,
       shipped AS l_shipdate, o_orderdate + roll(30, 90) AS l_commitdate,
       shipped + roll(1, 30) AS l_receiptdate,
       pick('{DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN}')::char(25) AS l_shipinstruct,
       pick('{REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB}')::char(10) AS l_shipmode,
       word() || ' for the buyer' AS l_comment
FROM (SELECT o_orderkey, o_orderdate, line, roll(1, :parts) AS part, roll(1, 50) AS quantity,
             o_orderdate + roll(1, 121) AS shipped
      FROM orders, generate_series(1, 1 + o_orderkey % 7) AS line) AS items;

ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
ALTER TABLE nation ADD PRIMARY KEY (n_nationkey);
ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey);
ALTER TABLE part ADD PRIMARY KEY (p_partkey);
ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey);
ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber);
CREATE INDEX ON lineitem (l_partkey, l_suppkey);
VACUUM (FREEZE, ANALYZE) region, nation, supplier, part, partsupp, customer, orders, lineitem;
